package scheduler

import (
	"fmt"
	"slices"
	"strings"
)

// Round turns snapshots into plans.
type Round struct {
	// Strategies holds what settings may name.
	Strategies map[string]Strategy
	// Default names the strategy for when settings name none, or the one they name fails.
	Default string
	// Expired, if set, reports that the deadline has come. Searches then answer with what they have.
	Expired func() bool
}

// Run places every executor that lacks a worker. It stops a live worker only for one of the snapshot's Moves
// or Rearrangements, where its topology cannot otherwise run whole or, under PackResources, to evict it.
// It fails only on an invalid snapshot.
func (r Round) Run(s *Snapshot) (*Plan, error) {
	if err := s.Validate(); err != nil {
		return nil, fmt.Errorf("invalid snapshot: %w", err)
	}
	c := newCluster(s)
	decisions, err := r.serve(c, nil)
	if err != nil {
		return nil, err
	}
	if tight, again := r.serveTightly(s, decisions); tight != nil {
		c, decisions = tight, again
	}
	err = r.repackWaiting(c, decisions)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Decisions: make([]Decision, len(c.tenants))}
	for i, t := range c.tenants {
		d := decisions[t.ID]
		if d.Outcome == Unchanged && !t.Rebalancing {
			c.applyMoves(t, d, s.Moves)
		}
		if d.Outcome == Unchanged && !t.Rebalancing {
			c.applyRearrangement(t, d, s.Rearrangements)
		}
		d.Topology = t.ID
		d.Status = strings.Join(append([]string{d.Status}, r.ignoredSettings(t.Topology)...), " ")
		plan.Decisions[i] = *d
	}
	return plan, nil
}

// serve decides for each topology in turn, except those that have a decision already.
func (r Round) serve(c *cluster, decisions map[string]*Decision) (map[string]*Decision, error) {
	if decisions == nil {
		decisions = make(map[string]*Decision, len(c.tenants))
	}
	order := c.order()
	for i, t := range order {
		if decisions[t.ID] != nil {
			continue
		}
		d, err := r.decide(c, t, order[i+1:])
		if err != nil {
			return nil, fmt.Errorf("topology %s: %w", t.ID, err)
		}
		describeEviction(t, &d)
		decisions[t.ID] = &d
	}
	return decisions, nil
}

func (r Round) decide(c *cluster, t *tenant, later []*tenant) (Decision, error) {
	if t.Rebalancing {
		c.assign(t, nil)
	}
	p := c.problem(t)
	if t.complete() {
		return c.leaveAlone(p), nil
	}
	if i := slices.IndexFunc(c.holds, func(h Hold) bool { return h.Topology == t.ID }); i >= 0 && len(t.Running()) == 0 {
		status := fmt.Sprintf("Its executors wait while %s.", c.holds[i].Cause)
		return Decision{Outcome: Waiting, Waiting: t.ExecutorCount(), Status: status, Reasons: []string{status}}, nil
	}
	var victims []*tenant
	if short := p.fit(); short != nil {
		if c.byResources() {
			victims = c.evictFor(p, later)
		}
		if victims == nil {
			d := c.wait(p, short)
			return d, c.admit(t, d.Start, d.Waiting)
		}
	}
	d, err := r.place(c, p)
	d.Reasons = append(d.Reasons, describeVictims(victims)...)
	return d, err
}

// applyMoves turns the decision to leave a topology alone into the moves that were ordered for it.
func (c *cluster) applyMoves(t *tenant, d *Decision, moves []Move) {
	var reasons []string
	for _, m := range moves {
		// Only a worker of the snapshot can be stopped, so one that this round started does not move again.
		if m.Topology != t.ID || slices.ContainsFunc(d.Start, func(w Worker) bool { return w.Slot == m.From }) {
			continue
		}
		moved, err := c.move(t, m)
		if err != nil {
			reasons = append(reasons, fmt.Sprintf("Action %s cannot move the worker in %s: %v.", m.ActionID, c.address(m.From), err))
			continue
		}
		d.Stop, d.Start = append(d.Stop, Stop{Slot: m.From, ActionID: m.ActionID}), append(d.Start, moved)
		reasons = append(reasons, fmt.Sprintf("Action %s moves the worker in %s to %s.", m.ActionID, c.address(m.From), c.address(moved.Slot)))
	}
	c.describeMoves(t, d, reasons)
}

func (c *cluster) describeMoves(t *tenant, d *Decision, reasons []string) {
	if len(d.Stop) > 0 {
		d.Outcome, d.Status, d.Prediction = Moved, runningStatus(t.Topology, t.workers), c.problem(t).predict(nil)
		d.Reasons = d.Prediction.reasons()
	}
	d.Reasons = append(reasons, d.Reasons...)
}
