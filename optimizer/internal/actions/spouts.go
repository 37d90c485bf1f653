package actions

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// longestEmptyingOfQueues ends the wait for a bolt that is stuck, or for tuples that go round in a circle.
	longestEmptyingOfQueues = time.Hour
	// rerouting is until every worker sends to the new addresses: Storm looks for them every 10 s.
	rerouting = 15 * time.Second
	// longestSilence is two of Storm's heartbeats, which give figures where the plugin does not.
	longestSilence = 150 * time.Second
)

// losesTuples says whether what waits in a worker's queues would be gone for good if that stopped.
func (r Round) losesTuples(t *scheduler.Topology) bool {
	return t.Component(scheduler.AckerID) == nil || r.Picture.Of(t.ID, r.Now).Untracked
}

// blindness says that no policy may stop the topology's workers, or is empty.
func (r Round) blindness(t *scheduler.Topology) string {
	o := r.Picture.Of(t.ID, r.Now).Observation
	if !r.losesTuples(t) || o != nil && o.ShowsQueues() {
		return ""
	}
	return "No worker of it is stopped, because nothing replays its tuples, " +
		"and only the metrics plugin can show that its queues are empty."
}

// MayStopWorkers says whether that would lose no tuple now. If it would, the spouts are stopped,
// and stay so for as long as each round asks.
func (r Round) MayStopWorkers(rec *record.Record, t *scheduler.Topology) bool {
	stop := rec.SpoutStop(t.ID)
	if stop != nil {
		stop.Needed = true
		return stop.Stage == record.Emptied
	}
	if !r.losesTuples(t) {
		return true
	}
	rec.SpoutStops = append(rec.SpoutStops, record.SpoutStop{
		ActionID: rec.NewActionID("spouts"), Topology: t.ID, Name: t.Name, Needed: true,
		Stage: record.Asked, Since: r.Now.UTC(),
		Reason: "Workers are to stop, and nothing would replay their tuples, so its queues must empty first.",
	})
	return false
}

// queuesUnseen says why a policy's action that has not begun ends here, or is empty.
func queuesUnseen(rec *record.Record, a *record.Action) string {
	stop := rec.SpoutStop(a.Topology)
	byAdmin := a.Resize != nil && a.Resize.ByAdmin
	if stop == nil || stop.Stage != record.Emptied || stop.Seen || byAdmin || a.Last().Stage != record.Ordered {
		return ""
	}
	return "Its queues were not seen to empty, and nothing would replay their tuples."
}

// AdvanceSpoutStops comes after all that may ask for one.
func (r Round) AdvanceSpoutStops(stored, wanted *record.Record) {
	var kept []record.SpoutStop
	for _, stop := range wanted.SpoutStops {
		t := r.topology(stop.Topology)
		if t != nil && (stored.SpoutStop(t.ID) == nil || r.advanceSpoutStop(&stop, t)) {
			kept = append(kept, stop)
		}
	}
	wanted.SpoutStops = kept
}

func (r Round) advanceSpoutStop(stop *record.SpoutStop, t *scheduler.Topology) (goesOn bool) {
	enter := func(stage record.Stage, reason string) {
		stop.Stage, stop.Since, stop.Reason = stage, r.Now.UTC(), reason
	}
	if stop.Needed {
		stop.Done = time.Time{}
	} else {
		stop.Done = cmp.Or(stop.Done, r.Now.UTC())
	}
	progress := r.Progress[stop.ActionID]
	called := progress.From == stop.Stage
	switch {
	case stop.Stage == record.Activating:
		return !called
	case !stop.Needed && !stop.Reactivate:
		return false
	case !stop.Needed && stop.Stage != record.Emptied && (called || stop.Stage == record.Emptying):
		enter(record.Activating, "No worker is to stop after all.")
	case called:
		stop.Reactivate = stop.Reactivate || progress.To == record.Stopping
		enter(progress.To, progress.Reason)
	case stop.Stage == record.Emptying:
		seen, reason := r.emptied(stop, t)
		if reason != "" {
			stop.Seen = seen
			enter(record.Emptied, reason)
		}
	case stop.Stage == record.Emptied && !stop.Needed && r.reconnected(stop, t):
		enter(record.Activating, "Its spouts go on.")
	}
	return true
}

// emptied has no reason while the wait goes on. That is never shorter than Storm's own in a rebalance,
// since a bolt may hold tuples where no queue shows them.
func (r Round) emptied(stop *record.SpoutStop, t *scheduler.Topology) (seen bool, reason string) {
	least, waited := time.Duration(t.Settings.MessageTimeoutOrDefault())*time.Second, r.Now.Sub(stop.Since)
	o := r.Picture.Of(t.ID, r.Now).Observation
	known := o != nil && o.Completeness == 1
	switch {
	case waited < least:
		return false, ""
	case known && o.AtRest() && r.Picture.Time.Sub(stop.Since).Seconds() > o.AgeSecs+r.Control.Interval.Seconds():
		return o.ShowsQueues(), fmt.Sprintf("Its bolts are at rest, after %s.", waited.Round(time.Second))
	case !known && waited > least+longestSilence:
		return false, "Its queues cannot be seen, as not every worker has recent figures."
	case waited > longestEmptyingOfQueues:
		return false, fmt.Sprintf("Its queues have not emptied in %s.", longestEmptyingOfQueues)
	default:
		return false, ""
	}
}

// reconnected matters because Storm drops what it sends to a worker that is not there.
func (r Round) reconnected(stop *record.SpoutStop, t *scheduler.Topology) bool {
	o := r.Picture.Of(t.ID, r.Now).Observation
	allUp := o != nil && o.Completeness == 1 && r.Picture.Time.Sub(stop.Done) >= rerouting
	return allUp || r.Now.Sub(stop.Done) > longestSilence
}

// HoldMoves takes those of a drain out of the snapshot that would lose tuples now.
func (r Round) HoldMoves(rec *record.Record) {
	r.Snapshot.Moves = slices.DeleteFunc(r.Snapshot.Moves, func(m scheduler.Move) bool {
		return !r.MayStopWorkers(rec, r.topology(m.Topology))
	})
}

// Proved says whether a copy that is withdrawn has been active, and so may hold tuples.
func Proved(a *record.Action) bool {
	return slices.ContainsFunc(a.Steps, func(s record.Step) bool { return s.Stage == record.Proving })
}
