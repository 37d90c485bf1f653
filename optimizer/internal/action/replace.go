package action

// A replacement is a [Resize] by a copy. Its stages are ordered, starting, switching, proving and retiring, for each copy.
// From each of them, withdrawing takes the copy away again.

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// roomTimeout is a few rounds, in which the slots of a topology that was just killed come free.
	roomTimeout = 30 * time.Second

	copyCrashed = "A worker of the copy crashed: see its log under workers-artifacts."
	copyKilled  = "The copy was killed."
)

// copyIn returns the topology that is to take over, or nil.
func (v View) copyIn(a *state.Action) *scheduler.Topology {
	t := v.Snapshot.Find(a.Resize.Copy.Name)
	if t == nil || t.Name != a.Resize.Copy.Name || t.Replaces != a.Topology {
		return nil
	}
	return t
}

// untouched means that the original still runs as it did.
func untouched(stage state.Stage) bool { return stage == state.Ordered || stage == state.Starting }

// wasActive says whether the copy may hold tuples.
func wasActive(a *state.Action) bool {
	for _, s := range slices.Backward(a.Steps) {
		if s.Stage == state.Proving || s.Stage == state.Ordered {
			return s.Stage == state.Proving
		}
	}
	return false
}

// advanceReplacement takes the steps that the snapshot shows to be due, and then those that the calls do.
// The original may be nil.
func (r round) advanceReplacement(a *state.Action, original *scheduler.Topology) {
	stage, copied, plan := a.Last().Stage, r.copyIn(a), &a.Resize.Copy
	reported := r.reported(a.ActionID, stage)
	from, _ := a.Resize.Step()
	withdraw := func(reactivate bool, reason string) {
		plan.Reactivate = reactivate && !plan.Overlap
		r.step(a, state.Withdrawing, reason)
	}
	if plan.Switcher != r.path.process {
		plan.Switcher = ""
	}
	switch {
	case stage == state.Withdrawing && copied == nil && reported != nil:
		r.endWithoutCopy(a, reported.reason)
	case stage == state.Withdrawing:
		if copied != nil && wasActive(a) {
			r.mayStopWorkers(copied)
		}
	case stage == state.Retiring && original == nil && copied != nil:
		r.takeOver(a, copied)
	case original == nil:
		withdraw(false, "The topology was killed.")
	case reported != nil && reported.to == state.Withdrawing:
		if reported.obstacle && r.rec.Scaling(a.Name) != nil {
			r.rec.Scaling(a.Name).Obstacle = reported.reason
		}
		withdraw(reported.reactivate, reported.reason)
	case copied == nil && stage != state.Ordered:
		withdraw(!untouched(stage), copyKilled)
	case untouched(stage) && !original.Size().Equal(from):
		r.hold(original)
		withdraw(false, rebalancedMeanwhile)
	case untouched(stage) && r.objection(a, original) != "":
		withdraw(false, r.objection(a, original))
	case untouched(stage) && r.Duplicate(original) != nil:
		withdraw(false, r.Duplicate(original).Text)
	case copied == nil:
	case stage == state.Ordered:
		r.step(a, state.Starting,
			fmt.Sprintf("Nimbus shows the copy %s. It stays inactive until its workers are up.", copied.Name))
	case stage == state.Retiring:
		r.mayStopWorkers(original)
	case r.faultOf(a, original, copied) != "":
		withdraw(!untouched(stage), r.faultOf(a, original, copied))
	case reported != nil:
		if reported.to == state.Switching {
			plan.Switcher = r.path.process
		}
		r.step(a, reported.to, reported.reason)
	}
}

// faultOf says what is wrong with the copy, or is empty.
func (r round) faultOf(a *state.Action, original, copied *scheduler.Topology) string {
	_, to := a.Resize.Step()
	cramped := copied.LackingWorkers(r.Snapshot.Settings) > 0 && len(copied.Workers) < len(original.Workers)
	switch {
	case copied.Owner != original.Owner:
		return fmt.Sprintf("The copy belongs to %s, and not to %s.", copied.Owner, original.Owner)
	case !sameParallelism(copied.Size(), to):
		return fmt.Sprintf("The copy has another size than the one ordered (%s).", copied.Size().Changes(to))
	case len(r.Measured(copied).Restarts) > 0:
		return copyCrashed
	case a.Last().Stage == state.Starting && (cramped || !copied.Complete() && r.Now.Sub(a.Last().Time) > roomTimeout):
		return "The copy has no room beside the original."
	default:
		return ""
	}
}

// takeOver makes the action one on the copy. The last one's size is then judged like that of a rebalance.
func (r round) takeOver(a *state.Action, copied *scheduler.Topology) {
	size := copied.Size()
	reason := fmt.Sprintf("%s is gone, and %s has taken over: %s.", a.Name, copied.Name, size.Changes(a.Resize.From))
	for i := range r.rec.SlowHosts {
		if r.rec.SlowHosts[i].Topology == a.Topology {
			r.rec.SlowHosts[i].Topology = copied.ID
		}
	}
	a.Topology, a.Name = copied.ID, copied.Name
	scaling := r.rec.Scaling(a.Name)
	if scaling != nil {
		scaling.Topology, scaling.Size = copied.ID, size
	}
	if a.Resize.Copy.Temporary {
		r.orderFirstName(a, copied, reason)
		return
	}
	a.Resize.Copy, a.Resize.Interim, a.Resize.To = state.Copy{}, scheduler.Size{}, size
	if !a.Resize.ByAdmin {
		r.step(a, state.Checking, reason)
		return
	}
	if !size.Equal(a.Resize.From) {
		r.hold(copied)
	}
	r.end(a, state.Kept, reason)
}
