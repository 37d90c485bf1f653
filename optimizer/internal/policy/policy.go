// Package policy is what all policies share: the review that they read, the verdicts that they give,
// and the board on which their advice waits for the admin. A policy acts on nothing.
package policy

import (
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry/trends"
	"github.com/stormvane/stormvane/scheduler"
)

// Policy judges the cluster once in each interval, while this Nimbus leads.
type Policy interface {
	// Name is that of its setting, after "stormvane.". The record names it in each of its actions.
	Name() string
	// Mode is for the topology or, given nil, for the hosts.
	Mode(c *settings.Control, t *scheduler.Topology) scheduler.Mode
	// Review may return a verdict again that it has had no time or cause to renew.
	Review(r *Review) []Verdict
}

// Share of an interval is all that one policy may take. On a large cluster, topologies take turns.
const Share = 0.05

// Review is the cluster with all that bears on it. A policy modifies none of it.
type Review struct {
	action.View
	Record   *state.Record
	Outlooks trends.Outlooks
	// Resumed means that another Nimbus may have led since the last review, so that what was wanted then is void.
	Resumed bool
	// Earlier holds the verdicts of the policies before this one.
	Earlier []Verdict
	// Clock runs on while Now stands still, and Cluster answers what-ifs.
	Clock   func() time.Time
	Cluster func() *scheduler.Review

	byOwner map[string]*Review
}

// NewReview builds the cluster only if it is asked for.
func NewReview(v action.View, rec *state.Record, clock func() time.Time) *Review {
	cluster := sync.OnceValue(func() *scheduler.Review { return scheduler.NewReview(v.Snapshot) })
	return &Review{View: v, Record: rec, Clock: clock, Cluster: cluster, byOwner: map[string]*Review{}}
}

// For is what the topology is judged by. No other owner's figures of a node are in it, so none can move its workers.
func (r *Review) For(t *scheduler.Topology) *Review {
	v := r.View
	v.Measurements = v.Measurements.SeenBy(t.Owner)
	if v.Measurements == r.Measurements {
		return r
	}
	if r.byOwner[t.Owner] == nil {
		v.Snapshot = new(*v.Snapshot)
		v.Snapshot.Supervisors = slices.Clone(v.Snapshot.Supervisors)
		for i := range v.Snapshot.Supervisors {
			s := &v.Snapshot.Supervisors[i]
			s.Measured = v.Measurements.CPU[s.ID]
		}
		own := NewReview(v, r.Record, r.Clock)
		own.Outlooks.Inputs, own.Resumed = r.Outlooks.Inputs, r.Resumed
		r.byOwner[t.Owner] = own
	}
	return r.byOwner[t.Owner]
}

// Timer returns what tells whether a [Share] of the interval has passed since.
func (r *Review) Timer() (timeUp func() bool) {
	end := r.Clock().Add(time.Duration(Share * float64(r.Config.Interval)))
	return func() bool { return !r.Clock().Before(end) }
}

// InTurn lists the topologies for which the policy is not off, the longest unreviewed first.
func (r *Review) InTurn(p Policy, reviewed func(id string) time.Time) (topologies []*scheduler.Topology) {
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		if p.Mode(&r.Config.Control, t) != scheduler.Off {
			topologies = append(topologies, t)
		}
	}
	slices.SortStableFunc(topologies,
		func(a, b *scheduler.Topology) int { return reviewed(a.ID).Compare(reviewed(b.ID)) })
	return topologies
}

// Verdict is what a policy makes of a topology or, without one, of the hosts.
type Verdict struct {
	Topology *scheduler.Topology
	Time     time.Time
	Reasons  []string
	Advice   []Advice
	// Size is set by a policy that sizes, and Nodes by one that classifies those.
	Size  *Size
	Nodes []Node
	// Tuning is set by the policy that tunes.
	Tuning *Tuning
	// The board sets these. Refusals say why its advice is not carried out.
	Policy   string
	Mode     scheduler.Mode
	Refusals []*action.Refusal
}

// Advice is a proposal, of which a policy sets the Topology, Change, Reasons and Confirmed.
// Without a change, Obstacle says why it cannot be carried out.
type Advice struct {
	action.Proposal
	// Summary and Benefit are sentences for the admin, who is not shown advice without them.
	Summary, Benefit, Obstacle string
	// Command, if set, is the one of Storm's own that makes the change.
	Command string
	// Gain is the rise in the sustainable rate, as a fraction. Restarts counts workers, at the most.
	Gain     float64
	Restarts int
}

// Size is what a topology needs.
type Size struct {
	Scaler string
	Demand float64
	// Wanted has no executors where that is the present size.
	Wanted   scheduler.Size
	Findings []scheduler.Finding
}

// Node is a supervisor with the load that is expected of it.
type Node struct {
	Supervisor, Host string
	Workers          int
	// Class is overloaded, normal, surplus or unknown. Basis says what that rests on.
	Class, Basis string
	// Shares has, by resource, the part that will be in use.
	Shares map[string]float64
}
