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
	var how string
	if p.Settings.Packing == scheduler.PackResources {
		workers, how = byResources(p, j, random), "packed a slice of the pipeline into each node and worker"
	} else {
		workers, how = byWorkers(p, j, random), "gave each worker a slice of the pipeline, sized by the CPU that its node offers"
	}
	reason := fmt.Sprintf("Strategy flow %s, and spent %d evaluations on improving that.", how, p.Budget.Used())
	if asGoodAsItRuns(p, j, workers) {
		workers, reason = p.Hidden, "Strategy flow found nothing better by enough to be worth restarting a worker."
	}
	return scheduler.Placement{Workers: workers, Reasons: []string{reason}}, nil
}

func byWorkers(p *scheduler.Problem, j *judge, random *rand.Rand) []scheduler.NewWorker {
	var best *scheduler.Layout
	for _, nodes := range nodeChoices(p) {
		if l := deal(p, nodes); l != nil && (best == nil || j.score(l.Workers()) > j.score(best.Workers())+relocationCost) {
			best = l
		}
	}
	if best == nil {
		best = scheduler.LayoutOf(p, p.Feasible)
		evenOutHeap(p, best)
	}
	return anneal(p, best.Result(), j, random)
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
