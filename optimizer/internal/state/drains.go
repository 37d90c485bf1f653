package state

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// A drain is [Emptying], and then one of these.
const (
	Blocked Stage = "blocked"
	Empty   Stage = "empty"
)

// Drain closes a host to new workers, and moves those that it has.
type Drain struct {
	Host     string    `json:"host"`
	ActionID string    `json:"action_id"`
	Since    time.Time `json:"since"`
	// Batch workers move at a time, with PauseSecs in between.
	Batch     int `json:"batch"`
	PauseSecs int `json:"pause_secs"`
	// Force moves pinned workers too.
	Force bool `json:"force,omitempty"`
	// Stage is as the last round found it, and was entered at Changed. Cause says why it is blocked.
	Stage   Stage     `json:"stage,omitempty"`
	Changed time.Time `json:"changed,omitzero"`
	Cause   string    `json:"cause,omitempty"`
	// Ordered counts the moves so far, of which Moves have not been seen to happen.
	Ordered int              `json:"ordered,omitempty"`
	Moves   []scheduler.Move `json:"moves,omitempty"`
}

// Drain returns the host's drain, or nil.
func (r *Record) Drain(host string) *Drain {
	i := slices.IndexFunc(r.Drains, func(d Drain) bool { return d.Host == host })
	if i >= 0 {
		return &r.Drains[i]
	}
	return nil
}

// Return is a host that was undrained of late.
type Return struct {
	Host  string    `json:"host"`
	Since time.Time `json:"since"`
	// OffBlacklist is read by the shim. Listed means that Nimbus has listed the host since.
	OffBlacklist bool `json:"pardoned,omitempty"`
	Listed       bool `json:"listed,omitempty"`
}
