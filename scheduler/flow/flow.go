// Package flow is the default strategy. It builds a placement in which every worker holds a slice
// of the whole pipeline, and improves that by the performance model until its budget ends.
package flow

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// Name is the strategy's name in settings.
const Name = "flow"

// Strategy implements [scheduler.Strategy].
type Strategy struct{}

// Place ranks placements by the hard rules, then by sustainable rate, then by remote traffic.
func (Strategy) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	random := rand.New(rand.NewPCG(p.Seed, 0)) //nolint:gosec // The search must be repeatable.
	j := newJudge(p)
	var workers []scheduler.NewWorker
	var reasons []string
	how := "packed a slice of the pipeline into each node and worker"
	if p.Settings.Packing == scheduler.PackResources {
		workers = byResources(p, j, random)
	} else {
		workers, reasons = byWorkers(p, j, random)
		how = "gave each worker a slice of the pipeline, sized by the CPU that its node offers"
	}
	reasons = slices.Insert(reasons, 0, fmt.Sprintf("Strategy flow %s, and spent %d evaluations on improving that.", how, p.Budget.Used()))
	if asGoodAsItRuns(p, j, workers) {
		workers, reasons = p.Hidden, []string{"Strategy flow found nothing better by enough to be worth restarting a worker."}
	} else if p.Topology.OwnResize {
		if kept := keeping(p, j, workers); kept != nil {
			workers, reasons = kept, []string{"Strategy flow left the workers as they are that the new size does not touch."}
		}
	}
	return scheduler.Placement{Workers: workers, Reasons: reasons}, nil
}

func byWorkers(p *scheduler.Problem, j *judge, random *rand.Rand) (workers []scheduler.NewWorker, reasons []string) {
	var starts [][]scheduler.NewWorker
	for _, nodes := range nodeChoices(p) {
		if l := deal(p, nodes); l != nil {
			starts = append(starts, l.Result())
		}
	}
	if starts == nil {
		l := scheduler.LayoutOf(p, p.Feasible)
		evenOutHeap(p, l)
		starts = append(starts, l.Result())
	}
	start := starts[0]
	if other := starts[len(starts)-1]; len(starts) > 1 && j.score(other) > j.score(start)+relocationCost {
		start = other
	}
	workers = anneal(p, start, j, random)
	if costs := p.Topology.Costs; (costs == nil || costs.Rough) && j.gambles(p, workers, starts[0]) {
		return starts[0], []string{"It kept to that start: what it found saves traffic, but would leave too much CPU idle " +
			"if the components do more work than they declare."}
	}
	return workers, nil
}

func byResources(p *scheduler.Problem, j *judge, random *rand.Rand) []scheduler.NewWorker {
	affinity := newAffinity(p, j.model.Streams())
	l := pack(p, affinity)
	if l == nil {
		l = scheduler.LayoutOf(p, p.Feasible)
	}
	if p.Topology.Settings.Distribution == scheduler.Spread {
		l = spreadOut(p, l)
	}
	evenOutHeap(p, l)
	if p.Topology.Costs != nil {
		return anneal(p, l.Result(), j, random)
	}
	// Requests are all that is known, and the hard rules have already met those. What is left to win is traffic.
	shortenPaths(p, l, affinity, random)
	return l.Result()
}

// asGoodAsItRuns says whether a rebalance would only reshuffle executors over the same nodes, for next to no gain.
func asGoodAsItRuns(p *scheduler.Problem, j *judge, fresh []scheduler.NewWorker) bool {
	if !slices.Equal(sortedNodes(p.Hidden), sortedNodes(fresh)) {
		return false
	}
	l := scheduler.LayoutOf(p, p.Hidden)
	return l != nil && l.Done() && j.score(p.Hidden) >= j.score(fresh)-restartCost
}

func sortedNodes(workers []scheduler.NewWorker) []int {
	nodes := make([]int, len(workers))
	for w := range workers {
		nodes[w] = workers[w].Node
	}
	slices.Sort(nodes)
	return nodes
}
