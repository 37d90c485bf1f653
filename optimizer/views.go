package optimizer

import (
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/exposition"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
)

func (o *Optimizer) status() api.Status { return o.statusBy(o.picture.Load(), o.options.Now()) }

func (o *Optimizer) statusBy(picture *telemetry.Picture, now time.Time) api.Status {
	status, rec := o.journal.Status(), o.orders.current()
	status.Warnings = o.withOwnWarnings(status.Warnings)
	status.Drains, status.Pauses, status.Nodes = o.orders.drains(now), o.orders.pauses(now), picture.NodesAt(now)
	plugins := o.plugins(false)
	status.Goals, status.Hosts = o.orders.goals(now), describeHosts(&rec)
	if view := o.consolidation.Load(); view != nil {
		status.ConsolidationAdvised = view.Advised
	}
	if round := o.leading(now); round != nil {
		status.Leading, status.Nimbus = true, round.nimbus
	}
	status.Choice, status.Plugins = plugins.Strategy, plugins.Plugins
	for i := range rec.Changes {
		if a := &rec.Changes[i]; a.Open() || now.Before(a.Until) || now.Sub(a.Last().Time) < actions.Shown {
			view := describeAction(a)
			view.Pending = a.Open() && a.Resize != nil && a.Resize.ByAdmin && !slices.Contains(o.orders.openResizes(), a.ActionID)
			status.Actions = append(status.Actions, view)
		}
	}
	for _, s := range rec.SpoutStops {
		status.Actions = append(status.Actions, api.Action{
			ID: s.ActionID, Topology: s.Name, Stage: string(s.Stage), Since: s.Since, Reasons: []string{s.Reason},
		})
	}
	for i := range status.Topologies {
		o.addMeasurements(&status.Topologies[i], picture, now)
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	status.Reports = o.reports
	status.Reports.Rejected = maps.Clone(o.reports.Rejected)
	if o.pollFailure != "" {
		status.Warnings = append(status.Warnings, o.pollFailure)
	}
	return status
}

func (o *Optimizer) explain(nameOrID string) (api.Explanation, error) {
	e, err := o.journal.Explain(nameOrID)
	if err != nil {
		return e, err
	}
	picture, now, rec := o.picture.Load(), o.options.Now(), o.orders.current()
	o.addMeasurements(&e.Topology, picture, now)
	e.Observation, e.Forecast = picture.ObservationAt(e.ID, now), o.describeForecast(e.ID)
	if a := rec.Change(e.Name); a != nil {
		e.Action = new(describeAction(a))
	}
	return e, nil
}

func (o *Optimizer) addMeasurements(t *api.Topology, picture *telemetry.Picture, now time.Time) {
	measured := picture.Of(t.ID, now)
	t.Load, t.Restarts, t.CrashLoops = picture.Load(t.ID, now), measured.Restarts, measured.CrashLoops
	t.LoadUnknown = measured.Unmeasurable
	t.Scaling = o.autoscaler.of(t.ID).advice
	o.mutex.Lock()
	defer o.mutex.Unlock()
	t.Advice = o.advice[t.ID]
}

func describeAction(a *record.Action) api.Action {
	last := a.Last()
	view := api.Action{ID: a.ActionID, Topology: a.Name, Stage: string(last.Stage), Since: last.Time, Reasons: last.Reasons, CooldownUntil: a.Until}
	if len(a.Steps) > 0 {
		view.Began = a.Steps[0].Time
	}
	return view
}

func (o *Optimizer) exposed() exposition.State {
	picture, now := o.picture.Load(), o.options.Now()
	state := exposition.State{Status: o.statusBy(picture, now), Picture: picture, Now: now, Leading: o.leading(now) != nil}
	state.StoreWorks, state.Energy = o.store != nil && o.store.Working(), o.describeEnergy()
	return state
}
