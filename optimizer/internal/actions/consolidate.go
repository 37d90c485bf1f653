package actions

import (
	"fmt"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// Shift is consolidation's proposal for one topology.
type Shift struct {
	scheduler.Rearrangement
	// Relief means that it takes work off an overloaded node, which is more urgent than emptying one.
	Relief  bool
	Reasons []string
}

const onlyAdvice = "It is only advice: with stormvane.consolidate: act, it would be carried out."

// ShiftRefusal says why the shift may not start now, or is empty. After another action, relief waits only for the autoscaler's quiet time.
func (r Round) ShiftRefusal(rec *record.Record, t *scheduler.Topology, s *Shift) string {
	c := &r.Control.Consolidation
	if c.Mode != scheduler.Act && !r.Approved {
		return onlyAdvice
	}
	if used := rec.RestartsInHour(r.Now); used+len(s.From) > c.MostRestarts {
		return fmt.Sprintf("It waits for the disruption budget, of which %d of %d restarts an hour are used.", used, c.MostRestarts)
	}
	var until time.Time
	if last := rec.Change(t.Name); last != nil {
		if until = last.Until; s.Relief && last.Setbacks == 0 && until.Sub(last.Last().Time) > r.Control.Scaling.Quiet {
			until = last.Last().Time.Add(r.Control.Scaling.Quiet)
		}
	}
	// A topology without input is the easiest to move.
	if refusal := r.sharedRefusal(rec, t, until); refusal != idle {
		return refusal
	}
	return ""
}

// StartShift adds an action to the record, unless a guard refuses it or the proposal no longer fits the topology.
func (r Round) StartShift(rec *record.Record, s *Shift) bool {
	t := r.topology(s.Topology)
	if t == nil || !t.Runs(s.From) || r.ShiftRefusal(rec, t, s) != "" {
		return false
	}
	before := r.Picture.Of(t.ID, r.Now).Steady
	a := record.Action{Rearrangement: s.Rearrangement, Name: t.Name, Consolidation: true, RateBefore: before.Rate - before.Failed}
	a.ActionID, rec.Restarts = rec.NewActionID("consolidate"), append(rec.Restarts, record.Restarts{Time: r.Now.UTC(), Workers: len(s.From)})
	r.add(rec, a, s.Reasons)
	return true
}

// HostRefusal says why no host may be emptied now, or is empty. Waking one restarts nothing, and needs only the mode.
func (r Round) HostRefusal(rec *record.Record) string {
	switch c, frozen := &r.Control.Consolidation, r.Control.Freeze.Refusal(r.Now); {
	case c.Mode != scheduler.Act:
		return onlyAdvice
	case !c.CanRelease():
		return "No host is emptied, because there are no commands to release and wake one: see stormvane.node.release.command."
	case rec.Pause("") != nil:
		return "It waits for `stormvane resume`."
	default:
		return frozen
	}
}
