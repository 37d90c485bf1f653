package action

// A worker that survives a rebalance sends to the old addresses until it next looks for new ones. What it loses so
// holds its places among the pending until it times out, which stops the spouts for up to two message timeouts.
// A short rest of the spouts loses nothing. Where workers look too seldom for that, restarting them all is quicker.

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

func hasLimit(t *scheduler.Topology) bool { return t.InFlight() > 0 || t.IsTrident() }

func (r round) restartsAll(t *scheduler.Topology) bool {
	return hasLimit(t) && !r.LosesTuples(t) && !r.Config.Scaling.ReroutesSoon()
}

// planRest is for a rebalance that is about to enter the record.
func (r round) planRest(a *state.Action, t *scheduler.Topology) {
	from, to := a.Resize.From, a.Resize.To
	// A new limit restarts every worker, and without ackers a stop of the spouts is due anyway.
	if !hasLimit(t) || r.LosesTuples(t) || r.restartsAll(t) || newPending(from, to) > 0 ||
		r.rec.Paused(a.Name) || maps.Equal(from.Executors, to.Executors) {
		return
	}
	survives := func(counts []int) bool {
		for c, n := range counts {
			id := t.Components[c].ID
			if n > 0 && from.Executors[id] != to.Executors[id] {
				return false
			}
		}
		return true
	}
	if slices.ContainsFunc(t.CountsIn(t.Workers), survives) {
		a.Resize.Rest = state.Rest{Due: true, By: r.path.process}
	}
}

// noteRest takes in what the calls and a change of leader mean for it.
func (r round) noteRest(a *state.Action) {
	reported := r.reported(a.ActionID, a.Last().Stage)
	if a.Resize.Rest.By != r.path.process {
		a.Resize.Rest.By = ""
	}
	if reported != nil && reported.restOver {
		a.Resize.Rest = state.Rest{}
	}
}

// endRest sees that the spouts go on, whatever has become of the action.
func (r round) endRest(a *state.Action) {
	if a.Resize == nil || !a.Resize.Rest.Due {
		return
	}
	a.Resize.Rest = state.Rest{}
	if r.rec.SpoutStop(a.Topology) == nil {
		r.rec.SpoutStops = append(r.rec.SpoutStops, state.SpoutStop{
			ActionID: r.rec.NewActionID("spouts"), Topology: a.Topology, Name: a.Name, Reactivate: true,
			Stage: state.Activating, Since: r.Now.UTC(), Reason: "Its spouts go on.",
		})
	}
}

// rest makes the calls before and after the rebalance. It says whether that is due now.
func (j *job) rest(ctx context.Context, a *state.Action, t *scheduler.Topology) (due bool, err error) {
	arrived, by := t.Size().Equal(a.Resize.To), a.Resize.Rest.By
	if arrived && j.shown.IsZero() {
		j.shown = j.Began
	}
	status, err := j.nimbus.Status(ctx, a.Topology)
	switch {
	case err != nil || status == nimbusclient.Rebalancing || !j.stillDue():
		return false, err
	case status == nimbusclient.Inactive && by == j.path.process && j.rested.IsZero():
		j.report(progress{to: state.Withdrawing, restOver: true, reason: neverUndone(status)})
	case arrived:
		return false, j.resume(ctx, a, status)
	case status != nimbusclient.Active || !j.rested.IsZero():
		return true, nil
	case by == "" || by == j.path.process:
		// The call may take effect even if it fails.
		j.rested, j.next = j.Now, j.Now.Add(j.timeToEmpty(t))
		return false, j.nimbus.Deactivate(ctx, a.Name)
	}
	return false, nil
}

// timeToEmpty is until the tuples in flight are through. The output goes on meanwhile.
func (j *job) timeToEmpty(t *scheduler.Topology) time.Duration {
	const margin = 1.5
	wait, o := time.Second, j.Measured(t).Observation
	if o != nil && o.LatencyMillis() != nil {
		wait += time.Duration(margin * *o.LatencyMillis() * float64(time.Millisecond))
	}
	return min(wait, time.Duration(t.Settings.MessageTimeoutOrDefault())*time.Second)
}

func (j *job) resume(ctx context.Context, a *state.Action, status string) (err error) {
	if j.Now.Sub(j.shown) < settings.WorkerStart {
		return nil
	}
	if status == nimbusclient.Inactive {
		err = j.nimbus.Activate(ctx, a.Name)
	}
	if err == nil {
		j.report(progress{to: state.Checking, restOver: true})
	}
	return err
}
