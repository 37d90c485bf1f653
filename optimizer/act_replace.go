package optimizer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// A spout stops, and commits its offsets, within a second of the call. One that read those sooner could repeat a whole commit period.
	// A copy's takes 0.15 s to hear of its activation and over 0.25 s to open and connect, so stopTime is the rest of that second.
	stopTime = 600 * time.Millisecond
	// warmTime lets a worker that has sent its first heartbeat connect to the others, and prepare its bolts.
	warmTime = 3 * time.Second
)

// replaceStep does what the stage of a replacement asks for.
func (j *job) replaceStep(ctx context.Context) error {
	status, err := j.nimbus.Status(ctx, j.action.Topology)
	if errors.Is(err, nimbusclient.ErrNoTopology) {
		status, err = nimbusclient.Killed, nil
	}
	twin := actions.Copy(j.round.snapshot, &j.action)
	untouched := j.stage == record.Ordered || j.stage == record.Starting
	switch {
	case err != nil:
		return err
	case j.stage == record.Withdrawing:
		return j.withdraw(ctx, status, twin)
	case status != nimbusclient.Active && (untouched || j.stage == record.Switching && j.witnessed && j.called.IsZero()):
		j.giveUp("The topology is %s, and that is never undone.", strings.ToLower(status))
	case j.stage == record.Ordered:
		return j.submit(ctx)
	case twin == nil:
	case j.stage == record.Starting:
		return j.awaitWorkers(ctx, twin)
	case status == nimbusclient.Killed:
		// The round that no longer has it takes the next step.
	case j.stage == record.Switching:
		return j.switchOver(ctx, status)
	case j.stage == record.Proving:
		return j.prove(ctx, status, twin)
	case j.mayKill(j.action.Topology):
		return j.nimbus.Kill(ctx, j.action.Name, true)
	}
	return nil
}

func (j *job) mayKill(topology string) bool {
	mayStop, _ := j.orders.spoutsOf(topology)
	return mayStop
}

func (j *job) submit(ctx context.Context) error {
	original, resize := j.round.snapshot.Find(j.action.Topology), j.action.Resize
	if original == nil || !j.called.IsZero() {
		return nil
	}
	blueprint, err := j.nimbus.Inspect(ctx, original.ID)
	if err != nil {
		return err
	}
	if obstacles := obstaclesTo(resize.To, blueprint); obstacles != "" {
		reason := fmt.Sprintf("It cannot be copied, because %s.", obstacles)
		j.report(actions.Progress{To: record.Withdrawing, Obstacle: true, Reason: reason})
		return nil
	}
	c := nimbusclient.Copy{
		Name: resize.Copy.Name, Workers: resize.To.Workers, Executors: resize.To.Executors, Tasks: resize.Copy.Tasks,
		MaxSpoutPending: resizeOf(resize.From, resize.To).MaxSpoutPending,
	}
	if settings := &original.Settings; !resize.ByAdmin {
		// Otherwise the workers that the autoscaler added would count as the owner's wish.
		c.Conf = map[string]string{"topology.stormvane.scale.min.workers": strconv.Itoa(cmp.Or(settings.Scaling.MinWorkers, settings.SubmittedWorkers, 1))}
	}
	if err = j.nimbus.Copy(ctx, original.ID, c); err == nil {
		j.called = j.now
	}
	return err
}

// look reads the copy's counters, and says whether one of its workers has started anew.
func (j *job) look(ctx context.Context, twin *scheduler.Topology) (counters []nimbusclient.Counters, crashed bool, err error) {
	counters, err = j.nimbus.Counters(ctx, twin.ID)
	for _, c := range counters {
		crashed, j.uptimes[c.FirstTask] = crashed || c.Uptime < j.uptimes[c.FirstTask], max(c.Uptime, j.uptimes[c.FirstTask])
	}
	return counters, crashed, err
}

func (j *job) awaitWorkers(ctx context.Context, twin *scheduler.Topology) error {
	counters, crashed, err := j.look(ctx, twin)
	if err != nil {
		return err
	}
	up := executorsUp(counters, warmTime)
	// Reports come much sooner than Storm's second heartbeat.
	if o := j.observation(twin.ID); o != nil && o.Completeness == 1 && j.now.Sub(j.began) >= warmTime {
		up = twin.ExecutorCount()
	}
	switch patience := j.round.config.Scaling.Patience; {
	case crashed:
		j.giveUp(actions.CopyCrashed)
	case up >= twin.ExecutorCount():
		j.report(actions.Progress{To: record.Switching, Reason: "All the copy's workers are up."})
	case j.now.Sub(j.began) > patience:
		j.giveUp("Only %d of the copy's %d executors were up after %s.", up, twin.ExecutorCount(), patience)
	}
	return nil
}

func executorsUp(counters []nimbusclient.Counters, atLeast time.Duration) (up int) {
	for _, c := range counters {
		if c.Uptime >= atLeast {
			up++
		}
	}
	return up
}

func (j *job) observation(id string) *scheduler.Observation {
	return j.picture.Load().Of(id, j.now).Observation
}

func (j *job) switchOver(ctx context.Context, status string) error {
	reason := "The copy is active. The original runs on until the copy has caught up."
	if !j.action.Resize.Copy.Overlap {
		if j.called.IsZero() || status == nimbusclient.Active {
			// The call may take effect even if it fails.
			j.called = j.now
			err := j.nimbus.Deactivate(ctx, j.action.Name)
			j.next = j.options.Now().Add(stopTime)
			return err
		}
		reason = "The original is inactive, and the copy active. The original stays until the copy has processed tuples."
	}
	err := j.nimbus.Activate(ctx, j.action.Resize.Copy.Name)
	if err == nil {
		j.report(actions.Progress{To: record.Proving, Reason: reason})
	}
	return err
}

// withdraw first gets the original going again.
func (j *job) withdraw(ctx context.Context, status string, twin *scheduler.Topology) error {
	if j.action.Resize.Copy.Reactivate && status == nimbusclient.Inactive && j.called.IsZero() {
		if err := j.nimbus.Activate(ctx, j.action.Name); err != nil {
			return err
		}
		j.called = j.now
		return nil
	}
	// A supervisor crashes if a topology goes while it is fetching that.
	const longestFetch = time.Minute
	if twin != nil && !j.killed && j.now.Sub(j.began) < longestFetch && !actions.Proved(&j.action) {
		if counters, err := j.nimbus.Counters(ctx, twin.ID); err == nil && executorsUp(counters, time.Second) < scheduler.CountExecutors(twin.Workers) {
			return nil
		}
	}
	if twin != nil && !j.mayKill(twin.ID) {
		return nil
	}
	// A copy that was submitted a moment ago is in no snapshot yet.
	if !j.killed {
		if err := j.nimbus.Kill(ctx, j.action.Resize.Copy.Name, false); err != nil && !errors.Is(err, nimbusclient.ErrNoTopology) {
			return err
		}
	}
	if j.killed = true; twin == nil {
		j.report(actions.Progress{To: record.Abandoned, Reason: fmt.Sprintf("%s No copy is left, and Nimbus shows the original as %s.",
			j.action.Last().Reasons[0], strings.ToLower(status))})
	}
	return nil
}
