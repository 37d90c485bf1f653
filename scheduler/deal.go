package scheduler

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

// InTaskOrder lists the components that miss executors, by their first tasks.
func (p *Problem) InTaskOrder() (order []int) {
	for c, missing := range p.Missing {
		if missing > 0 {
			order = append(order, c)
		}
	}
	first := func(c int) int { return p.Topology.Components[c].Executors[0].FirstTask }
	slices.SortFunc(order, func(a, b int) int { return first(a) - first(b) })
	return order
}

// ModelInTurn is the model for a placement that is dealt [Placement.InTurn]. Its workers count as live, so predict for no more.
func (p *Problem) ModelInTurn(placed []NewWorker) *model.Model {
	workers := make([]Worker, len(placed))
	for w := range placed {
		workers[w].Supervisor = p.Nodes[placed[w].Node].ID
	}
	p.dealInTurn(placed, workers, p.tenant.missingExecutors())
	return p.modelWith(placed, workers)
}

// dealInTurn fills those of the workers that have no executors yet, going round them until each has its counts.
func (p *Problem) dealInTurn(placed []NewWorker, workers []Worker, missing [][]Executor) {
	var open []int
	for w := range workers {
		if workers[w].Executors == nil {
			open = append(open, w)
		}
	}
	turn := 0
	for _, c := range p.InTaskOrder() {
		left := missing[c]
		takers := slices.Concat(open[turn:], open[:turn])
		for given := 0; len(takers) > 0; given++ {
			takers = slices.DeleteFunc(takers, func(w int) bool { return placed[w].Counts[c] <= given })
			takers = takers[:min(len(takers), len(left))]
			for i, w := range takers {
				workers[w].Executors = append(workers[w].Executors, left[i])
			}
			left = left[len(takers):]
		}
		turn = (turn + len(missing[c])) % max(1, len(open))
	}
}

// dealInBlocks gives each of the workers that has no executors yet the next ones of each component.
func dealInBlocks(placed []NewWorker, workers []Worker, missing [][]Executor) {
	for w := range workers {
		if workers[w].Executors != nil {
			continue
		}
		for c, n := range placed[w].Counts {
			workers[w].Executors = append(workers[w].Executors, missing[c][:n]...)
			missing[c] = missing[c][n:]
		}
		workers[w].Executors = slices.Clip(workers[w].Executors)
	}
}
