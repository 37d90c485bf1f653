package flow

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

// work is the tuples that a placement gives its executors, workers and nodes. It needs no costs.
type work struct {
	// executors holds the tuples of each component's busiest executor.
	executors []float64
	// workers and nodes hold, for each, the tuples of every component and then those sent and received.
	workers, nodes [][]float64
	starved, hops  float64
	// largest is the most executors in a worker.
	largest int
}

func workOf(p *scheduler.Problem, workers []scheduler.NewWorker) work {
	m := p.ModelInTurn(workers)
	b := work{executors: make([]float64, len(p.Missing)), starved: m.Predict(nil).Starved.Share}
	all := m.Tuples(nil)
	known := slices.Concat(p.Live, workers)
	if len(all) != len(known) {
		// Workers on vanished supervisors are among the live ones, which are the same in every placement.
		all, known = all[len(all)-len(workers):], workers
	}
	position := map[int]int{}
	for w, tuples := range all {
		for c, n := range known[w].Counts {
			b.executors[c] = max(b.executors[c], tuples.In[c]/float64(max(1, n)))
		}
		b.hops, b.largest = b.hops+tuples.Sent, max(b.largest, model.Total(known[w].Counts))
		load := append(tuples.In, tuples.Sent, tuples.Received)
		b.workers = append(b.workers, load)
		node := known[w].Node
		if _, seen := position[node]; !seen {
			position[node], b.nodes = len(b.nodes), append(b.nodes, make([]float64, len(load)))
		}
		scheduler.Amounts(b.nodes[position[node]]).Add(load, 1)
	}
	return b
}

// within says whether nothing has more to do than its like in the other placement, whatever each component's tuples cost.
func (b work) within(other work) bool {
	return b.starved <= other.starved && fits(b.executors, other.executors) &&
		eachFits(b.workers, other.workers) && eachFits(b.nodes, other.nodes)
}

// eachFits says whether each of the loads is, in all its parts, no more than some one of the bounds.
func eachFits(loads, bounds [][]float64) bool {
	return !slices.ContainsFunc(loads, func(load []float64) bool {
		return !slices.ContainsFunc(bounds, func(bound []float64) bool { return fits(load, bound) })
	})
}

func fits(load, bound []float64) bool {
	for i := range load {
		if exceeds(load[i], bound[i]) {
			return false
		}
	}
	return true
}

func exceeds(load, bound float64) bool {
	const rounding = 1e-9
	return load > bound+rounding*(1+bound)
}
