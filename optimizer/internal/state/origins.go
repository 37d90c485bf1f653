package state

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// Origin says where a copy came from. It lasts as long as the copy does.
type Origin struct {
	// Name and ID are the copy's. It has no id until a round has shown it.
	Name string `json:"name"`
	ID   string `json:"id,omitempty"`
	// Of is the first name, and Replaces the id of the topology that it was made from.
	Of       string `json:"of"`
	Replaces string `json:"replaces,omitempty"`
}

// FirstName is the first name of a copy, and any other name as it is.
func (r *Record) FirstName(name string) string {
	i := slices.IndexFunc(r.Origins, func(o Origin) bool { return o.Name == name })
	if i >= 0 {
		return r.Origins[i].Of
	}
	return name
}

// Identify marks the copies in the snapshot, and forgets those that are gone.
func (r *Record) Identify(s *scheduler.Snapshot) {
	var kept []Origin
	for _, o := range r.Origins {
		i := slices.IndexFunc(s.Topologies, func(t scheduler.Topology) bool { return t.Name == o.Name })
		inAction := r.inOpenAction(o.Name)
		if i >= 0 && o.ID == "" && inAction {
			o.ID = s.Topologies[i].ID
		}
		runs := i >= 0 && s.Topologies[i].ID == o.ID
		if runs {
			s.Topologies[i].CopyOf, s.Topologies[i].Replaces = o.Of, o.Replaces
		}
		if runs || inAction {
			kept = append(kept, o)
		}
	}
	r.Origins = kept
}

func (r *Record) inOpenAction(name string) bool {
	return slices.ContainsFunc(r.Actions, func(a Action) bool {
		return a.Open() && (a.Name == name || a.Resize != nil && a.Resize.Copy.Name == name)
	})
}
