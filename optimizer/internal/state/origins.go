package state

import (
	"cmp"
	"slices"
	"time"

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
	// Temporary means that the copy is to give way to one of the first name. Retry is when that is tried again.
	Temporary bool      `json:"temporary,omitempty"`
	Retry     time.Time `json:"retry,omitzero"`
}

// Origin returns that of the copy with the name, or nil.
func (r *Record) Origin(name string) *Origin {
	i := slices.IndexFunc(r.Origins, func(o Origin) bool { return o.Name == name })
	if i < 0 {
		return nil
	}
	return &r.Origins[i]
}

// ExpectCopy notes one of the topology that is about to be submitted.
func (r *Record) ExpectCopy(c Copy, of *scheduler.Topology) {
	r.Origins = append(slices.DeleteFunc(r.Origins, func(o Origin) bool { return o.Name == c.Name }),
		Origin{Name: c.Name, Of: of.FirstName(), Replaces: of.ID, Temporary: c.Temporary})
}

// FirstName is the first name of a copy, and any other name as it is.
func (r *Record) FirstName(name string) string {
	return cmp.Or(r.Origin(name), &Origin{Of: name}).Of
}

// Identify marks the copies in the snapshot, and forgets those that are gone.
func (r *Record) Identify(s *scheduler.Snapshot) {
	var kept []Origin
	for _, o := range r.Origins {
		i := slices.IndexFunc(s.Topologies, func(t scheduler.Topology) bool { return t.Name == o.Name })
		inAction := r.inOpenAction(o.Name)
		// The owner may have submitted the first name meanwhile.
		if i >= 0 && o.ID == "" && inAction && (o.Name != o.Of || s.Topologies[i].Settings.Scaling.Replaces == o.Replaces) {
			o.ID = s.Topologies[i].ID
		}
		runs := i >= 0 && s.Topologies[i].ID == o.ID
		if runs {
			s.Topologies[i].Replaces = o.Replaces
		}
		if runs && o.Name != o.Of {
			s.Topologies[i].CopyOf = o.Of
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
