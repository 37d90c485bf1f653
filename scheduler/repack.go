package scheduler

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// repackWaiting has the topologies whose lost executors found no room run whole on the workers that remain.
// It comes after every other placement, so that it is the last resort, and nobody else gets the slots that it frees.
func (r Round) repackWaiting(c *cluster, decisions map[string]*Decision) error {
	hurt := func(t *tenant) bool { return !t.Rebalancing && len(t.workers) > 0 && decisions[t.ID].Waiting > 0 }
	if !slices.ContainsFunc(c.tenants, hurt) {
		return nil
	}
	for _, t := range c.order() {
		if !hurt(t) {
			continue
		}
		err := r.repack(c, t, decisions[t.ID])
		if err != nil {
			return fmt.Errorf("topology %s: %w", t.ID, err)
		}
	}
	return nil
}

// repack replaces the decision to wait, or adds to it why that stands.
func (r Round) repack(c *cluster, t *tenant, d *Decision) error {
	if reason := c.reasonToSpare(t); reason != "" {
		d.Reasons = append(d.Reasons, reason)
		return nil
	}
	open := c.reopen(t, c.receivers(t), func(*Node) bool { return false })
	if open == nil {
		d.Reasons = append(d.Reasons, "Its surviving workers cannot take the executors within the hard rules.")
		return nil
	}
	repacked, err := r.place(c, open.Problem)
	if err != nil {
		return err
	}
	if len(open.freed) == 0 {
		// A later decision of this round made room after all.
		*d = repacked
		return nil
	}
	action := "repack-" + t.ID
	for _, w := range excluding(open.freed, repacked.Start) {
		repacked.Stop = append(repacked.Stop, Stop{Slot: w.Slot, ActionID: action})
	}
	repacked.Outcome, repacked.Start = Repacked, excluding(repacked.Start, open.freed)
	repacked.Reasons[0] = fmt.Sprintf(
		"%s had no live worker, and no room for a new one. Action %s restarts %d of the %s, so that it runs whole.",
		words.Count(d.Waiting, "executor"), action, len(repacked.Stop), words.Count(len(t.Workers), "surviving worker"))
	*d = repacked
	return nil
}

// reasonToSpare says why no survivor may restart in this round, or is empty.
func (c *cluster) reasonToSpare(t *tenant) string {
	if t.Settings.Pinned {
		return fmt.Sprintf("Its surviving workers are not restarted to take the executors, because it is pinned. "+
			"`storm rebalance %s` does that.", t.Name)
	}
	for _, hold := range c.holds {
		if hold.Topology == t.ID {
			return fmt.Sprintf("Its surviving workers are left alone while %s.", hold.Cause)
		}
	}
	for _, w := range excluding(t.Previous, t.Workers) {
		// A port that stays away holds nothing up, because the shim then takes its worker out of Previous.
		if c.hidesPort(w.Slot) {
			return fmt.Sprintf("Its surviving workers are left alone: Nimbus hides the port of %s for one round only.",
				c.address(w.Slot))
		}
	}
	return ""
}

// hidesPort says whether the slot's supervisor takes workers, and is listed without that port.
func (c *cluster) hidesPort(slot Slot) bool {
	n, listed := c.position[slot.Supervisor]
	return listed && !c.nodes[n].Blacklisted && !c.nodes[n].Drained && !slices.Contains(c.nodes[n].Ports, slot.Port)
}

// receivers lists the restartable workers whose nodes could run any of the missing executors.
func (c *cluster) receivers(t *tenant) []Worker {
	before, missing, restartable := t.workers, c.problem(t).Missing, c.restartable(t)
	defer c.assign(t, before)
	c.assign(t, excluding(before, restartable))
	l := NewLayout(c.problem(t))
	return slices.DeleteFunc(restartable, func(w Worker) bool {
		for component, n := range missing {
			if n > 0 && l.RoomOn(c.position[w.Supervisor], component) > 0 {
				return false
			}
		}
		return true
	})
}
