package actions

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// Unready says why no policy should look at the topology now, or is empty.
func (r Round) Unready(rec *record.Record, t *scheduler.Topology) string {
	measured, last := r.Picture.Of(t.ID, r.Now), rec.Change(t.Name)
	switch {
	case t.Settings.Pinned:
		return "It is pinned."
	case last != nil && last.Open():
		return fmt.Sprintf("Action %s is open, at the stage %s.", last.ActionID, last.Last().Stage)
	case !t.Complete():
		return "Not every executor has a worker."
	case len(measured.CrashLoops) > 0:
		return fmt.Sprintf("Its workers keep crashing on %s, so its measurements say nothing of its placement.", strings.Join(measured.CrashLoops, ", "))
	case measured.Observation == nil:
		return "Its load is unknown, as no worker has recent figures."
	case measured.Observation.Completeness < 1:
		return fmt.Sprintf("Only %.0f%% of its executors have recent figures.", 100*measured.Observation.Completeness)
	case measured.Steady == nil:
		return "Its workers have not run, and been measured, for long enough to be judged."
	case measured.Steady.Rate == 0:
		return "It processes nothing."
	default:
		return ""
	}
}

// Refusal says why no action may start on the topology now, or is empty.
func (r Round) Refusal(rec *record.Record, t *scheduler.Topology) string {
	last, open := rec.Change(t.Name), slices.IndexFunc(rec.Changes, func(a record.Action) bool { return a.Open() })
	switch {
	case t.Settings.Relocate != scheduler.Act:
		return "It is only advice: with stormvane.relocate: act, it would be carried out."
	case rec.Paused(t.Name):
		return "It waits for `stormvane resume`."
	case last != nil && r.Now.Before(last.Until):
		return fmt.Sprintf("It waits until %s, when the cooldown after action %s ends.", last.Until.Format(time.RFC3339), last.ActionID)
	case open >= 0:
		// With two at once, neither's outcome could be told from the other's.
		return fmt.Sprintf("It waits for action %s to end.", rec.Changes[open].ActionID)
	case slices.ContainsFunc(rec.Drains, func(d record.Drain) bool { return len(d.Moves) > 0 }) || r.Now.Sub(rec.LastMoved) < r.Control.Settle:
		return "It waits for a drain's workers to settle."
	default:
		return r.Unready(rec, t)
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
		Rearrangement: *p.Rearrangement, Name: t.Name, Gain: p.Gain, RateBefore: before.Rate - before.Failed, PressedBefore: before.Pressed,
	}
	a.ActionID = rec.NewActionID(policy)
	r.step(&a, record.Ordered, p.Reasons...)
	if last := rec.Change(t.Name); last != nil {
		a.Setbacks = last.Setbacks
		*last = a
	} else {
		rec.Changes = append(rec.Changes, a)
	}
	return true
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
