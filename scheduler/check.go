package scheduler

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns the first rule that the plan would break if it were applied to the snapshot.
func Check(s *Snapshot, plan *Plan) error {
	if len(plan.Decisions) != len(s.Topologies) {
		return fmt.Errorf("%d decisions for %d topologies", len(plan.Decisions), len(s.Topologies))
	}
	c := newCluster(s)
	for i, t := range c.tenants {
		d := &plan.Decisions[i]
		if d.Topology != t.ID {
			return fmt.Errorf("decision %d is for %s, not %s", i, d.Topology, t.ID)
		}
		if err := c.stop(t, d.Stop, d.Outcome == Evicted); err != nil {
			return fmt.Errorf("topology %s: %w", t.ID, err)
		}
	}
	for i, t := range c.tenants {
		if err := c.admit(t, plan.Decisions[i].Start, plan.Decisions[i].Waiting); err != nil {
			return fmt.Errorf("topology %s: %w", t.ID, err)
		}
	}
	return nil
}

func (c *cluster) stop(t *tenant, stops []Stop, evicted bool) error {
	stopped := make(map[Slot]bool, len(stops))
	for _, stop := range stops {
		switch {
		case stop.ActionID == "":
			return errors.New("it stops a live worker, and no action allows that")
		case c.pinned(t, stop.Slot) && !evicted:
			return errors.New("it stops a worker of a pinned topology")
		case c.holder[stop.Slot] != t || t.Rebalancing:
			return fmt.Errorf("it stops %s:%d, where it has no worker", stop.Supervisor, stop.Port)
		}
		stopped[stop.Slot] = true
	}
	if len(stops) > 0 || t.Rebalancing {
		c.assign(t, slices.DeleteFunc(slices.Clone(t.Workers), func(w Worker) bool { return stopped[w.Slot] }))
	}
	return nil
}

// admit starts the workers if that keeps every rule, and changes nothing otherwise.
func (c *cluster) admit(t *tenant, start []Worker, waiting int) error {
	c.decideFor(t)
	if err := errors.Join(c.checkSlots(t, start), checkExecutors(t, start, waiting)); err != nil || len(start) == 0 {
		return err
	}
	before, fresh := t.workers, start
	if t.Rebalancing {
		// A worker that goes on running answers to no rule, as a live one does not.
		fresh = excluding(start, t.Previous)
		c.assign(t, excluding(start, fresh))
	}
	if err := c.checkRoom(t, fresh); err != nil {
		c.assign(t, before)
		return err
	}
	c.assign(t, slices.Concat(before, start))
	return nil
}

func (c *cluster) checkSlots(t *tenant, start []Worker) error {
	taken := make(map[Slot]bool, len(start))
	for _, w := range start {
		if taken[w.Slot] || !c.openTo(t, w.Slot) {
			return fmt.Errorf("slot %s:%d is taken", w.Supervisor, w.Port)
		}
		if _, offered := c.offering(w.Slot); !offered && !t.stillRuns(w) {
			return fmt.Errorf("slot %s:%d does not exist", w.Supervisor, w.Port)
		}
		taken[w.Slot] = true
	}
	return nil
}

func checkExecutors(t *tenant, start []Worker, waiting int) error {
	placed, workers := make([]bool, len(t.index.all)), slices.Concat(t.workers, start)
	for _, w := range workers {
		if len(w.Executors) == 0 {
			return fmt.Errorf("the worker in %s:%d is empty", w.Supervisor, w.Port)
		}
		if e, ok := t.index.mark(placed, &w); !ok {
			return fmt.Errorf("executor %s is unknown or placed twice", e)
		}
	}
	if unplaced := len(placed) - CountExecutors(workers); unplaced != waiting {
		return fmt.Errorf("%d executors have no worker, where %d are said to wait", unplaced, waiting)
	}
	return nil
}

func (c *cluster) checkRoom(t *tenant, start []Worker) error {
	l := NewLayout(c.problem(t))
	for _, worker := range start {
		counts := t.counts(worker.Executors)
		if component, by := l.fill(l.Open(c.position[worker.Supervisor]), counts); by != noRule {
			return fmt.Errorf("supervisor %s is %s, and cannot take %d of %s",
				worker.Supervisor, l.state(by, component), counts[component], t.Components[component].ID)
		}
	}
	return nil
}

// stillRuns says whether the worker is one that Nimbus only hides for a rebalance.
func (t *Topology) stillRuns(w Worker) bool {
	return t.Rebalancing && slices.ContainsFunc(t.Previous, w.Same)
}
