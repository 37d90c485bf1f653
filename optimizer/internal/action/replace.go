package action

// A replacement is a [Resize] by a copy. Its stages are ordered, starting, switching, proving and retiring.
// From each of them, withdrawing takes the copy away again.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// roomTimeout is a few rounds, in which the slots of a topology that was just killed come free.
	roomTimeout = 30 * time.Second
	// A spout stops, and commits its offsets, within a second of the call. One that read those sooner could repeat a
	// whole commit period. A copy's takes 0.15 s to hear of its activation and over 0.25 s to open and connect,
	// so stopTime is the rest of that second.
	stopTime = 600 * time.Millisecond
	// warmTime lets a worker that has sent its first heartbeat connect to the others, and prepare its bolts.
	warmTime = 3 * time.Second

	copyCrashed = "A worker of the copy crashed: see its log under workers-artifacts."
	copyKilled  = "The copy was killed."
)

// copyIn returns the topology that is to take over, or nil.
func (v View) copyIn(a *state.Action) *scheduler.Topology {
	t := v.Snapshot.Find(a.Resize.Copy.Name)
	if t == nil || t.Name != a.Resize.Copy.Name || t.ID == a.Topology {
		return nil
	}
	return t
}

// untouched means that the original still runs as it did.
func untouched(stage state.Stage) bool { return stage == state.Ordered || stage == state.Starting }

// wasActive says whether the copy may hold tuples.
func wasActive(a *state.Action) bool {
	return slices.ContainsFunc(a.Steps, func(s state.Step) bool { return s.Stage == state.Proving })
}

// advanceReplacement takes the steps that the snapshot shows to be due, and then those that the calls do.
// The original may be nil.
func (r round) advanceReplacement(a *state.Action, original *scheduler.Topology) {
	stage, copied, plan := a.Last().Stage, r.copyIn(a), &a.Resize.Copy
	reported := r.reported(a.ActionID, stage)
	withdraw := func(reactivate bool, reason string) {
		plan.Reactivate = reactivate && !plan.Overlap
		r.step(a, state.Withdrawing, reason)
	}
	if plan.Switcher != r.path.process {
		plan.Switcher = ""
	}
	switch {
	case stage == state.Withdrawing && copied == nil && reported != nil:
		r.setBack(a, state.Abandoned, reported.reason)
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
	case untouched(stage) && !original.Size().Equal(a.Resize.From):
		r.hold(original)
		withdraw(false, rebalancedMeanwhile)
	case untouched(stage) && r.objection(a, original) != "":
		withdraw(false, r.objection(a, original))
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
	switch {
	case copied.Owner != original.Owner:
		return fmt.Sprintf("The copy belongs to %s, and not to %s.", copied.Owner, original.Owner)
	case !sameParallelism(copied.Size(), a.Resize.To):
		return fmt.Sprintf("The copy has another size than the one ordered (%s).", copied.Size().Changes(a.Resize.To))
	case len(r.Measured(copied).Restarts) > 0:
		return copyCrashed
	case a.Last().Stage == state.Starting && !copied.Complete() && r.Now.Sub(a.Last().Time) > roomTimeout:
		return "The copy has no room beside the original."
	default:
		return ""
	}
}

// takeOver makes the action one on the copy. Its size is then judged like that of a rebalance.
func (r round) takeOver(a *state.Action, copied *scheduler.Topology) {
	size := copied.Size()
	reason := fmt.Sprintf("%s is gone, and %s has taken over: %s.", a.Name, copied.Name, size.Changes(a.Resize.From))
	a.Topology, a.Name, a.Resize.Copy, a.Resize.To = copied.ID, copied.Name, state.Copy{}, size
	scaling := r.rec.Scaling(a.Name)
	if scaling != nil {
		scaling.Topology, scaling.Size = copied.ID, size
	}
	if !a.Resize.ByAdmin {
		r.step(a, state.Checking, reason)
		return
	}
	if !size.Equal(a.Resize.From) {
		r.hold(copied)
	}
	r.end(a, state.Kept, reason)
}

// replace makes the calls that the stage asks for.
func (j *job) replace(ctx context.Context, a *state.Action) error {
	status, err := j.nimbus.Status(ctx, a.Topology)
	if errors.Is(err, nimbusclient.ErrNoTopology) {
		status, err = nimbusclient.Killed, nil
	}
	copied := j.copyIn(a)
	// No other process deactivates the original before it has taken this one's name out of the record.
	unswitched := j.stage == state.Switching && a.Resize.Copy.Switcher == j.path.process && j.called.IsZero()
	mayKill, _ := j.path.spoutsOf(a.Topology)
	switch {
	case err != nil || !j.stillDue():
		return err
	case j.stage == state.Withdrawing:
		return j.withdraw(ctx, a, status, copied)
	case status != nimbusclient.Active && (untouched(j.stage) || unswitched):
		j.giveUpFor(status)
	case j.stage == state.Ordered:
		return j.submit(ctx, a)
	case copied == nil:
	case j.stage == state.Starting:
		return j.awaitWorkers(ctx, copied)
	case status == nimbusclient.Killed:
		// The round that no longer has it takes the next step.
	case j.stage == state.Switching:
		return j.switchOver(ctx, a, status)
	case j.stage == state.Proving:
		return j.prove(ctx, a, status, copied)
	case mayKill:
		return j.nimbus.Kill(ctx, a.Name, true)
	}
	return nil
}

func (j *job) submit(ctx context.Context, a *state.Action) error {
	original, resize := j.topology(a.Topology), a.Resize
	if original == nil || !j.called.IsZero() {
		return nil
	}
	obstacles, err := obstaclesTo(ctx, j.nimbus, original.ID, resize.To)
	if obstacles != "" {
		j.report(progress{to: state.Withdrawing, obstacle: true, reason: obstacles})
	}
	if err != nil || obstacles != "" || !j.stillDue() {
		return err
	}
	c := nimbusclient.Copy{
		Name: resize.Copy.Name, Workers: resize.To.Workers, Executors: resize.To.Executors, Tasks: resize.Copy.Tasks,
		MaxSpoutPending: newPending(resize),
	}
	if !resize.ByAdmin {
		// Otherwise the workers that the autoscaler added would count as the owner's wish.
		least := cmp.Or(original.Settings.Scaling.MinWorkers, original.Settings.SubmittedWorkers, 1)
		c.Conf = map[string]string{"topology.stormvane.scale.min.workers": strconv.Itoa(least)}
	}
	return j.once(j.nimbus.Copy(ctx, original.ID, c))
}

// look reads the copy's counters, and says whether one of its workers has started anew.
func (j *job) look(ctx context.Context, id string) (counters []nimbusclient.Counters, crashed bool, err error) {
	counters, err = j.nimbus.Counters(ctx, id)
	for _, c := range counters {
		crashed = crashed || c.Uptime < j.uptimes[c.FirstTask]
		j.uptimes[c.FirstTask] = max(c.Uptime, j.uptimes[c.FirstTask])
	}
	return counters, crashed, err
}

func (j *job) awaitWorkers(ctx context.Context, copied *scheduler.Topology) error {
	counters, crashed, err := j.look(ctx, copied.ID)
	up, waited, o := executorsUp(counters, warmTime), j.Now.Sub(j.began), j.Measured(copied).Observation
	// Reports come much sooner than Storm's second heartbeat.
	reporting := o != nil && o.Completeness == 1 && waited >= warmTime
	switch {
	case err != nil:
	case crashed:
		j.giveUp(copyCrashed)
	case reporting || up >= copied.ExecutorCount():
		j.report(progress{to: state.Switching, reason: "All the copy's workers are up."})
	case waited > j.Config.Scaling.Timeout:
		j.giveUp("Only %d of the copy's %d executors were up after %s.",
			up, copied.ExecutorCount(), j.Config.Scaling.Timeout)
	}
	return err
}

func executorsUp(counters []nimbusclient.Counters, atLeast time.Duration) (up int) {
	for _, c := range counters {
		if c.Uptime >= atLeast {
			up++
		}
	}
	return up
}

func (j *job) switchOver(ctx context.Context, a *state.Action, status string) error {
	plan, reason := a.Resize.Copy, "The copy is active. The original runs on until the copy has caught up."
	if !plan.Overlap {
		reason = "The original is inactive, and the copy active. The original stays until the copy has processed " +
			"tuples."
	}
	switch {
	case plan.Overlap:
	case status == nimbusclient.Active && plan.Switcher != "" && plan.Switcher != j.path.process:
		return nil
	case status == nimbusclient.Active || j.called.IsZero():
		// The call may take effect even if it fails.
		j.called = j.Now
		err := j.nimbus.Deactivate(ctx, a.Name)
		j.next = j.path.options.Now().Add(stopTime)
		return err
	}
	err := j.nimbus.Activate(ctx, plan.Name)
	if err == nil {
		j.report(progress{to: state.Proving, reason: reason})
	}
	return err
}

// prove decides whether an active copy has earned the original's end.
func (j *job) prove(ctx context.Context, a *state.Action, status string, copied *scheduler.Topology) error {
	copyStatus, err := j.nimbus.Status(ctx, copied.ID)
	if err != nil {
		return err
	}
	counters, crashed, err := j.look(ctx, copied.ID)
	ours, theirs := j.Measured(copied).Observation, j.Measurements.Of(a.Topology, j.Now).Observation
	j.proven = j.proven || processed(copied, counters) || ours != nil && ours.LatencyMillis() != nil
	fail := func(reason string) { j.report(progress{to: state.Withdrawing, reactivate: true, reason: reason}) }
	overlap, waited, admin := a.Resize.Copy.Overlap, j.Now.Sub(j.began), &j.Config.Scaling
	switch {
	case err != nil:
	case copyStatus == nimbusclient.Killed:
		fail(copyKilled)
	case copyStatus == nimbusclient.Inactive || (status == nimbusclient.Active) != overlap:
		j.giveUp("Somebody activated or deactivated one of the two, and that is never undone.")
	case crashed:
		fail(copyCrashed)
	case j.proven && (!overlap || caughtUp(ours, theirs) || waited > admin.CatchUp):
		j.report(progress{
			to: state.Retiring, reason: "The copy has processed tuples. The original drains, and is killed.",
		})
	case !j.proven && waited > admin.Timeout:
		fail(fmt.Sprintf("The copy processed no tuple in %s.", admin.Timeout))
	}
	return err
}

// withdraw first gets the original going again.
func (j *job) withdraw(ctx context.Context, a *state.Action, status string, copied *scheduler.Topology) error {
	if a.Resize.Copy.Reactivate && status == nimbusclient.Inactive && j.called.IsZero() {
		return j.once(j.nimbus.Activate(ctx, a.Name))
	}
	// A copy that was submitted a moment ago is in no snapshot yet, and is killed all the same.
	if !j.killed && (copied == nil || j.mayKill(ctx, a, copied)) {
		err := j.nimbus.Kill(ctx, a.Resize.Copy.Name, false)
		if err != nil && !errors.Is(err, nimbusclient.ErrNoTopology) {
			return err
		}
		j.killed = true
	}
	if copied == nil {
		j.report(progress{to: state.Abandoned, reason: fmt.Sprintf(
			"%s No copy is left, and Nimbus shows the original as %s.", a.Last().Reasons[0], strings.ToLower(status))})
	}
	return nil
}

// mayKill waits for a copy's queues or else for its workers: a supervisor crashes if a topology goes while it fetches
// that.
func (j *job) mayKill(ctx context.Context, a *state.Action, copied *scheduler.Topology) bool {
	const longestFetch = time.Minute
	if wasActive(a) || j.Now.Sub(j.began) >= longestFetch {
		mayStop, _ := j.path.spoutsOf(copied.ID)
		return mayStop
	}
	counters, err := j.nimbus.Counters(ctx, copied.ID)
	return err != nil || executorsUp(counters, time.Second) >= scheduler.CountExecutors(copied.Workers)
}
