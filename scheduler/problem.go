package scheduler

import (
	"errors"
	"fmt"
	"slices"
)

// problem describes the topology's missing executors. It has no Workers, Feasible or Budget yet.
func (c *cluster) problem(t *tenant) *Problem {
	c.decideFor(t)
	p := &Problem{Settings: c.settings, Topology: t.Topology, Nodes: c.nodes, Seed: seedFor(c.settings, t.Topology), tenant: t, cluster: c}
	for component := range t.Components {
		p.Missing = append(p.Missing, len(t.Components[component].Executors))
	}
	for _, w := range t.workers {
		counts := t.counts(w.Executors)
		for component, n := range counts {
			p.Missing[component] -= n
		}
		if n, ok := c.position[w.Supervisor]; ok {
			p.Live = append(p.Live, NewWorker{Node: n, Counts: counts})
		}
	}
	for _, w := range c.intactWorkers(t) {
		if n, ok := c.position[w.Supervisor]; ok {
			p.Hidden = append(p.Hidden, NewWorker{Node: n, Counts: t.counts(w.Executors)})
		}
	}
	p.hostTiers = tiersOfHosts(&t.Settings)
	return p
}

// tiersOfHosts is nil where the owner names none.
func tiersOfHosts(s *TopologySettings) map[string]int {
	if len(s.FavoredHosts)+len(s.UnfavoredHosts) == 0 {
		return nil
	}
	tiers := map[string]int{}
	for _, host := range s.UnfavoredHosts {
		tiers[host] = unfavoured
	}
	for _, host := range s.FavoredHosts {
		tiers[host] = favoured
	}
	return tiers
}

// workersWanted is the number of new workers that the missing executors should get under PackWorkers.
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
	placed := placement.Workers
	if !c.byResources() && len(placed) != p.Workers {
		return nil, fmt.Errorf("it made %d workers, not %d", len(placed), p.Workers)
	}
	missing := p.tenant.missingExecutors()
	workers := make([]Worker, len(placed))
	for i, w := range placed {
		if w.Node < 0 || w.Node >= len(p.Nodes) || len(w.Counts) != len(missing) {
			return nil, errors.New("it named a node or component that does not exist")
		}
		workers[i].Supervisor = p.Nodes[w.Node].ID
	}
	c.keepHidden(p.tenant, placed, workers, missing)
	if err := p.checkCounts(placed); err != nil {
		return nil, err
	}
	if placement.InTurn {
		p.dealInTurn(placed, workers, missing)
	} else {
		dealInBlocks(placed, workers, missing)
	}
	return workers, c.choosePorts(p.tenant, workers)
}

func (p *Problem) checkCounts(placed []NewWorker) error {
	left := slices.Clone(p.Missing)
	for _, w := range placed {
		for c, n := range w.Counts {
			if n < 0 || n > left[c] {
				return fmt.Errorf("it placed executors that %s does not have", p.Topology.Components[c].ID)
			}
			left[c] -= n
		}
	}
	return nil
}

// keepHidden gives each worker that matches a hidden one the very same executors, and takes them out of missing.
func (c *cluster) keepHidden(t *tenant, placed []NewWorker, workers []Worker, missing [][]Executor) {
	kept := map[Executor]bool{}
	for _, old := range c.intactWorkers(t) {
		counts := t.counts(old.Executors)
		for i := range workers {
			if workers[i].Executors == nil && workers[i].Supervisor == old.Supervisor && slices.Equal(placed[i].Counts, counts) {
				workers[i].Executors = old.Executors
				for _, e := range old.Executors {
					kept[e] = true
				}
				break
			}
		}
	}
	for component := 0; component < len(missing) && len(kept) > 0; component++ {
		missing[component] = slices.DeleteFunc(missing[component], func(e Executor) bool { return kept[e] })
	}
}

// intactWorkers lists the workers of a rebalancing topology that can go on as they are.
func (c *cluster) intactWorkers(t *tenant) []Worker {
	if !t.Rebalancing || t.RestartsAll {
		return nil
	}
	gone := func(e Executor) bool { _, known := t.index.number(e); return !known }
	return slices.DeleteFunc(slices.Clone(t.Previous), func(w Worker) bool {
		return !c.openTo(t, w.Slot) || slices.ContainsFunc(w.Executors, gone)
	})
}
