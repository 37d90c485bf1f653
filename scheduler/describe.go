package scheduler

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// leaveAlone is the decision for a topology whose executors all have workers.
func (c *cluster) leaveAlone(p *Problem) Decision {
	t := p.Topology
	d := Decision{
		Outcome:    Unchanged,
		Status:     runningStatus(t, t.Workers),
		Reasons:    []string{"Every executor has a live worker, and moving one would restart it."},
		Prediction: p.predict(nil),
	}
	switch live := len(t.Workers); {
	case c.byResources() && live != t.RequestedWorkers:
		d.Reasons = append(d.Reasons, followsRequests(t, live))
	case t.LackingWorkers(c.settings) > 0:
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"It asks for %d workers and has %d. Adding one restarts healthy workers, so it takes a free slot and "+
				"either stormvane.relocate: act, approved advice or `storm rebalance %s`.",
			t.RequestedWorkers, live, t.Name))
	case live > t.RequestedWorkers:
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"It asks for %s and has %d. A running topology is not shrunk.", words.Count(t.RequestedWorkers, "worker"), live))
	}
	var closed []string
	for _, w := range t.Workers {
		if n, ok := c.position[w.Supervisor]; !ok || c.nodes[n].Blacklisted {
			closed = append(closed, w.Supervisor)
		}
	}
	if len(closed) > 0 {
		slices.Sort(closed)
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"Workers on blacklisted or vanished supervisors (%s) stay while they are alive.",
			words.Some(slices.Compact(closed))))
	}
	d.Reasons = append(d.Reasons, d.Prediction.reasons()...)
	return d
}

func followsRequests(t *Topology, workers int) string {
	return fmt.Sprintf("It asks for %s and has %d: under resources packing, the number follows from its requests and the heap cap.",
		words.Count(t.RequestedWorkers, "worker"), workers)
}

func describePlacement(p *Problem, start []Worker) Decision {
	t, survivors := p.Topology, p.tenant.workers
	d := Decision{Start: start, Status: runningStatus(t, slices.Concat(survivors, start))}
	executors := words.Count(p.MissingCount(), "executor")
	switch {
	case t.Rebalancing:
		kept := len(start) - len(excluding(start, t.Previous))
		d.Outcome = Rebalanced
		d.Reasons = []string{fmt.Sprintf("A rebalance allowed a fresh placement of %s. It keeps %d of the %s as before.",
			executors, kept, words.Count(len(t.Previous), "worker"))}
	case len(t.Workers)+len(t.Previous) > 0:
		d.Outcome = Repaired
		d.Reasons = []string{fmt.Sprintf("%s had no live worker. The %s stayed untouched.",
			executors, words.Count(len(survivors), "surviving worker"))}
	default:
		d.Outcome = Placed
		d.Reasons = []string{fmt.Sprintf("It had no worker, and asks for %d.", t.RequestedWorkers)}
	}
	if reason := describeWorkerCount(p, len(start)); reason != "" {
		d.Reasons = append(d.Reasons, reason)
	}
	return d
}

func describeWorkerCount(p *Problem, started int) string {
	t, wanted := p.Topology, p.Topology.workersWanted()
	var cause string
	switch all := len(p.tenant.workers) + started; {
	case p.Settings.Packing == PackResources && all != t.RequestedWorkers:
		return followsRequests(t, all)
	case p.Settings.Packing == PackResources || started == wanted:
		return ""
	case started > wanted:
		cause = "no one node has the tags that all its components need"
	case started == p.MissingCount():
		cause = "a worker needs an executor"
	case slices.ContainsFunc(p.Nodes, func(n Node) bool { return n.FreeSlots > 0 }) && p.hasHostRules():
		cause = "its tags or its limit per host allow no more of the free slots"
	default:
		cause = "no more slots are free"
	}
	return fmt.Sprintf("It gets %s, not %d, because %s.", words.Count(started, "new worker"), wanted, cause)
}

func (p *Problem) hasHostRules() bool {
	return p.Topology.Settings.MaxWorkersPerHost > 0 || slices.ContainsFunc(p.Topology.Components, func(c Component) bool {
		return len(c.Rules.RequiredTags)+len(c.Rules.ForbiddenTags) > 0
	})
}

func runningStatus(t *Topology, workers []Worker) string {
	supervisors := map[string]bool{}
	for i := range workers {
		supervisors[workers[i].Supervisor] = true
	}
	return fmt.Sprintf("%s in %s on %s.", words.Count(t.ExecutorCount(), "executor"),
		words.Count(len(workers), "worker"), words.Count(len(supervisors), "supervisor"))
}

// address is the slot as an admin knows it.
func (c *cluster) address(slot Slot) string {
	if n, ok := c.position[slot.Supervisor]; ok {
		slot.Supervisor = c.nodes[n].Host
	}
	return fmt.Sprintf("%s:%d", slot.Supervisor, slot.Port)
}
