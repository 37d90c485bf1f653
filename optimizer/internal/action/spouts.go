package action

// A stop of the spouts goes with whatever stops workers whose tuples nothing would replay.
// Its stages are asked, stopping, emptying, emptied and activating.

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// queueTimeout ends the wait for a bolt that is stuck, or for tuples that go round in a circle.
	queueTimeout = time.Hour
	// rerouting is until every worker sends to the new addresses: Storm looks for them every 10 s.
	rerouting = 15 * time.Second
	// longestSilence is two of Storm's heartbeats, which give figures where the plugin does not.
	longestSilence = 150 * time.Second
)

// LosesTuples says whether what waits in a worker's queues would be gone for good if that stopped.
func (v View) LosesTuples(t *scheduler.Topology) bool {
	return t.Component(scheduler.AckerID) == nil || v.Measured(t).Untracked
}

// queuesHidden says that no policy may stop the topology's workers.
func (v View) queuesHidden(t *scheduler.Topology) *Refusal {
	o := v.Measured(t).Observation
	return refuseIf(v.LosesTuples(t) && (o == nil || !o.ShowsQueues()), Unsafe, "No worker of it is stopped, because "+
		"nothing replays its tuples, and only the metrics plugin can show that its queues are empty.")
}

// mayStopWorkers says whether that would lose no tuple now. If it would, the spouts are stopped,
// and stay so for as long as each round asks.
func (r round) mayStopWorkers(t *scheduler.Topology) bool {
	stop := r.rec.SpoutStop(t.ID)
	if stop != nil {
		stop.Needed = true
		return stop.Stage == state.Emptied
	}
	if !r.LosesTuples(t) {
		return true
	}
	r.rec.SpoutStops = append(r.rec.SpoutStops, state.SpoutStop{
		ActionID: r.rec.NewActionID("spouts"), Topology: t.ID, Name: t.Name, Needed: true,
		Stage: state.Asked, Since: r.Now.UTC(),
		Reason: "Workers are to stop, and nothing would replay their tuples, so its queues must empty first.",
	})
	return false
}

// queuesUnseen says why a policy's action that has not begun ends here, or is empty.
func (r round) queuesUnseen(a *state.Action) string {
	stop := r.rec.SpoutStop(a.Topology)
	byAdmin := a.Resize != nil && a.Resize.ByAdmin
	if stop == nil || stop.Stage != state.Emptied || stop.Seen || byAdmin || a.Last().Stage != state.Ordered {
		return ""
	}
	return "Its queues were not seen to empty, and nothing would replay their tuples."
}

// advanceSpoutStops comes after all that may ask for one.
func (r round) advanceSpoutStops() {
	var kept []state.SpoutStop
	for _, stop := range r.rec.SpoutStops {
		t := r.topology(stop.Topology)
		if t != nil && (r.stored.SpoutStop(t.ID) == nil || r.advanceSpoutStop(&stop, t)) {
			kept = append(kept, stop)
		}
	}
	r.rec.SpoutStops = kept
}

func (r round) advanceSpoutStop(stop *state.SpoutStop, t *scheduler.Topology) (goesOn bool) {
	enter := func(stage state.Stage, reason string) {
		stop.Stage, stop.Since, stop.Reason = stage, r.Now.UTC(), reason
	}
	if stop.Needed {
		stop.Done = time.Time{}
	} else {
		stop.Done = cmp.Or(stop.Done, r.Now.UTC())
	}
	reported := r.reported(stop.ActionID, stop.Stage)
	called := reported != nil
	switch {
	case stop.Stage == state.Activating:
		return !called
	case !stop.Needed && !stop.Reactivate:
		return false
	case !stop.Needed && stop.Stage != state.Emptied && (called || stop.Stage == state.Emptying):
		enter(state.Activating, "No worker is to stop after all.")
	case called:
		stop.Reactivate = stop.Reactivate || reported.to == state.Stopping
		enter(reported.to, reported.reason)
	case stop.Stage == state.Emptying:
		seen, reason := r.emptied(stop, t)
		if reason != "" {
			stop.Seen = seen
			enter(state.Emptied, reason)
		}
	case stop.Stage == state.Emptied && !stop.Needed && r.reconnected(stop, t):
		enter(state.Activating, "Its spouts go on.")
	}
	return true
}

// emptied has no reason while the wait goes on. That is never shorter than Storm's own in a rebalance,
// since a bolt may hold tuples where no queue shows them.
func (r round) emptied(stop *state.SpoutStop, t *scheduler.Topology) (seen bool, reason string) {
	least, waited := time.Duration(t.Settings.MessageTimeoutOrDefault())*time.Second, r.Now.Sub(stop.Since)
	o := r.Measured(t).Observation
	known := o != nil && o.Completeness == 1
	switch {
	case waited < least:
		return false, ""
	case known && o.AtRest() && r.Measurements.Time.Sub(stop.Since).Seconds() > o.AgeSecs+r.Config.Interval.Seconds():
		return o.ShowsQueues(), fmt.Sprintf("Its bolts are at rest, after %s.", waited.Round(time.Second))
	case !known && waited > least+longestSilence:
		return false, "Its queues cannot be seen, as not every worker has recent figures."
	case waited > queueTimeout:
		return false, fmt.Sprintf("Its queues have not emptied in %s.", queueTimeout)
	default:
		return false, ""
	}
}

// reconnected matters because Storm drops what it sends to a worker that is not there.
func (r round) reconnected(stop *state.SpoutStop, t *scheduler.Topology) bool {
	o := r.Measured(t).Observation
	allUp := o != nil && o.Completeness == 1 && r.Measurements.Time.Sub(stop.Done) >= rerouting
	return allUp || r.Now.Sub(stop.Done) > longestSilence
}

// spoutsOf says whether the topology's workers may be stopped, and whether it is inactive only for that.
// A call can be due before any round has asked for the stop that it needs.
func (j *job) spoutsOf(topology string) (mayStop, stopped bool) {
	j.path.mutex.Lock()
	defer j.path.mutex.Unlock()
	stored, next, t := j.path.stored.SpoutStop(topology), j.path.next.SpoutStop(topology), j.topology(topology)
	if stored == nil || next == nil {
		return stored == next && (t == nil || !j.LosesTuples(t)), false
	}
	return stored.Stage == state.Emptied && next.Stage == state.Emptied, stored.Reactivate
}

func (p *Path) spoutTasks() (tasks []task) {
	for _, stop := range p.stored.SpoutStops {
		if stop.Stage != state.Emptying && stop.Stage != state.Emptied {
			run := func(ctx context.Context, j *job) error { return j.switchSpouts(ctx, stop) }
			tasks = append(tasks, task{id: stop.ActionID, stage: stop.Stage, run: run})
		}
	}
	return tasks
}

func (j *job) switchSpouts(ctx context.Context, stop state.SpoutStop) error {
	status, err := j.nimbus.Status(ctx, stop.Topology)
	done := progress{to: state.Emptying, reason: "Its spouts are inactive, and its queues empty."}
	switch {
	case err != nil || status == nimbusclient.Rebalancing || !j.stillDue():
		return err
	case stop.Stage == state.Asked && status == nimbusclient.Active:
		done = progress{to: state.Stopping, reason: "It is deactivated, and activated again afterwards."}
	case stop.Stage == state.Stopping && status == nimbusclient.Active:
		err = j.nimbus.Deactivate(ctx, stop.Name)
	case stop.Stage == state.Activating && status == nimbusclient.Inactive:
		err = j.nimbus.Activate(ctx, stop.Name)
	}
	if err == nil {
		j.report(done)
	}
	return err
}
