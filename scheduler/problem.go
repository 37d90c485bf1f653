package scheduler

import (
	"errors"
	"fmt"
	"slices"
)

func newProblem(c *cluster, settings Settings, t *Topology) *Problem {
	p := &Problem{Topology: t, Nodes: c.nodes(t), Seed: seedFor(settings, t)}
	for _, executors := range t.missingExecutors() {
		p.Missing = append(p.Missing, len(executors))
	}
	free := 0
	for i := range p.Nodes {
		free += p.Nodes[i].FreeSlots
	}
	p.Workers = min(t.workersWanted(), p.MissingCount(), free)
	return p
}

// missingExecutors lists, for each component, the executors that have no worker.
func (t *Topology) missingExecutors() [][]Executor {
	placed := make(map[Executor]bool, CountExecutors(t.Workers))
	for _, w := range t.Workers {
		for _, e := range w.Executors {
			placed[e] = true
		}
	}
	missing := make([][]Executor, len(t.Components))
	for c := range t.Components {
		missing[c] = slices.DeleteFunc(slices.Clone(t.Components[c].Executors), func(e Executor) bool { return placed[e] })
	}
	return missing
}

// workersWanted is the number of new workers that the missing executors should get.
// A topology that ran on more than it requests, as another scheduler may have left it, keeps that size.
func (t *Topology) workersWanted() int {
	live := len(t.Workers)
	switch {
	case t.Rebalancing:
		return max(1, t.RequestedWorkers)
	case len(t.Previous) > 0 || live == 0 || live < t.RequestedWorkers:
		return max(1, max(t.RequestedWorkers, len(t.Previous))-live)
	default:
		// Its former size is unknown, so the new workers are as large as the survivors.
		placed := max(1, CountExecutors(t.Workers))
		return max(1, ((t.ExecutorCount()-placed)*live+placed/2)/placed)
	}
}

// workersFor turns a strategy's counts into executors and ports.
func (c *cluster) workersFor(p *Problem, placement Placement) ([]Worker, error) {
	if len(placement.Workers) != p.Workers {
		return nil, fmt.Errorf("it made %d workers, not %d", len(placement.Workers), p.Workers)
	}
	missing := p.Topology.missingExecutors()
	workers := make([]Worker, len(placement.Workers))
	for i, w := range placement.Workers {
		if w.Node < 0 || w.Node >= len(p.Nodes) || len(w.Counts) != len(missing) {
			return nil, errors.New("it named a node or component that does not exist")
		}
		workers[i].Supervisor = p.Nodes[w.Node].ID
		for component, n := range w.Counts {
			if n < 0 || n > len(missing[component]) {
				return nil, fmt.Errorf("it placed executors that %s does not have", p.Topology.Components[component].ID)
			}
			workers[i].Executors = append(workers[i].Executors, missing[component][:n]...)
			missing[component] = missing[component][n:]
		}
	}
	return workers, c.choosePorts(p.Topology, workers)
}
