package state

import (
	"slices"
	"time"
)

// The stages of a stop of the spouts, in the order Asked, Stopping, Emptying, Emptied and Activating.
const (
	Asked      Stage = "asked"
	Stopping   Stage = "stopping"
	Emptied    Stage = "emptied"
	Activating Stage = "activating"
)

// SpoutStop keeps a topology inactive while workers stop whose queued tuples nothing would replay.
type SpoutStop struct {
	ActionID string `json:"action_id"`
	// Topology is the id.
	Topology string    `json:"topology"`
	Name     string    `json:"name"`
	Stage    Stage     `json:"stage"`
	Since    time.Time `json:"since"`
	Reason   string    `json:"reason"`
	// Reactivate means that it was active before, and Seen that its queues were seen to be empty.
	Reactivate bool `json:"reactivate,omitempty"`
	Seen       bool `json:"seen,omitempty"`
	// Done is since when nothing has waited to stop a worker.
	Done time.Time `json:"done,omitzero"`
	// Needed is set anew in each round, by whatever waits.
	Needed bool `json:"-"`
}

// SpoutStop returns that of the topology with the id, or nil.
func (r *Record) SpoutStop(topology string) *SpoutStop {
	i := slices.IndexFunc(r.SpoutStops, func(s SpoutStop) bool { return s.Topology == topology })
	if i < 0 {
		return nil
	}
	return &r.SpoutStops[i]
}
