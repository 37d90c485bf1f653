package scheduler

import "slices"

// Plan is the result of a round: one decision for each topology, in the snapshot's order.
// It applies as a whole or not at all.
type Plan struct {
	Decisions []Decision `json:"decisions"`
}

// Outcome is what a round did for a topology.
type Outcome string

// The outcomes of a round. Repacked is a repair that had to restart surviving workers.
const (
	Unchanged  Outcome = "unchanged"
	Placed     Outcome = "placed"
	Repaired   Outcome = "repaired"
	Repacked   Outcome = "repacked"
	Rebalanced Outcome = "rebalanced"
	Waiting    Outcome = "waiting"
	Moved      Outcome = "moved"
	Evicted    Outcome = "evicted"
)

// Decision is a change to one topology's workers, or the reason for making none.
// A worker that it does not mention stays as it is.
type Decision struct {
	Topology string  `json:"topology"`
	Outcome  Outcome `json:"outcome"`
	// Strategy names the strategy that chose the workers in Start.
	Strategy string   `json:"strategy,omitempty"`
	Stop     []Stop   `json:"stop,omitempty"`
	Start    []Worker `json:"start,omitempty"`
	// Waiting counts the executors that are knowingly left without a worker.
	Waiting int `json:"waiting,omitempty"`
	// Status is one line for Storm's UI.
	Status  string   `json:"status"`
	Reasons []string `json:"reasons,omitempty"`
	// Refusal, which is among the Reasons, says why the rearrangement that was ordered cannot be carried out.
	Refusal string `json:"refusal,omitempty"`
	// Prediction is what the performance model expects once every executor has a worker.
	Prediction *Prediction `json:"prediction,omitempty"`
	// Evaluations is how much of its budget the search used. CutShort means that the deadline ended it.
	Evaluations int  `json:"evaluations,omitempty"`
	CutShort    bool `json:"cut_short,omitempty"`
}

// Stop ends a live worker. ActionID names the action that is its cause; without one the plan is refused.
type Stop struct {
	Slot
	ActionID string `json:"action_id"`
}

// After is the snapshot that Nimbus would send in the round after it applied the plan.
func (s *Snapshot) After(plan *Plan) *Snapshot {
	next := *s
	next.Topologies = slices.Clone(s.Topologies)
	for i, d := range plan.Decisions {
		t := &next.Topologies[i]
		stopped := func(w Worker) bool {
			return slices.ContainsFunc(d.Stop, func(stop Stop) bool { return stop.Slot == w.Slot })
		}
		t.Workers = append(slices.DeleteFunc(slices.Clone(t.Workers), stopped), d.Start...)
		t.Rebalancing = false
		if d.Waiting == 0 {
			t.Previous = nil
		}
	}
	return &next
}

// Replayable returns a copy of the snapshot that gives this plan again however fast the machine is,
// because it records where the deadline cut a search short.
func (s *Snapshot) Replayable(plan *Plan) *Snapshot {
	replay := *s
	replay.Topologies = slices.Clone(s.Topologies)
	for i, d := range plan.Decisions {
		if d.CutShort {
			replay.Topologies[i].CutAfter = &d.Evaluations
		}
	}
	return &replay
}
