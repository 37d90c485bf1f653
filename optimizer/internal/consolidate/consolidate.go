// Package consolidate classifies nodes by the load that is forecast for them. It proposes moves off the overloaded ones, hosts to
// empty and release, and hosts to wake. It acts on nothing.
package consolidate

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/trends"
	"github.com/stormvane/stormvane/scheduler"
)

// Case is the cluster with all that bears on it.
type Case struct {
	Snapshot *scheduler.Snapshot
	Plan     *scheduler.Plan
	Picture  *telemetry.Picture
	Outlooks trends.Outlooks
	Record   *record.Record
	Control  *settings.Control
	Now      time.Time
	// Cramped names the topologies that the autoscaler would grow if there were room.
	Cramped []string
	// OwnHost is the one that this runs on.
	OwnHost string
}

// Order takes a host to a stage: emptying, waking, or back into use.
type Order struct {
	Host   string
	Stage  record.Stage
	Reason string
}

// Verdict is what a review comes to. Shifts has the most urgent first.
type Verdict struct {
	Nodes   []api.NodeState
	Shifts  []*actions.Shift
	Orders  []Order
	Reasons []string
}

// review is one in progress. Its nodes and cluster change with each move that it plans.
type review struct {
	Case
	Verdict
	settings *settings.Consolidation
	cluster  *scheduler.Review
	nodes    []*node
	moves    []move
	// stranded is the cores of the workers that should leave an overloaded node, and have nowhere to go.
	stranded []float64
	// unsettled says why no capacity is given up now, or is empty.
	unsettled string
}

// Review depends on the case alone.
func Review(c Case) Verdict {
	r := &review{Case: c, settings: &c.Control.Consolidation, cluster: scheduler.NewReview(c.Snapshot)}
	r.survey()
	for _, n := range r.nodes {
		r.Nodes = append(r.Nodes, r.describe(n))
	}
	r.relieve()
	r.wake()
	r.goOnEmptying()
	r.startEmptying()
	r.gatherShifts()
	return r.Verdict
}

// say keeps a large cluster's reasons to what anybody would read.
func (r *review) say(format string, args ...any) {
	const most = 30
	if reason := fmt.Sprintf(format, args...); len(r.Reasons) < most && !slices.Contains(r.Reasons, reason) {
		r.Reasons = append(r.Reasons, reason)
	}
}

func (r *review) order(host string, stage record.Stage, reason string) {
	r.Orders = append(r.Orders, Order{Host: host, Stage: stage, Reason: reason})
	r.say("%s is to be %s. %s", host, map[record.Stage]string{record.Emptying: "released", record.Waking: "woken", record.InUse: "kept"}[stage], reason)
}

func (r *review) gatherShifts() {
	for _, m := range r.moves {
		i := slices.IndexFunc(r.Shifts, func(s *actions.Shift) bool { return s.Topology == m.topology.ID })
		if i < 0 {
			i, r.Shifts = len(r.Shifts), append(r.Shifts, &actions.Shift{Rearrangement: scheduler.Rearrangement{Topology: m.topology.ID}})
		}
		s := r.Shifts[i]
		s.From, s.To, s.Relief = append(s.From, m.Worker), append(s.To, m.arrival()), s.Relief || m.relief
		if !slices.Contains(s.Reasons, m.reason) {
			s.Reasons = append(s.Reasons, m.reason)
		}
	}
}
