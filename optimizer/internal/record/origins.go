package record

import (
	"slices"
	"strconv"
	"strings"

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
	if i := slices.IndexFunc(r.Origins, func(o Origin) bool { return o.Name == name }); i >= 0 {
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
	return slices.ContainsFunc(r.Changes, func(a Action) bool {
		return a.Open() && (a.Name == name || a.Resize != nil && a.Resize.Copy.Name == name)
	})
}

// Migrate brings a record that was just read up to date, and says whether it must be written.
// Before version 4, a copy was known by its name alone.
func (r *Record) Migrate(s *scheduler.Snapshot) bool {
	if r.Version == Version {
		return false
	}
	for _, a := range r.Changes {
		if a.Open() && a.Resize != nil && a.Resize.Copy.Name != "" {
			first, _ := r.stemOf(a.Name)
			r.Origins = append(r.Origins, Origin{Name: a.Resize.Copy.Name, Of: first, Replaces: a.Topology})
		}
	}
	awaited, namesakes := slices.Clone(r.Origins), map[string][]*scheduler.Topology{}
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if !slices.ContainsFunc(awaited, func(o Origin) bool { return o.Name == t.Name }) {
			first, _ := r.stemOf(t.Name)
			namesakes[first] = append(namesakes[first], t)
		}
	}
	for i := range s.Topologies {
		t := &s.Topologies[i]
		first, numbered := r.stemOf(t.Name)
		tracked := slices.ContainsFunc(r.Scalings, func(s Scaling) bool { return s.Topology == t.ID && s.Name == first })
		// Of several with one stem, at most one is a copy, and only the autoscaler's entry can tell which.
		if numbered && slices.Contains(namesakes[first], t) && (tracked || len(namesakes[first]) == 1) {
			r.Origins = append(r.Origins, Origin{Name: t.Name, ID: t.ID, Of: first})
		}
	}
	r.Version = Version
	return true
}

// stemOf takes a copy's number off the name, if an action has had that number.
func (r *Record) stemOf(name string) (first string, numbered bool) {
	stem := strings.TrimRight(name, "0123456789")
	number, err := strconv.Atoi(name[len(stem):])
	first, marked := strings.CutSuffix(stem, scheduler.CopyMark)
	if err != nil || !marked || first == "" || number > r.Actions {
		return name, false
	}
	return first, true
}
