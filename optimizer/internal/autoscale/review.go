package autoscale

import (
	"cmp"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Case is a topology that is ready for a review, with all that bears on it.
type Case struct {
	Cluster     *scheduler.Review
	Topology    *scheduler.Topology
	Observation *scheduler.Observation
	Nodes       []scheduler.NodeLoad
	State       record.Scaling
	Control     *settings.Control
	Now         time.Time
	Scaler      scheduler.Scaler
	Round       scheduler.Round
	// NimbusUser would own a copy.
	NimbusUser string
	// Rise is the input that is forecast to come soon, if that is clearly above the present one.
	Rise float64
}

// Verdict is what a review comes to.
type Verdict struct {
	Demand   float64
	Findings []api.Finding
	Reasons  []string
	// Wanted is the size that is advised. It has no executors where that is the present one.
	Wanted scheduler.Size
	// Change is as much of that as can be done, or nil. Confirmed means that it has been due for long enough.
	Change    *actions.Resizing
	Confirmed bool
	// Sustains is the tuples a second that the model expects after the change, or zero.
	Sustains float64
}

// review is one in progress.
type review struct {
	Case
	Verdict
	watch  *Watch
	sizing *scheduler.Sizing
	bounds *scheduler.Bounds
	size   scheduler.Size
	now    scheduler.Reading
	loads  []scheduler.Load
}

// shortOf is the share of its demand below which a topology falls short, and not just by the noise in measuring.
const shortOf = 0.98

// Review needs a watch that is ready. Reviewing a copy of a watch leaves the watch as it is.
func (w *Watch) Review(c Case) Verdict {
	r := &review{Case: c, watch: w, size: w.size, now: scheduler.Mean(w.readings)}
	wantedBefore := w.wantedChange
	w.wantedChange = false
	if err := r.prepare(); err != nil {
		r.say("It was not sized, because %v.", err)
		return r.Verdict
	}
	r.bound()
	r.diagnose()
	if wanted := r.decide(); !wanted.Equal(r.size) {
		r.Wanted = wanted
		r.findWay(wanted)
	}
	r.Confirmed = r.Confirmed || w.wantedChange && wantedBefore
	return r.Verdict
}

func (r *review) say(format string, args ...any) {
	r.Reasons = append(r.Reasons, fmt.Sprintf(format, args...))
}

func (r *review) prepare() error {
	t, own := *r.Topology, &r.Topology.Settings.Scaling
	if t.Costs == nil {
		if costs := telemetry.Estimate(&t, r.Observation); costs.Validate() == nil {
			t.Costs = costs
		}
	}
	demand, basis := demandOf(r.watch.readings, own.Target, r.Control.Interval, r.Control.Scaling.CatchUp)
	r.Demand, r.Reasons = demand, []string{basis}
	// However sure a forecast is of itself, it has not been measured.
	const mostRise = 2
	if rise := min(r.Rise, mostRise*demand); rise > demand && own.Target == 0 {
		r.say("Its input is forecast to reach %.0f within %s.", r.Rise, r.Control.Forecasting.Horizon)
		demand, r.Demand = rise, rise
	}
	sizing, err := r.Cluster.Sizing(&t, r.Round)
	if err != nil {
		return err
	}
	sizing.Demand, sizing.LatencyMillis, sizing.Tuning = demand, own.LatencyMillis, r.Control.Scaling.Tuning(own.Utilization)
	sizing.Readings, sizing.Trials = r.watch.readings, r.State.Climb.Trials
	r.sizing = sizing
	r.loads = r.sizing.Loads()
	return nil
}

// decide is the size that the topology should have now.
func (r *review) decide() scheduler.Size {
	if pending := r.pendingLimit(); pending > 0 {
		wanted := r.size.Clone()
		wanted.MaxSpoutPending, r.watch.wantedChange, r.watch.wishes = pending, true, nil
		return wanted
	}
	r.lowerToReach()
	answer, err := ask(r.Scaler, r.sizing)
	if err != nil {
		r.say("Its policy gave no answer, so nothing changes: %v.", err)
		return r.size
	}
	r.Reasons = append(r.Reasons, answer.Reasons...)
	asked := r.size.Clone()
	for id, now := range asked.Executors {
		asked.Executors[id] = cmp.Or(answer.Size.Executors[id], now)
	}
	asked.Workers = cmp.Or(answer.Size.Workers, asked.Workers)
	wanted := clamp(asked, r.sizing.Least, r.sizing.Most)
	if !wanted.Equal(asked) {
		r.say("Its bounds cut that down: %s.", wanted.Changes(asked))
	}
	if limit := r.State.Limit; r.Now.Before(limit.Until) {
		r.say("Until %s it stays within the size that it went back to. %s", limit.Until.Format(time.RFC3339), limit.Reason)
	}
	return r.placeable(r.guard(wanted))
}

func ask(scaler scheduler.Scaler, s *scheduler.Sizing) (answer scheduler.Scaling, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return scaler.Scale(s)
}
