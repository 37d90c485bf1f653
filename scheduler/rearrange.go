package scheduler

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Rearrangement orders some live workers of a topology to be replaced by others that have the same executors between them.
// The two may differ in number.
// It applies as a whole, and only while all of From run, so ordering it twice does no harm.
type Rearrangement struct {
	ActionID string   `json:"action_id,omitempty"`
	Topology string   `json:"topology"`
	From     []Worker `json:"from"`
	// To names supervisors. A worker whose port is not free gets another there.
	To []Worker `json:"to"`
}

// Runs says whether each of the workers is live, with just those executors.
func (t *Topology) Runs(workers []Worker) bool { return len(excluding(workers, t.Workers)) == 0 }

// Complete says whether every executor has a live worker.
func (t *Topology) Complete() bool {
	return !t.Rebalancing && CountExecutors(t.Workers) == t.ExecutorCount()
}

// applyRearrangement turns the decision to leave a topology alone into the first rearrangement that was ordered for it.
func (c *cluster) applyRearrangement(t *tenant, d *Decision, ordered []Rearrangement) {
	i := slices.IndexFunc(ordered, func(r Rearrangement) bool { return r.Topology == t.ID })
	if i < 0 {
		return
	}
	r := &ordered[i]
	start, err := c.rearrange(t, r)
	if err != nil {
		d.Refusal = fmt.Sprintf("Action %s cannot be carried out: %v.", r.ActionID, err)
		c.describeMoves(t, d, []string{d.Refusal})
		return
	}
	var from, to []string
	for _, w := range r.From {
		d.Stop, from = append(d.Stop, Stop{Slot: w.Slot, ActionID: r.ActionID}), append(from, c.describeWorker(t, w))
	}
	for _, w := range start {
		d.Start, to = append(d.Start, w), append(to, c.describeWorker(t, w))
	}
	c.describeMoves(t, d, []string{fmt.Sprintf("Action %s replaces the workers in %s by workers in %s.",
		r.ActionID, strings.Join(from, ", "), strings.Join(to, ", "))})
}

// describeWorker names what runs in it, as a worker that restarts in place would otherwise look unchanged.
func (c *cluster) describeWorker(t *tenant, w Worker) string {
	var parts []string
	for component, n := range t.counts(w.Executors) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s×%d", t.Components[component].ID, n))
		}
	}
	return fmt.Sprintf("%s (%s)", c.address(w.Slot), strings.Join(parts, " "))
}

// rearrange returns the workers that took over, or says why nothing changes.
func (c *cluster) rearrange(t *tenant, r *Rearrangement) ([]Worker, error) {
	switch {
	case t.Settings.Pinned:
		return nil, errors.New("the topology is pinned")
	case !t.Runs(r.From):
		return nil, errors.New("the workers that it would replace no longer run")
	}
	before := t.workers
	c.decideFor(t)
	c.assign(t, excluding(before, r.From))
	start, err := c.withFreePorts(t, r.To)
	if err == nil {
		err = c.admit(t, start, 0)
	}
	if err != nil {
		c.assign(t, before)
		return nil, err
	}
	return start, nil
}

// withFreePorts keeps each worker's port where that is free, and finds the others one.
func (c *cluster) withFreePorts(t *tenant, wanted []Worker) ([]Worker, error) {
	workers, taken := slices.Clone(wanted), map[Slot]bool{}
	var portless []*Worker
	for i := range workers {
		w := &workers[i]
		if n, listed := c.position[w.Supervisor]; !listed {
			return nil, fmt.Errorf("supervisor %s is gone", w.Supervisor)
		} else if c.nodes[n].Unsteady {
			return nil, fmt.Errorf("%s is unsteady", c.nodes[n].Host)
		}
		if _, offered := c.offering(w.Slot); offered && c.openTo(t, w.Slot) && !taken[w.Slot] {
			taken[w.Slot] = true
		} else {
			portless = append(portless, w)
		}
	}
	for _, w := range portless {
		slot, found := c.openSlot(t, w.Supervisor, taken)
		if !found {
			return nil, fmt.Errorf("%s has no free slot", c.nodes[c.position[w.Supervisor]].Host)
		}
		w.Slot, taken[slot] = slot, true
	}
	return workers, nil
}
