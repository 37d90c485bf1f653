package optimizer

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/consolidate"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/improve"
)

// The policies that propose, by the names of their settings.
const autoscaling, consolidating = "autoscale", "consolidate"

// guard says why an action may not start on the topology now, or is empty.
type guard func(actions.Round, *record.Record, *scheduler.Topology) string

// proposal is advice with the means to carry it out. Without those, its view has an obstacle.
type proposal struct {
	view       api.Proposal
	topologyID string
	guard      guard
	start      starter
}

// advised takes the place of all that the policy proposed before.
func (o *Optimizer) advised(policy string, proposals []proposal) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.proposals == nil {
		o.proposals = map[string][]proposal{}
	}
	o.proposals[policy] = proposals
}

func newProposal[Change scheduler.Rearrangement | scheduler.Size](policy string, t *scheduler.Topology, change Change, at time.Time) proposal {
	content, _ := json.Marshal(change) // It has only whole numbers and text.
	digest := sha256.Sum256(append(content, t.ID...))
	view := api.Proposal{ID: fmt.Sprintf("%s-%x", policy, digest[:8]), Policy: policy, Topology: t.Name, Time: at, Workers: len(t.Workers)}
	return proposal{view: view, topologyID: t.ID}
}

func proposeMove(policy string, s *scheduler.Snapshot, t *scheduler.Topology, change *scheduler.Rearrangement, at time.Time) proposal {
	p := newProposal(policy, t, *change, at)
	p.view.Restarts = len(change.From)
	p.view.Change = fmt.Sprintf("Place the executors of %s anew, on %s.", some(api.Addresses(s, change.From)), some(api.Hosts(s, change.To)))
	return p
}

// some names the first few.
func some(names []string) string {
	const most = 4
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

func proposeRelocation(s *scheduler.Snapshot, t *scheduler.Topology, r *review) proposal {
	found := r.proposal
	p := proposeMove(improve.Name, s, t, found.Rearrangement, r.time)
	p.view.Gain, p.view.Benefit, p.view.Reasons = found.Gain, fmt.Sprintf("It could sustain %.0f%% more.", 100*found.Gain), found.Reasons
	if added := addedWorkers(found); added > 0 {
		p.view.Benefit = fmt.Sprintf("It would have %d of the %d workers that it asks for.",
			len(t.Workers)+added, t.RequestedWorkers)
	}
	p.guard, p.start = pathOf(found)
	return p
}

func proposeSize(t *scheduler.Topology, v autoscale.Verdict, at time.Time) proposal {
	size := v.Wanted
	if v.Change != nil {
		size = v.Change.To
	}
	p := newProposal(autoscaling, t, size, at)
	p.view.Change, p.view.Restarts, p.view.Reasons = fmt.Sprintf("Resize it: %s.", size.Changes(t.Size())), len(t.Workers), slices.Clip(v.Reasons)
	switch p.view.Benefit = fmt.Sprintf("It would be sized for %.0f tuples a second.", v.Demand); {
	case size.Total() < t.Size().Total():
		p.view.Benefit += fmt.Sprintf(" That frees %d executors.", t.Size().Total()-size.Total())
	case v.Change != nil && v.Change.Saturated && v.Sustains > v.Change.Before.Rate && v.Change.Before.Rate > 0:
		p.view.Gain = v.Sustains/v.Change.Before.Rate - 1
		p.view.Benefit = fmt.Sprintf("It could sustain %.0f tuples a second, and now does %.0f.", v.Sustains, v.Change.Before.Rate)
	}
	if v.Change == nil {
		p.view.Obstacle = "A rebalance cannot do it: its reasons say what would."
		return p
	}
	p.guard, p.start = actions.Round.ScalingRefusal, func(r actions.Round, rec *record.Record) bool { return r.StartResize(rec, *v.Change) }
	return p
}

func proposeRelief(s *scheduler.Snapshot, t *scheduler.Topology, shift *actions.Shift, at time.Time) proposal {
	p := proposeMove(consolidating, s, t, &shift.Rearrangement, at)
	p.view.Benefit, p.view.Reasons = "It takes work off a node that is, or soon will be, overloaded.", shift.Reasons
	p.guard, p.start = shiftGuard(shift), shiftStarter(shift)
	return p
}

// proposeRelease cannot be approved, because only the mode act would wake the hosts again.
func proposeRelease(guards actions.Round, v *consolidate.Verdict, orders []consolidate.Order) proposal {
	var hosts, reasons []string
	var watts float64
	for _, order := range orders {
		hosts, reasons = append(hosts, order.Host), append(reasons, order.Host+": "+order.Reason)
		watts += guards.Control.Power.Of(order.Host).IdleWatts
	}
	view := api.Proposal{
		ID: "release", Policy: consolidating, Time: guards.Now, Change: fmt.Sprintf("Empty and release %s.", some(hosts)),
		Benefit: fmt.Sprintf("It would save %.0f W, by the power curves.", watts), Reasons: reasons,
		Obstacle: "Hosts are released only under stormvane.consolidate: act, which also wakes them again.",
	}
	for _, shift := range v.Shifts {
		if !shift.Relief {
			view.Restarts += len(shift.From)
		}
	}
	return proposal{view: view}
}
