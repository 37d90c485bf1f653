// Package flow is the default strategy. It gives every worker a slice of the whole pipeline and, where
// there is evidence to go by, improves that by the performance model until its budget ends.
package flow

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

// Name is the strategy's name in settings.
const Name = "flow"

// Strategy implements [scheduler.Strategy].
type Strategy struct{}

// Place ranks placements by the hard rules, then by sustainable rate, then by remote traffic.
func (Strategy) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	random := rand.New(rand.NewPCG(p.Seed, 0)) //nolint:gosec // The search must be repeatable.
	j := newScorer(p)
	place := byWorkers
	if p.Settings.Packing == scheduler.PackResources {
		place = byResources
	}
	fresh := place(p, j, random)
	if asGoodAsItRuns(p, j, fresh) {
		return because(p.Hidden, "found nothing better by enough to be worth restarting a worker"), nil
	}
	if kept := keeping(p, j, fresh.workers); kept != nil {
		return because(kept, "left the workers as they are that the new size does not touch"), nil
	}
	placement := because(fresh.workers, fresh.how)
	// A search knows which executors it has placed where, but that matters only where their loads are known to differ.
	placement.InTurn = fresh.even || p.Settings.Packing != scheduler.PackResources && !skewed(j.model)
	return placement, nil
}

func skewed(m *model.Model) bool {
	return slices.ContainsFunc(m.Streams(), func(s model.Stream) bool { return s.Shares != nil })
}

// choice is a fresh placement. How ends a sentence that starts with the strategy's name.
type choice struct {
	workers []scheduler.NewWorker
	how     string
	// even means that no evidence spoke for anything but an even spread.
	even bool
}

func because(workers []scheduler.NewWorker, how string) scheduler.Placement {
	return scheduler.Placement{Workers: workers, Reasons: []string{"Strategy flow " + how + "."}}
}

func searched(p *scheduler.Problem, workers []scheduler.NewWorker, start string) choice {
	return choice{workers: workers, how: fmt.Sprintf("%s, and spent %d evaluations on improving that", start, p.Budget.Used())}
}

func byResources(p *scheduler.Problem, j *scorer, random *rand.Rand) choice {
	const packed = "packed a slice of the pipeline into each node and worker"
	affinity := newAffinity(p, j.model.Streams())
	l := pack(p, affinity)
	if l == nil {
		l = scheduler.LayoutOf(p, p.Feasible)
	}
	if p.Topology.Settings.Distribution == scheduler.Spread {
		if dealt := overHosts(p, j, l.Started()); dealt != nil {
			return choice{workers: dealt, how: "gave a worker on each host its share of every component", even: true}
		}
		l = spreadOut(p, l)
	}
	evenOutHeap(p, l)
	bindAckers(p, l)
	if p.Topology.Costs != nil {
		return searched(p, anneal(p, l.Result(), j, random), packed)
	}
	// Requests are all that is known, and the hard rules have already met those. What is left to win is traffic.
	shortenPaths(p, l, affinity, random)
	return searched(p, l.Result(), packed)
}

// asGoodAsItRuns says whether a rebalance would only reshuffle executors over the same nodes, for next to no gain.
func asGoodAsItRuns(p *scheduler.Problem, j *scorer, fresh choice) bool {
	if !slices.Equal(sortedNodes(p.Hidden), sortedNodes(fresh.workers)) {
		return false
	}
	l := scheduler.LayoutOf(p, p.Hidden)
	switch {
	case l == nil || !l.Done():
		return false
	case fresh.even && j.guessing:
		return workOf(p, p.Hidden).within(workOf(p, fresh.workers))
	default:
		return j.score(p.Hidden) >= j.score(fresh.workers)-restartCost
	}
}

func sortedNodes(workers []scheduler.NewWorker) []int {
	nodes := make([]int, len(workers))
	for w := range workers {
		nodes[w] = workers[w].Node
	}
	slices.Sort(nodes)
	return nodes
}
