package actions

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// roomPatience is a few rounds, in which the slots of a topology that was just killed come free.
const roomPatience = 30 * time.Second

// CopyCrashed is the reason for a withdrawal, whether a round or a call to Nimbus shows the crash.
const CopyCrashed = "A worker of the copy crashed: see its log under workers-artifacts."

// Copy returns the topology that is to take over in a replacement, or nil.
func Copy(s *scheduler.Snapshot, a *record.Action) *scheduler.Topology {
	if i := slices.IndexFunc(s.Topologies, func(t scheduler.Topology) bool { return t.Name == a.Resize.Copy.Name && t.ID != a.Topology }); i >= 0 {
		return &s.Topologies[i]
	}
	return nil
}

// advanceReplacement takes the steps that the snapshot shows to be due, and then those that the calls to Nimbus do. The original may be nil.
func (r Round) advanceReplacement(a *record.Action, original *scheduler.Topology, rec *record.Record) {
	stage, twin := a.Last().Stage, Copy(r.Snapshot, a)
	progress, reported := r.Progress[a.ActionID]
	reported = reported && progress.From == stage
	untouched := stage == record.Ordered || stage == record.Starting
	switch {
	case stage == record.Withdrawing:
		if reported && twin == nil {
			r.end(a, record.Abandoned, true, progress.Reason)
		} else if twin != nil && Proved(a) {
			r.MayStopWorkers(rec, twin)
		}
	case stage == record.Retiring && original == nil && twin != nil:
		r.takeOver(a, twin, rec)
	case original == nil:
		r.withdraw(a, false, "The topology was killed.")
	case reported && progress.To == record.Withdrawing:
		if s := rec.Scaling(a.Name); s != nil && progress.Obstacle {
			s.Obstacle = progress.Reason
		}
		r.withdraw(a, progress.Reactivate, progress.Reason)
	case twin == nil && stage != record.Ordered:
		r.withdraw(a, !untouched, "The copy was killed.")
	case untouched && !original.Size().Equal(a.Resize.From):
		r.hold(rec, original)
		r.withdraw(a, false, "The topology was rebalanced, and that is never undone.")
	case untouched && r.objection(a, original, rec) != "":
		r.withdraw(a, false, r.objection(a, original, rec))
	case twin == nil:
	case stage == record.Ordered:
		r.step(a, record.Starting, fmt.Sprintf("Nimbus shows the copy %s. It stays inactive until its workers are up.", twin.Name))
	case stage != record.Retiring && r.fault(a, original, twin) != "":
		r.withdraw(a, !untouched, r.fault(a, original, twin))
	case reported:
		r.step(a, progress.To, progress.Reason)
	case stage == record.Retiring:
		r.MayStopWorkers(rec, original)
	}
}

// fault says what is wrong with the copy, or is empty.
func (r Round) fault(a *record.Action, original, twin *scheduler.Topology) string {
	switch size := twin.Size(); {
	case twin.Owner != original.Owner:
		return fmt.Sprintf("The copy belongs to %s, and not to %s.", twin.Owner, original.Owner)
	case !sameParallelism(size, a.Resize.To):
		return fmt.Sprintf("The copy has another size than the one ordered (%s).", size.Changes(a.Resize.To))
	case len(r.Picture.Of(twin.ID, r.Now).Restarts) > 0:
		return CopyCrashed
	case a.Last().Stage == record.Starting && !twin.Complete() && r.Now.Sub(a.Last().Time) > roomPatience:
		return "The copy has no room beside the original."
	default:
		return ""
	}
}

func (r Round) withdraw(a *record.Action, reactivate bool, reason string) {
	a.Resize.Copy.Reactivate = reactivate && !a.Resize.Copy.Overlap
	r.step(a, record.Withdrawing, reason)
}

// takeOver makes the action one on the copy. Its size is then judged like that of a rebalance.
func (r Round) takeOver(a *record.Action, twin *scheduler.Topology, rec *record.Record) {
	reason := fmt.Sprintf("%s is gone, and %s has taken over: %s.", a.Name, twin.Name, twin.Size().Changes(a.Resize.From))
	a.Topology, a.Name, a.Resize.Copy, a.Resize.To = twin.ID, twin.Name, record.Copy{}, twin.Size()
	if s := rec.Scaling(a.Name); s != nil {
		s.Topology, s.Size = twin.ID, twin.Size()
	}
	if !a.Resize.ByAdmin {
		r.step(a, record.Checking, reason)
		return
	}
	if !a.Resize.To.Equal(a.Resize.From) {
		r.hold(rec, twin)
	}
	r.end(a, record.Kept, false, reason)
}
