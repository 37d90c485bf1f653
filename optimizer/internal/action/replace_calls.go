package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// A spout stops, and commits its offsets, within a second of the call. One that read those sooner could repeat a
	// whole commit period. A copy's takes 0.15 s to hear of its activation and over 0.25 s to open and connect,
	// so stopTime is the rest of that second.
	stopTime = 600 * time.Millisecond
	// warmTime lets a worker that has sent its first heartbeat connect to the others, and prepare its bolts.
	warmTime = 3 * time.Second
)

// replace makes the calls that the stage asks for.
func (j *job) replace(ctx context.Context, a *state.Action) error {
	status, err := j.nimbus.Status(ctx, a.Topology)
	if errors.Is(err, nimbusclient.ErrNoTopology) {
		status, err = nimbusclient.Killed, nil
	}
	copied := j.copyIn(a)
	// No other process deactivates the original before it has taken this one's name out of the record.
	unswitched := j.stage == state.Switching && a.Resize.Copy.Switcher == j.path.process && j.called.IsZero()
	mayKill, _ := j.spoutsOf(a.Topology)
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
	from, to := resize.Step()
	obstacles, err := obstaclesTo(ctx, j.nimbus, original.ID, resize.To)
	if obstacles != "" {
		j.report(progress{to: state.Withdrawing, obstacle: true, reason: obstacles})
	}
	if err != nil || obstacles != "" || !j.stillDue() {
		return err
	}
	c := nimbusclient.Copy{
		Name: resize.Copy.Name, Workers: to.Workers, Executors: to.Executors, Tasks: resize.Copy.Tasks,
		MaxSpoutPending: newPending(from, to), Conf: map[string]string{settings.MarkReplaces: original.ID},
	}
	if !resize.ByAdmin {
		// Otherwise the workers that the autoscaler added would count as the owner's wish.
		least := cmp.Or(original.Settings.Scaling.MinWorkers, original.Settings.SubmittedWorkers, 1)
		c.Conf["topology.stormvane.scale.min.workers"] = strconv.Itoa(least)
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
	// Only a round can tell the copy from another's topology of its name, and only a later one shows that it has none.
	if copied != nil && !j.killed && j.mayKill(ctx, a, copied) {
		err := j.nimbus.Kill(ctx, copied.Name, false)
		if err != nil && !errors.Is(err, nimbusclient.ErrNoTopology) {
			return err
		}
		j.killed = true
	}
	if copied == nil && j.Began.After(j.began) {
		j.report(progress{to: state.Abandoned, reason: fmt.Sprintf(
			"%s No copy is left, and Nimbus shows the original as %s.", a.Last().Reasons[0], strings.ToLower(status))})
	}
	return nil
}

// mayKill waits for a copy's queues or else for its workers: a supervisor crashes if a topology goes while it fetches
// that.
func (j *job) mayKill(ctx context.Context, a *state.Action, copied *scheduler.Topology) bool {
	const longestFetch = time.Minute
	if wasActive(a) {
		mayStop, _ := j.spoutsOf(copied.ID)
		return mayStop
	}
	if j.Now.Sub(j.began) >= longestFetch {
		return true
	}
	counters, err := j.nimbus.Counters(ctx, copied.ID)
	return err != nil || executorsUp(counters, time.Second) >= scheduler.CountExecutors(copied.Workers)
}
