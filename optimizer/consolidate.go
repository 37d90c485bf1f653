package optimizer

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/consolidate"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// consolidator is what consolidation keeps between reviews. Only the loop's goroutine touches it.
type consolidator struct {
	next time.Time
	// proposed holds, for each host and topology that the last review wanted to change, since when every review has.
	proposed map[string]time.Time
}

// consolidate reviews the nodes, and hands what it proposes to the action path. Advice is in no hurry.
func (o *Optimizer) consolidate(round *lastRound, picture *telemetry.Picture, rec *record.Record) {
	const adviceIntervals, restPerReview = 6, 1 / reviewShare
	c, began := &round.config.Control, o.options.Now()
	if c.Consolidation.Mode == scheduler.Off || o.leading(picture.Time) == nil {
		o.consolidation.Store(nil)
		o.advised(consolidating, nil)
		return
	} else if picture.Time.Before(o.consolidator.next) {
		return
	}
	ownHost, _ := os.Hostname() // Without it, the settings still name the hosts to keep.
	verdict := consolidate.Review(consolidate.Case{
		Snapshot: round.snapshot, Plan: round.plan, Picture: picture, Outlooks: o.outlooks(), Record: rec, Control: c, Now: picture.Time,
		Cramped: o.cramped(round.snapshot), OwnHost: ownHost,
	})
	view := &api.Consolidation{Mode: c.Consolidation.Mode, Time: picture.Time, Nodes: verdict.Nodes, Reasons: verdict.Reasons}
	guards := actions.Round{Snapshot: round.snapshot, Picture: picture, Control: *c, Now: picture.Time}
	for _, outcome := range o.carryOut(guards, &verdict) {
		if outcome != "" && !slices.Contains(view.Reasons, outcome) {
			view.Reasons = append(view.Reasons, outcome)
		}
	}
	view.Advised = view.Mode == scheduler.Advise && len(verdict.Shifts)+len(verdict.Orders) > 0
	o.consolidation.Store(view)
	rest := restPerReview * o.options.Now().Sub(began)
	if view.Mode != scheduler.Act {
		rest = adviceIntervals * max(rest, c.Interval)
	}
	o.consolidator.next = picture.Time.Add(rest)
}

// carryOut says what becomes of each proposal. All but bringing a host back waits for a while, so that a burst restarts nothing.
func (o *Optimizer) carryOut(guards actions.Round, v *consolidate.Verdict) (outcomes []string) {
	before, emptyingWaits := o.consolidator.proposed, false
	o.consolidator.proposed = map[string]time.Time{}
	confirmed := func(subject string) bool {
		const intervals, longest = 6, time.Minute
		o.consolidator.proposed[subject] = cmp.Or(before[subject], guards.Now)
		return guards.Now.Sub(o.consolidator.proposed[subject]) >= min(intervals*guards.Control.Interval, longest)
	}
	var releases []consolidate.Order
	var proposals []proposal
	advising := guards.Control.Consolidation.Mode == scheduler.Advise
	for _, order := range v.Orders {
		lasting, emptying := confirmed("host "+order.Host), order.Stage == record.Emptying
		outcomes, emptyingWaits = append(outcomes, o.orders.orderHost(guards, order, lasting)), emptyingWaits || emptying
		if advising && lasting && emptying {
			releases = append(releases, order)
		}
	}
	for _, shift := range v.Shifts {
		t, lasting := guards.Snapshot.Find(shift.Topology), confirmed(shift.Topology)
		// Workers leave a host only once that is closed.
		if !emptyingWaits {
			outcomes = append(outcomes, t.Name+": "+o.orders.propose(guards, t, lasting, shiftGuard(shift), shiftStarter(shift)))
		}
		if advising && lasting && shift.Relief {
			proposals = append(proposals, proposeRelief(guards.Snapshot, t, shift, guards.Now))
		}
	}
	if releases != nil {
		proposals = append(proposals, proposeRelease(guards, v, releases))
	}
	o.advised(consolidating, proposals)
	return outcomes
}

func shiftGuard(s *actions.Shift) guard {
	return func(r actions.Round, rec *record.Record, t *scheduler.Topology) string {
		return r.ShiftRefusal(rec, t, s)
	}
}

func shiftStarter(s *actions.Shift) starter {
	return func(r actions.Round, rec *record.Record) bool { return r.StartShift(rec, s) }
}

// cramped names the topologies that the autoscaler would grow, if the cluster were not full.
func (o *Optimizer) cramped(s *scheduler.Snapshot) (names []string) {
	for i := range s.Topologies {
		advice := o.autoscaler.of(s.Topologies[i].ID).advice
		if advice != nil && advice.Mode == scheduler.Act && advice.Wanted.Executors != nil &&
			slices.ContainsFunc(advice.Findings, func(f api.Finding) bool { return f.Cause == api.FullCluster }) {
			names = append(names, s.Topologies[i].Name)
		}
	}
	return names
}

func (o *Optimizer) describeConsolidation() api.Consolidation {
	if view := o.consolidation.Load(); view != nil {
		return *view
	}
	view := api.Consolidation{Nodes: []api.NodeState{}, Reasons: []string{"The nodes have not been reviewed, as this Nimbus has run no recent round."}}
	if round := o.leading(o.options.Now()); round != nil {
		if view.Mode, view.Reasons = round.config.Consolidation.Mode, []string{"The nodes have not been reviewed yet."}; view.Mode == scheduler.Off {
			view.Reasons = []string{"stormvane.consolidate is off."}
		}
	}
	return view
}
