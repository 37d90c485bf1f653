package action

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Resize gives a topology another size. By a rebalance, its stages are ordered, checking, and then kept or reverting
// and reverted. By a copy, those of a replacement come before checking.
type Resize struct {
	state.Resize
	ByCopy bool
	// Before is what the topology does at its present size, and Saturated that it can do no more.
	Before    scheduler.Trial
	Saturated bool
	// Urgent means that an overload leaves no doubt. It then waits for no cooldown but that after a setback.
	Urgent bool
	// OwnerAgrees is the admin's --owner-agrees.
	OwnerAgrees bool
}

func (c Resize) refusal(r request) *Refusal {
	if refusal := r.mayChangeConf(!c.ByCopy && newPending(c.From, c.To) > 0); refusal != nil {
		return refusal
	}
	if r.Origin == ByCommand {
		return c.commandRefusal(r)
	}
	held := cmp.Or(r.rec.Scaling(r.t.Name), &state.Scaling{}).Held
	command := fmt.Sprintf("`stormvane scale %s --apply`", r.t.Name)
	return cmp.Or(
		r.outdated(r.t.Size().Equal(c.From)),
		r.onlyAdvice(", or "+command),
		refuseIf(!held.IsZero(), Forbidden,
			"Somebody else set its size at %s, and that is never undone. %s hands it back.",
			held.Format(time.RFC3339), command),
		r.delay(c.patience),
		r.Unsizable(r.rec, r.t),
	)
}

func (c Resize) patience(last *state.Action) patience {
	switch {
	case c.Urgent && last.Setbacks == 0:
		return noWait
	case last.Resize == nil:
		return quietTime
	default:
		return wholeCooldown
	}
}

// commandRefusal has the checks that the autoscaler makes in finding a size. The admin's own copy may leave the bounds.
func (c Resize) commandRefusal(r request) *Refusal {
	refusal := cmp.Or(r.Untouchable(r.rec, r.t), r.paused())
	if !c.ByAdmin {
		refusal = cmp.Or(refusal, r.queuesHidden(r.t))
	}
	if refusal != nil {
		return refusal
	}
	sizing, err := scheduler.NewReview(r.Snapshot).Sizing(r.t, r.Strategies())
	var fit scheduler.Fit
	if err == nil {
		fit, err = sizing.Fit(c.To, c.ByCopy)
	}
	if err != nil {
		return Refuse(Failed, "That size cannot be planned: %v.", err)
	}
	bounds := r.Bounds(r.t, c.OwnerAgrees)
	if !c.ByAdmin {
		err = cmp.Or(bounds.Check(c.To), bounds.CheckPlan(sizing, c.To))
	} else if bounds.OneWorker {
		err = bounds.Workers.Check("workers", fit.Workers)
	}
	if c.ByCopy {
		refusal = cmp.Or(r.idleSpouts(c.To), r.Uncopyable(r.t, c.OwnerAgrees))
	}
	return cmp.Or(
		refuseIf(err != nil, Forbidden, "That is beyond its bounds: %v.", err),
		refusal,
		refuseIf(fit.Shortage != "", NoRoom, "In the cluster, %s.", fit.Shortage),
	)
}

func (c Resize) apply(r request) {
	if r.Origin != ByCommand {
		c.noteClimb(&r.rec.EnsureScaling(r.t.Name).Climb)
		c.noteChurn(r.View, &r.rec.Scaling(r.t.Name).Churn)
	}
	a, kind := state.Action{Resize: &c.Resize, RateBefore: c.Before.Rate, BusyBefore: c.Saturated}, "scale"
	if c.ByCopy {
		kind = "replace"
	}
	a.ActionID = r.rec.NewActionID(kind)
	if c.ByCopy {
		r.nameCopy(&c.Resize)
	}
	r.open(a)
}

// advanceResize serves a rebalance both ways, and a copy once that has taken over.
func (r round) advanceResize(a *state.Action, t *scheduler.Topology) {
	stage, size := a.Last().Stage, t.Size()
	arrived := size.Equal(a.Resize.To)
	r.noteRest(a)
	switch {
	case !arrived && (stage == state.Checking || !size.Equal(a.Resize.From)):
		r.hold(t)
		r.end(a, state.Abandoned, fmt.Sprintf("Nimbus shows another size than the one ordered (%s). "+
			"Somebody's rebalance is never undone.", size.Changes(a.Resize.To)))
	case stage == state.Checking && t.Rebalancing:
		r.end(a, state.Abandoned, rebalancedMeanwhile)
	case stage == state.Checking:
		r.checkResize(a, t)
	case t.Rebalancing:
		t.OwnResize, t.RestartsAll = arrived, arrived && r.restartsAll(t)
	case arrived && a.Resize.Rest.Due:
		if r.reported(a.ActionID, stage) != nil || r.Now.Sub(a.Last().Time) > stageTimeout {
			r.endRest(a)
		}
	case arrived && r.rec.SpoutStop(t.ID) != nil:
		// The time to settle counts from when the spouts go on.
	case arrived && stage == state.Ordered:
		r.step(a, state.Checking, fmt.Sprintf("Nimbus shows the new size: %s. "+
			"It is judged once its workers have settled.", size.Changes(a.Resize.From)))
	case arrived:
		r.setBack(a, state.Reverted,
			fmt.Sprintf("Nimbus shows the size that it went back to: %s.", size.Changes(a.Resize.From)))
	default:
		r.awaitRebalance(a, t)
	}
}

// awaitRebalance is for a resize or a retuning that Nimbus has yet to show.
func (r round) awaitRebalance(a *state.Action, t *scheduler.Topology) {
	reported, objection := r.reported(a.ActionID, a.Last().Stage), r.objection(a, t)
	switch {
	case reported != nil:
		r.setBack(a, state.Abandoned, reported.reason)
	case objection != "":
		r.abandon(a, objection)
	case r.queuesUnseen(a) != "":
		r.setBack(a, state.Abandoned, r.queuesUnseen(a))
	case !r.rec.Paused(a.Name):
		r.mayStopWorkers(t)
	}
}

// rebalance leaves it to the rounds to read the result back.
func (j *job) rebalance(ctx context.Context, a *state.Action) error {
	from, to, t := a.Resize.From, a.Resize.To, j.topology(a.Topology)
	if t == nil {
		return nil
	}
	if a.Resize.Rest.Due {
		due, err := j.rest(ctx, a, t)
		if !due || err != nil {
			return err
		}
	}
	if !t.Size().Equal(from) {
		return nil
	}
	resize := nimbusclient.Resize{Workers: to.Workers, Executors: to.Executors, MaxSpoutPending: newPending(from, to)}
	return j.rebalanceTo(ctx, a, resize, to.Changes(from))
}

// rebalanceTo calls Nimbus once for each thing that is expected, when no tuple would be lost.
func (j *job) rebalanceTo(ctx context.Context, a *state.Action, resize nimbusclient.Resize, expected string) error {
	mayStop, stopped := j.spoutsOf(a.Topology)
	if !mayStop {
		return nil
	}
	stopped = stopped || a.Resize != nil && a.Resize.Rest.Due
	if j.expected != expected {
		j.expected, j.called = expected, time.Time{}
	}
	if !j.called.IsZero() {
		if j.Began.Sub(j.called) > callTimeout {
			j.giveUp("Nimbus took the rebalance, but does not show %s.", expected)
		}
		return nil
	}
	status, err := j.nimbus.Status(ctx, a.Topology)
	switch {
	case err != nil || !j.stillDue():
	case status == nimbusclient.Rebalancing:
		// It is ours from before a crash, or the admin's. The round that it ends in will tell.
		j.next = j.Now.Add(callTimeout)
	case status == nimbusclient.Active || status == nimbusclient.Inactive && stopped:
		err = j.once(j.nimbus.Rebalance(ctx, a.Name, resize))
	default:
		j.giveUpFor(status)
	}
	return err
}

// newPending is zero if the limit stays.
func newPending(from, to scheduler.Size) int {
	if to.MaxSpoutPending == from.MaxSpoutPending {
		return 0
	}
	return to.MaxSpoutPending
}

// checkResize never sends a size back for unknown figures.
func (r round) checkResize(a *state.Action, t *scheduler.Topology) {
	waited, timeout, now := r.Now.Sub(a.Last().Time), r.Config.Scaling.Timeout, r.settled(a, t)
	switch {
	case r.crashes(t) != "":
		r.revertResize(a, t, a.Resize.From, r.crashes(t))
	case len(t.Workers) == 0 && waited > timeout, !t.Complete() && waited > r.Config.Settle+timeout:
		r.revertResize(a, t, a.Resize.From, "Not all its executors found room.")
	case now != nil:
		r.judgeResize(a, t, now)
	case waited > r.Config.Settle+checkTimeout:
		r.setBack(a, state.Kept, outcomeUnknown)
	}
}

func (r round) judgeResize(a *state.Action, t *scheduler.Topology, now *telemetry.Steady) {
	goal, figures := t.Settings.Scaling, rateChange(a, now)
	climb := &cmp.Or(r.rec.Scaling(t.Name), &state.Scaling{}).Climb
	onTarget := goal.Target > 0 && now.Goodput() >= goal.Target
	short := !onTarget && (now.Saturated || now.Failed > failing*now.Rate)
	climbing, back := climb.Best.Rate > 0, a.Resize.From
	if climbing {
		back = climb.Best.Size
	}
	tooSlow := a.Resize.LatencyKept && goal.LatencyMillis > 0 && now.LatencyMillis > goal.LatencyMillis
	// A limit that came with more spouts can be corrected, which keeps what those have gained.
	correctable := climbing && a.Resize.To.MaxSpoutPending < a.Resize.From.MaxSpoutPending
	switch {
	case short && now.Goodput() < (1-harm)*a.RateBefore:
		r.revertResize(a, t, back, figures+", and not for lack of input.")
	case tooSlow && (!short || a.BusyBefore && !correctable):
		r.revertResize(a, t, a.Resize.From,
			fmt.Sprintf("Its latency rose to %.0f ms, above the limit of %.0f.", now.LatencyMillis, goal.LatencyMillis))
	case short && climbing:
		r.judgeClimb(a, t, climb, now)
	default:
		climb.Best, climb.Fruitless = scheduler.Trial{}, 0
		if onTarget {
			figures += ", which meets its target"
		} else if !short {
			figures += ", and it keeps up with its input"
		}
		r.end(a, state.Kept, figures+".")
	}
}

// revertResize also keeps the autoscaler from trying the same again soon.
func (r round) revertResize(a *state.Action, t *scheduler.Topology, back scheduler.Size, reason string) {
	if !r.mayGoOn(a, t) {
		r.setBack(a, state.Kept, reason+staysForMode)
		return
	}
	if a.Resize.Copy.Name != "" && back.MaxSpoutPending > a.Resize.To.MaxSpoutPending {
		// The limit is for each task, and a copy's further spout tasks stay.
		back.MaxSpoutPending = a.Resize.To.MaxSpoutPending
	}
	scaling, until := r.rec.EnsureScaling(t.Name), r.after(lengthened(r.Config.Cooldown, a.Setbacks+1))
	scaling.Limit = state.Limit{Size: back, Floor: a.Resize.To.Growth(back) == 0, Until: until, Reason: reason}
	scaling.Climb.Best, scaling.Climb.Fruitless = scheduler.Trial{}, 0
	a.Resize.From, a.Resize.To = a.Resize.To, t.WithinTasks(back)
	r.planRest(a, t)
	r.step(a, state.Reverting, reason)
}
