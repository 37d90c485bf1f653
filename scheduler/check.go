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
	for i := range plan.Decisions {
		t, d := &s.Topologies[i], &plan.Decisions[i]
		if d.Topology != t.ID {
			return fmt.Errorf("decision %d is for %s, not %s", i, d.Topology, t.ID)
		}
		if err := c.admit(t, d); err != nil {
			return fmt.Errorf("topology %s: %w", t.ID, err)
		}
	}
	return nil
}

// admit applies the decision if it keeps every rule, and changes nothing otherwise.
func (c *cluster) admit(t *Topology, d *Decision) error {
	if len(d.Stop) > 0 {
		return errors.New("it stops a live worker, and no action allows that")
	}
	if err := errors.Join(c.checkSlots(t, d.Start), checkExecutors(t, d)); err != nil {
		return err
	}
	for _, w := range d.Start {
		c.start(t, w)
	}
	return nil
}

func (c *cluster) checkSlots(t *Topology, start []Worker) error {
	taken := make(map[Slot]bool, len(start))
	for _, w := range start {
		n, offered := c.offering(w.Slot)
		switch {
		case taken[w.Slot] || !c.openTo(t, w.Slot):
			return fmt.Errorf("slot %s:%d is taken", w.Supervisor, w.Port)
		case t.stillRuns(w):
		case !offered:
			return fmt.Errorf("slot %s:%d does not exist", w.Supervisor, w.Port)
		case c.supervisors[n].Blacklisted:
			return fmt.Errorf("supervisor %s is blacklisted", w.Supervisor)
		}
		taken[w.Slot] = true
	}
	return nil
}

func checkExecutors(t *Topology, d *Decision) error {
	unplaced := t.ComponentIndex()
	for _, w := range slices.Concat(t.Workers, d.Start) {
		if len(w.Executors) == 0 {
			return fmt.Errorf("the worker in %s:%d is empty", w.Supervisor, w.Port)
		}
		for _, e := range w.Executors {
			if _, ok := unplaced[e]; !ok {
				return fmt.Errorf("executor %s is unknown or placed twice", e)
			}
			delete(unplaced, e)
		}
	}
	if len(unplaced) != d.Waiting {
		return fmt.Errorf("%d executors have no worker, where %d are said to wait", len(unplaced), d.Waiting)
	}
	return nil
}

// stillRuns says whether the worker is one that Nimbus only hides for a rebalance.
func (t *Topology) stillRuns(w Worker) bool {
	return t.Rebalancing && slices.ContainsFunc(t.Previous, w.Same)
}
