package httpapi

import (
	"net/http"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// pause begins or ends one. That of a topology which is gone ends by its name.
func (s *Server) pause(r *http.Request) (api.Pause, *action.Refusal) {
	v, refusal := s.Path.View()
	if refusal != nil {
		return api.Pause{}, refusal
	}
	name := r.URL.Query().Get("topology")
	t := v.Snapshot.Find(name)
	if t != nil && s.Path.Record().Pause(name) == nil {
		name = t.FirstName()
	}
	view := api.Pause{Topology: name, Pending: true}
	switch {
	case r.Method == http.MethodDelete:
		return view, s.command(v, true, action.Proposal{Change: action.Resume{Name: name}}, "The admin ended a pause.")
	case name != "" && t == nil:
		return view, action.NoTopology(name)
	default:
		return view, s.command(v, true, action.Proposal{Change: action.Pause{Name: name}}, "The admin ordered a pause.")
	}
}

// describePauses includes those on their way into the record, or out of it.
func describePauses(stored, rec *state.Record) (views []api.Pause) {
	for _, p := range stored.Pauses {
		views = append(views, api.Pause{Topology: p.Topology, Since: p.Since, Pending: rec.Pause(p.Topology) == nil})
	}
	for _, p := range rec.Pauses {
		if stored.Pause(p.Topology) == nil {
			views = append(views, api.Pause{Topology: p.Topology, Since: p.Since, Pending: true})
		}
	}
	return views
}
