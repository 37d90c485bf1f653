package actions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

const idle = "It processes nothing."

// Unready says why no policy should look at the topology now, or is empty.
func (r Round) Unready(rec *record.Record, t *scheduler.Topology) string {
	return cmp.Or(r.untouchable(rec, t), r.unmeasured(t))
}

func (r Round) untouchable(rec *record.Record, t *scheduler.Topology) string {
	measured, last := r.Picture.Of(t.ID, r.Now), rec.Change(t.Name)
	switch {
	case t.Settings.Pinned:
		return "It is pinned."
	case r.Snapshot.Rival(t) != nil:
		return Rivalry(r.Snapshot, t)
	case last != nil && last.Open():
		return fmt.Sprintf("Action %s is open, at the stage %s.", last.ActionID, last.Last().Stage)
	case rec.SpoutStop(t.ID) != nil:
		return "Its spouts are stopped while workers move."
	case !t.Complete():
		return "Not every executor has a worker."
	case len(measured.CrashLoops) > 0:
		return fmt.Sprintf("Its workers keep crashing on %s, so its measurements say nothing of its placement.", strings.Join(measured.CrashLoops, ", "))
	default:
		return ""
	}
}

// Rivalry says that another topology goes by the same first name, or is empty.
func Rivalry(s *scheduler.Snapshot, t *scheduler.Topology) string {
	rival := s.Rival(t)
	if rival == nil {
		return ""
	}
	first, second := min(t.Name, rival.Name), max(t.Name, rival.Name)
	return fmt.Sprintf("Both %s and %s run, and may each read the whole input: the name %s was submitted again after a copy had taken over. "+
		"No action starts on either until one is killed.", first, second, t.FirstName())
}

func (r Round) unmeasured(t *scheduler.Topology) string {
	measured := r.Picture.Of(t.ID, r.Now)
	switch {
	case measured.Observation == nil:
		return "Its load is unknown, as no worker has recent figures."
	case measured.Observation.Completeness < 1:
		return fmt.Sprintf("Only %.0f%% of its executors have recent figures.", 100*measured.Observation.Completeness)
	case measured.Steady == nil:
		return "Its workers have not run, and been measured, for long enough to be judged."
	case measured.Steady.Rate == 0:
		return idle
	default:
		return ""
	}
}

// Refusal says why no relocation may start on the topology now, or is empty.
func (r Round) Refusal(rec *record.Record, t *scheduler.Topology) string {
	return cmp.Or(r.relocationDelay(rec, t), r.Unready(rec, t))
}

func (r Round) relocationDelay(rec *record.Record, t *scheduler.Topology) string {
	if t.Settings.Relocate != scheduler.Act && !r.Approved {
		return "It is only advice: with stormvane.relocate: act, it would be carried out."
	}
	var until time.Time
	if last := rec.Change(t.Name); last != nil {
		until = last.Until
	}
	return r.delay(rec, t, until)
}

// ScalingRefusal is likewise for the autoscaler. A relocation's cooldown holds that back only for the quiet time.
func (r Round) ScalingRefusal(rec *record.Record, t *scheduler.Topology) string {
	if t.Settings.Scaling.Mode != scheduler.Act && !r.Approved {
		return fmt.Sprintf("It is only advice: with stormvane.autoscale: act, or `stormvane scale %s --apply`, it would be carried out.", t.Name)
	}
	if s := rec.Scaling(t.Name); s != nil && !s.Held.IsZero() {
		return fmt.Sprintf("Somebody else set its size at %s, and that is never undone. `stormvane scale %s --apply` hands it back.",
			s.Held.Format(time.RFC3339), t.Name)
	}
	var until time.Time
	if last := rec.Change(t.Name); last != nil {
		if until = last.Until; last.Resize == nil && until.Sub(last.Last().Time) > r.Control.Scaling.Quiet {
			until = last.Last().Time.Add(r.Control.Scaling.Quiet)
		}
	}
	return r.sharedRefusal(rec, t, until)
}

func (r Round) sharedRefusal(rec *record.Record, t *scheduler.Topology, until time.Time) string {
	return cmp.Or(r.delay(rec, t, until), r.Unready(rec, t))
}

// delay says what any action on the topology would have to wait for, or is empty.
func (r Round) delay(rec *record.Record, t *scheduler.Topology, until time.Time) string {
	var open []string
	for i := range rec.Changes {
		if rec.Changes[i].Open() {
			open = append(open, rec.Changes[i].ActionID)
		}
	}
	if last := rec.Change(t.Name); r.Approved && last != nil && last.Setbacks == 0 {
		until = time.Time{}
	}
	// One that cannot be read covers all times.
	own, _ := settings.ParseFreeze(t.Settings.Scaling.Freeze)
	switch frozen := slices.Concat(r.Control.Freeze, own).Refusal(r.Now); {
	case r.blindness(t) != "":
		return r.blindness(t)
	case rec.Paused(t.Name):
		return "It waits for `stormvane resume`."
	case frozen != "":
		return frozen
	case r.Now.Before(until):
		return fmt.Sprintf("It waits until %s, when the cooldown after action %s ends.", until.Format(time.RFC3339), rec.Change(t.Name).ActionID)
	case len(open) >= r.Control.MaxOpen:
		// With several at once, one's outcome is hard to tell from another's.
		return fmt.Sprintf("It waits for action %s to end.", open[0])
	case slices.ContainsFunc(rec.Drains, func(d record.Drain) bool { return len(d.Moves) > 0 }) || r.Now.Sub(rec.LastMoved) < r.Control.Settle:
		return "It waits for a drain's workers to settle."
	default:
		return ""
	}
}

// Start adds an action to the record, unless a guard refuses it or the proposal no longer fits the topology.
func (r Round) Start(rec *record.Record, policy string, p scheduler.Proposal) bool {
	t := r.topology(p.Rearrangement.Topology)
	if t == nil || !t.Runs(p.Rearrangement.From) || r.Refusal(rec, t) != "" {
		return false
	}
	before := r.Picture.Of(t.ID, r.Now).Steady
	a := record.Action{
		Rearrangement: *p.Rearrangement, Name: t.Name, Gain: p.Gain, RateBefore: before.Rate - before.Failed, BusyBefore: before.Busy,
	}
	a.ActionID = rec.NewActionID(policy)
	r.add(rec, a, p.Reasons)
	return true
}

func (r Round) add(rec *record.Record, a record.Action, reasons []string) {
	if a.Approved = r.Approved; a.Approved {
		reasons = append([]string{"The admin approved this advice."}, reasons...)
	}
	r.step(&a, record.Ordered, reasons...)
	if last := rec.Change(a.Name); last != nil {
		a.Setbacks = last.Setbacks
		if last.Topology == a.Topology {
			a.RegainsUndone = last.RegainsUndone
		}
		*last = a
	} else {
		rec.Changes = append(rec.Changes, a)
	}
}

// RefusalsIn picks out of a plan why the round did not carry out the snapshot's rearrangements.
func RefusalsIn(s *scheduler.Snapshot, plan *scheduler.Plan) (refusals map[string]string) {
	refusals = map[string]string{}
	for _, r := range s.Rearrangements {
		if i := slices.IndexFunc(plan.Decisions, func(d scheduler.Decision) bool { return d.Topology == r.Topology }); i >= 0 {
			refusals[r.ActionID] = plan.Decisions[i].Refusal
		}
	}
	return refusals
}

// mayGoOn says whether the policy that ordered an action is still allowed to act.
func (r Round) mayGoOn(a *record.Action, t *scheduler.Topology) bool {
	mode := t.Settings.Relocate
	if a.Consolidation {
		mode = r.Control.Consolidation.Mode
	} else if a.Resize != nil {
		mode = t.Settings.Scaling.Mode
	}
	return a.Approved || mode == scheduler.Act
}
