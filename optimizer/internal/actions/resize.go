package actions

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// Progress is a step that the calls to Nimbus have shown to be due.
type Progress struct {
	From, To record.Stage
	Reason   string
	// Reactivate is for a withdrawal. Obstacle means that no later copy would do better.
	Reactivate, Obstacle bool
}

// Resizing is a proposal of the autoscaler.
type Resizing struct {
	Topology string
	record.Resize
	// ByCopy means that a rebalance cannot do it.
	ByCopy bool
	// Before is what the topology does at its present size, and Saturated that it can do no more.
	Before    scheduler.Trial
	Saturated bool
	Reasons   []string
}

// StartResize adds an action to the record, unless a guard refuses it or the proposal no longer fits the topology.
func (r Round) StartResize(rec *record.Record, p Resizing) bool {
	t := r.topology(p.Topology)
	if t == nil || !t.Size().Equal(p.From) || r.ScalingRefusal(rec, t) != "" {
		return false
	}
	const mostTrials = 3
	switch climb := &rec.EnsureScaling(t.Name).Climb; {
	case p.To.Growth(p.From) == 0:
		*climb = record.Climb{}
	case p.Saturated:
		kept := climb.Trials[max(0, len(climb.Trials)+1-mostTrials):]
		if climb.Trials = append(slices.Clip(kept), p.Before); climb.Best.Rate == 0 {
			climb.Best = scheduler.Trial{Size: p.Before.Size, Rate: p.Before.Rate}
		}
	}
	r.AddResize(rec, t, p)
	return true
}

// AddResize asks no guard. The topology must have no open action.
func (r Round) AddResize(rec *record.Record, t *scheduler.Topology, p Resizing) {
	a := record.Action{Name: t.Name, Resize: &p.Resize, RateBefore: p.Before.Rate, BusyBefore: p.Saturated}
	kind := "scale"
	if p.ByCopy {
		kind = "replace"
	}
	if a.Topology, a.ActionID = t.ID, rec.NewActionID(kind); p.ByCopy {
		a.Resize.Copy.Name = r.unusedName(t, rec.Actions)
		rec.Origins = append(rec.Origins, record.Origin{Name: a.Resize.Copy.Name, Of: t.FirstName(), Replaces: t.ID})
	}
	r.add(rec, a, p.Reasons)
}

// unusedName matters because a withdrawal kills whatever has the copy's name, and the count of actions starts anew if the record is deleted.
func (r Round) unusedName(original *scheduler.Topology, number int) string {
	for ; ; number++ {
		name := original.CopyName(number)
		if !slices.ContainsFunc(r.Snapshot.Topologies, func(t scheduler.Topology) bool { return t.Name == name }) {
			return name
		}
	}
}

// advanceResize serves a rebalance both ways, and a copy once that has taken over.
func (r Round) advanceResize(a *record.Action, t *scheduler.Topology, rec *record.Record) {
	stage, size := a.Last().Stage, t.Size()
	arrived := size.Equal(a.Resize.To)
	progress, reported := r.Progress[a.ActionID]
	switch {
	case !arrived && (stage == record.Checking || !size.Equal(a.Resize.From)):
		r.hold(rec, t)
		r.end(a, record.Abandoned, false, fmt.Sprintf("Nimbus shows another size than the one ordered (%s). Somebody's rebalance is never undone.",
			size.Changes(a.Resize.To)))
	case stage == record.Checking && t.Rebalancing:
		r.end(a, record.Abandoned, false, "The topology was rebalanced, and that is never undone.")
	case stage == record.Checking:
		r.checkResize(a, t, rec)
	case t.Rebalancing:
		t.OwnResize = arrived
	case arrived && rec.SpoutStop(t.ID) != nil:
		// The time to settle counts from when the spouts go on.
	case arrived && stage == record.Ordered:
		r.step(a, record.Checking, fmt.Sprintf("Nimbus shows the new size: %s. It is judged once its workers have settled.", size.Changes(a.Resize.From)))
	case arrived:
		r.end(a, record.Reverted, true, fmt.Sprintf("Nimbus shows the earlier size again: %s.", size.Changes(a.Resize.From)))
	case reported && progress.From == stage:
		r.end(a, record.Abandoned, true, progress.Reason)
	case stage == record.Ordered && r.objection(a, t, rec) != "":
		r.end(a, record.Abandoned, false, r.objection(a, t, rec))
	case !r.mayGoOn(a, t):
		r.end(a, record.Abandoned, false, "The topology's mode is no longer act.")
	case queuesUnseen(rec, a) != "":
		r.end(a, record.Abandoned, true, queuesUnseen(rec, a))
	case !rec.Paused(a.Name):
		r.MayStopWorkers(rec, t)
	}
}

// objection says why an action that has not yet touched the running topology should not go on, or is empty.
func (r Round) objection(a *record.Action, t *scheduler.Topology, rec *record.Record) string {
	switch {
	case !r.mayGoOn(a, t) && !a.Resize.ByAdmin:
		return "The topology's mode is no longer act."
	case rec.Paused(a.Name):
		return "It was paused before it began."
	case a.Last().Stage == record.Ordered && rec.SpoutStop(t.ID) == nil && r.Now.Sub(a.Last().Time) > stale:
		return "Too much time passed before it began."
	default:
		return ""
	}
}

// quietUntil counts from when the change was read back. An attempt that failed is followed by ever longer waits.
func (r Round) quietUntil(a *record.Action, stage record.Stage, setback bool) time.Time {
	quiet := r.Control.Scaling.Quiet
	switch {
	case setback && stage == record.Abandoned:
		return r.Now.Add(lengthened(max(quiet, time.Minute), a.Setbacks))
	case a.Last().Stage == record.Checking:
		return r.Now.Add(max(0, quiet-r.Now.Sub(a.Last().Time)))
	default:
		return r.Now.Add(quiet)
	}
}
