package scheduler

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// leaveAlone is the decision for a topology whose executors all have workers.
func (c *cluster) leaveAlone(t *Topology) Decision {
	d := Decision{
		Outcome: Unchanged,
		Status:  runningStatus(t, t.Workers),
		Reasons: []string{"Every executor has a live worker, and moving one would restart it."},
	}
	switch live := len(t.Workers); {
	case live < min(t.RequestedWorkers, t.ExecutorCount()):
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"It asks for %d workers and has %d. Adding one would restart healthy workers: `storm rebalance %s` allows that.",
			t.RequestedWorkers, live, t.Name))
	case live > t.RequestedWorkers:
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"It asks for %s and has %d. A running topology is not shrunk.", words.Count(t.RequestedWorkers, "worker"), live))
	}
	var doubtful []string
	for _, w := range t.Workers {
		if n, ok := c.position[w.Supervisor]; !ok || c.supervisors[n].Blacklisted {
			doubtful = append(doubtful, w.Supervisor)
		}
	}
	if len(doubtful) > 0 {
		slices.Sort(doubtful)
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"Workers on blacklisted or vanished supervisors (%s) stay while they are alive.", words.Some(slices.Compact(doubtful))))
	}
	return d
}

// wait is the decision for a topology whose missing executors have no slot to go to.
func (c *cluster) wait(p *Problem) Decision {
	t := p.Topology
	d := Decision{Outcome: Waiting, Waiting: p.MissingCount()}
	if t.Rebalancing {
		d.Start = c.intactWorkers(t)
		d.Waiting -= CountExecutors(d.Start)
	}
	cause := noSlots(p.Nodes)
	d.Status = fmt.Sprintf("%d of %s wait for a slot: %s.", d.Waiting, words.Count(t.ExecutorCount(), "executor"), cause)
	d.Reasons = []string{"No slot is free: " + cause + ". Add slots or a supervisor, or kill a topology."}
	if d.Waiting == 0 {
		d.Outcome, d.Status = Unchanged, runningStatus(t, d.Start)+" The rebalance found no slot: "+cause+"."
	}
	if len(t.Workers) > 0 {
		d.Reasons = append(d.Reasons, fmt.Sprintf(
			"Adding the executors to surviving workers would restart those: `storm rebalance %s` allows that.", t.Name))
	}
	return d
}

// intactWorkers lists the workers of a rebalancing topology that can go on as they are.
func (c *cluster) intactWorkers(t *Topology) []Worker {
	exists := t.ComponentIndex()
	gone := func(e Executor) bool { _, ok := exists[e]; return !ok }
	return slices.DeleteFunc(slices.Clone(t.Previous), func(w Worker) bool {
		return !c.openTo(t, w.Slot) || slices.ContainsFunc(w.Executors, gone)
	})
}

func noSlots(nodes []Node) string {
	if len(nodes) == 0 {
		return "the cluster has no supervisor"
	}
	var blacklisted []string
	for i := range nodes {
		if nodes[i].Blacklisted {
			blacklisted = append(blacklisted, nodes[i].Host)
		}
	}
	cause := words.Count(len(nodes)-len(blacklisted), "supervisor") + " full"
	if len(blacklisted) > 0 {
		cause += fmt.Sprintf(", %d blacklisted (%s)", len(blacklisted), words.Some(blacklisted))
	}
	return cause
}

func describePlacement(p *Problem, start []Worker, strategyReasons []string) Decision {
	t := p.Topology
	d := Decision{Start: start, Status: runningStatus(t, slices.Concat(t.Workers, start))}
	executors := words.Count(p.MissingCount(), "executor")
	switch {
	case t.Rebalancing:
		kept := len(start) - len(slices.DeleteFunc(slices.Clone(start), t.stillRuns))
		d.Outcome = Rebalanced
		d.Reasons = []string{fmt.Sprintf("A rebalance allowed a fresh placement of %s. It keeps %d of the %s as before.",
			executors, kept, words.Count(len(t.Previous), "worker"))}
	case len(t.Workers)+len(t.Previous) > 0:
		d.Outcome = Repaired
		d.Reasons = []string{fmt.Sprintf("%s had no live worker. The %s stayed untouched.",
			executors, words.Count(len(t.Workers), "surviving worker"))}
	default:
		d.Outcome = Placed
		d.Reasons = []string{fmt.Sprintf("It had no worker, and asks for %d.", t.RequestedWorkers)}
	}
	if wanted := t.workersWanted(); len(start) < wanted {
		limit := "no more slots are free"
		if len(start) == p.MissingCount() {
			limit = "a worker needs an executor"
		}
		d.Reasons = append(d.Reasons, fmt.Sprintf("It gets %s, not %d, because %s.", words.Count(len(start), "new worker"), wanted, limit))
	}
	d.Reasons = append(d.Reasons, strategyReasons...)
	return d
}

func runningStatus(t *Topology, workers []Worker) string {
	supervisors := map[string]bool{}
	for i := range workers {
		supervisors[workers[i].Supervisor] = true
	}
	return fmt.Sprintf("%s in %s on %s.", words.Count(t.ExecutorCount(), "executor"),
		words.Count(len(workers), "worker"), words.Count(len(supervisors), "supervisor"))
}
