package autoscale

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// review is one topology's, in progress.
type review struct {
	*policy.Review
	policy.Verdict
	Observation *scheduler.Observation
	State       state.Scaling
	scaler      scheduler.Scaler
	watch       *watch
	sizing      *scheduler.Sizing
	bounds      *scheduler.Bounds
	size        scheduler.Size
	now         scheduler.Reading
	loads       []scheduler.Load
	hotKeys     map[string]hotKey
	// confirmed means that a change has been due for long enough.
	confirmed bool
	// overloaded means that growth need not wait for that, and that the last reading alone counts.
	overloaded bool
	// explained means that the spouts are known to wait for another cause than their limit.
	explained bool
	// obstacle is the last that was found in the way of the wanted size.
	obstacle string
}

// shortOf is the share of its demand below which a topology falls short, and not just by the noise in measuring.
const shortOf = 0.98

// reviewSize fills the verdict in. It needs a watch that is ready, of which a copy leaves the watch as it is.
func reviewSize(all *policy.Review, v policy.Verdict, w *watch, scaler scheduler.Scaler) policy.Verdict {
	r := &review{
		Review: all, Verdict: v, Observation: all.Measured(v.Topology).Observation,
		State:  *cmp.Or(all.Record.Scaling(v.Topology.Name), &state.Scaling{}),
		scaler: scaler, watch: w, size: w.size, now: scheduler.Mean(w.readings),
	}
	r.overloaded = w.overloaded() && v.Topology.Settings.Scaling.Target == 0
	if r.overloaded {
		r.now = w.readings[len(w.readings)-1]
		r.now.Rate, r.now.Saturated = w.inflows[FewestReadings-1].done, true
	}
	wantedBefore := w.wantedChange
	w.wantedChange = false
	err := r.prepare()
	if err != nil {
		r.say("It was not sized, because %v.", err)
		return r.Verdict
	}
	r.bound()
	r.diagnose()
	wanted := r.decide()
	if !wanted.Equal(r.size) {
		r.Size.Wanted, r.confirmed = wanted, r.confirmed || w.wantedChange && (wantedBefore || r.urgent(wanted))
		r.advise(r.findWay(wanted))
	} else {
		r.leaveSlowHost(wantedBefore)
	}
	return r.Verdict
}

func (r *review) urgent(size scheduler.Size) bool {
	return r.overloaded && size.Total() > r.size.Total()
}

func (r *review) say(format string, args ...any) {
	r.Reasons = append(r.Reasons, fmt.Sprintf(format, args...))
}

func (r *review) prepare() error {
	t, own := *r.Topology, &r.Topology.Settings.Scaling
	if t.Costs == nil {
		costs := telemetry.Estimate(&t, r.Observation)
		if costs.Validate() == nil {
			t.Costs = costs
		}
	}
	demand, basis := demandOf(r.watch.readings, own.Target, r.Config.Interval, r.Config.Scaling.CatchUp)
	if r.overloaded {
		demand, basis = toClear(*r.now.InputRate, *r.now.Lag, r.Config.Scaling.CatchUp)
	}
	r.Size.Demand, r.Reasons = demand, []string{basis}
	// However sure a forecast is of itself, it has not been measured.
	const mostRise = 2
	forecast := r.Outlooks.Inputs[t.ID].Rise(r.Now.Add(r.Config.Forecasting.Horizon))
	rise := min(forecast, mostRise*demand)
	if rise > demand && own.Target == 0 {
		r.say("Its input is forecast to reach %.0f within %s.", forecast, r.Config.Forecasting.Horizon)
		demand, r.Size.Demand = rise, rise
	}
	if demand > 0 && r.now.Rate == 0 && t.Costs == nil {
		return errors.New("it has no input, and what its tuples cost is unknown")
	}
	sizing, err := r.Cluster().Sizing(&t, r.Strategies())
	if err != nil {
		return err
	}
	sizing.Demand, sizing.LatencyMillis = demand, own.LatencyMillis
	sizing.Tuning = r.Config.Scaling.Tuning(own.Utilization)
	sizing.Readings, sizing.Trials = r.watch.readings, r.State.Climb.Trials
	r.sizing, r.hotKeys = sizing, r.findHotKeys()
	for bolt, hot := range r.hotKeys {
		sizing.SetHotKey(bolt, hot.share)
	}
	r.loads = r.sizing.Loads()
	return nil
}

// decide is the size that the topology should have now.
func (r *review) decide() scheduler.Size {
	pending, isCause := r.pendingLimit()
	if isCause {
		wanted := r.size.Clone()
		wanted.MaxSpoutPending, r.watch.wantedChange, r.watch.wishes = pending, true, nil
		return wanted
	}
	r.lowerToReach()
	answer, err := ask(r.scaler, r.sizing)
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
	limit := r.State.Limit
	if r.Now.Before(limit.Until) {
		r.say("Until %s it stays within the size that it went back to. %s",
			limit.Until.Format(time.RFC3339), limit.Reason)
	}
	return r.placeable(r.guard(wanted))
}

func ask(scaler scheduler.Scaler, s *scheduler.Sizing) (answer scheduler.Scaling, err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return scaler.Scale(s)
}
