package httpapi

import (
	"net/http"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// drain shows what draining the host would do, and orders that if the request says so.
func (s *Server) drain(r *http.Request, request api.DrainRequest) (api.Drain, *action.Refusal) {
	v, refusal := s.Path.View()
	if refusal != nil {
		return api.Drain{}, refusal
	}
	host := r.PathValue("host")
	p := action.Proposal{
		Change: action.Drain{Host: host, Batch: request.Batch, PauseSecs: request.PauseSecs, Force: request.Force},
	}
	planned := s.Path.Preview(v, p)
	view := describeDrain(v, planned, planned.Drain(host), v.Survey(planned))
	view.State, view.ActionID, view.Paused = api.DrainPlanned, "", false
	refusal = s.command(v, request.Apply, p, "The admin drained %s.", host)
	switch {
	case refusal != nil && (refusal.Code == action.NoRoom || refusal.Code == action.Forbidden):
		// The plan shows which workers are the cause.
		view.Refusal, refusal = refusal.Text, nil
	case request.Apply:
		view.State = api.DrainPending
	}
	return view, refusal
}

func (s *Server) undrain(host string) (api.Drain, *action.Refusal) {
	v, refusal := s.Path.View()
	if refusal == nil {
		refusal = s.command(v, true, action.Proposal{Change: action.Undrain{Host: host}}, "The admin opened %s.", host)
	}
	return api.Drain{Host: host, State: api.DrainPending}, refusal
}

// describeDrains includes those on their way into the record, or out of it.
func describeDrains(v action.View, stored, rec *state.Record) (views []api.Drain) {
	all := rec.Clone()
	for _, d := range stored.Drains {
		if rec.Drain(d.Host) == nil {
			all.Drains = append(all.Drains, d)
		}
	}
	if v.Snapshot == nil || len(all.Drains) == 0 {
		return nil
	}
	survey := v.Survey(&all)
	for _, d := range all.Drains {
		view, known := describeDrain(v, rec, &d, survey), stored.Drain(d.Host)
		if rec.Drain(d.Host) == nil || known == nil ||
			known.Batch != d.Batch || known.PauseSecs != d.PauseSecs || known.Force != d.Force {
			view.State = api.DrainPending
		}
		views = append(views, view)
	}
	return views
}

// describeDrain goes by a survey that includes its host.
func describeDrain(v action.View, rec *state.Record, d *state.Drain, survey scheduler.Evacuation) api.Drain {
	states := map[state.Stage]api.DrainState{
		state.Emptying: api.DrainMoving, state.Blocked: api.DrainBlocked, state.Empty: api.DrainEmpty,
	}
	stage, cause := v.Progress(rec, d.Host, survey)
	view := api.Drain{
		Host: d.Host, ActionID: d.ActionID, Since: d.Since, Batch: d.Batch, PauseSecs: d.PauseSecs,
		State: states[stage], Cause: cause, Evacuation: survey.Of(d.Host),
	}
	view.Paused = stage == state.Blocked && len(view.Moves) > 0
	return view
}
