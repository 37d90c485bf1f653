package action

import (
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// Proposal is a change that somebody wants.
type Proposal struct {
	Origin Origin
	// Policy names the one that found the change, or that goes on from it.
	Policy string
	// Topology is an id. It is empty for a change to hosts or to the whole cluster.
	Topology string
	Change   Change
	Reasons  []string
	// Time is when it was worked out. Confirmed means that a policy has wanted it for long enough.
	Time      time.Time
	Confirmed bool
}

// Origin decides which guards apply.
type Origin int

const (
	// ByPolicy meets them all.
	ByPolicy Origin = iota
	// ByApproval needs no mode, and waits for no cooldown but that after a setback.
	ByApproval
	// ByCommand meets only those that keep it from doing harm.
	ByCommand
)

// Change is one of this package's kinds.
type Change interface {
	// refusal runs the guards, once. Nothing else is proposed meanwhile.
	refusal(r request) *Refusal
	// apply writes the change into r.rec, again for each write until ZooKeeper has it.
	apply(r request)
}

// request is a proposal with what it is judged by.
type request struct {
	View
	Proposal
	// rec has all earlier orders. t is nil without a topology, and mode is the policy's for it.
	rec  *state.Record
	t    *scheduler.Topology
	mode scheduler.Mode
}
