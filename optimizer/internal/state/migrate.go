package state

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// Migrate brings a record that was just read up to date, and says whether it must be written.
func (r *Record) Migrate(s *scheduler.Snapshot) bool {
	if r.Version == Version {
		return false
	}
	r.namePolicies()
	r.findOrigins(s)
	r.dropStormsComponents()
	r.Version = Version
	return true
}

// namePolicies goes by what only one of the first release's policies would set.
func (r *Record) namePolicies() {
	for i := range r.Actions {
		a := &r.Actions[i]
		switch {
		case a.Consolidation:
			a.Policy, a.Consolidation = "consolidate", false
		case a.Resize != nil:
			a.Policy, a.Approved = "autoscale", a.Approved || a.Resize.ByAdmin
		default:
			a.Policy = "relocate"
		}
	}
}

// dropStormsComponents is for sizes from before version 4, which counted the checkpoints' spout and Trident's
// coordinators among the user's components.
func (r *Record) dropStormsComponents() {
	drop := func(sizes ...scheduler.Size) {
		for _, size := range sizes {
			maps.DeleteFunc(size.Executors, func(id string, _ int) bool { return scheduler.IsStormsComponent(id) })
		}
	}
	for _, a := range r.Actions {
		if a.Resize != nil {
			drop(a.Resize.From, a.Resize.To)
		}
	}
	for _, s := range r.Scalings {
		drop(s.Size, s.Limit.Size, s.Climb.Best.Size)
	}
}

// findOrigins goes by names, which alone told a copy before version 4.
func (r *Record) findOrigins(s *scheduler.Snapshot) {
	for _, a := range r.Actions {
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
		tracked := slices.ContainsFunc(r.Scalings,
			func(s Scaling) bool { return s.Topology == t.ID && s.Name == first })
		// Of several with one stem, at most one is a copy, and only the autoscaler's entry can tell which.
		if numbered && slices.Contains(namesakes[first], t) && (tracked || len(namesakes[first]) == 1) {
			r.Origins = append(r.Origins, Origin{Name: t.Name, ID: t.ID, Of: first})
		}
	}
}

// stemOf takes a copy's number off the name, if an action has had that number.
func (r *Record) stemOf(name string) (first string, numbered bool) {
	stem := strings.TrimRight(name, "0123456789")
	number, err := strconv.Atoi(name[len(stem):])
	first, marked := strings.CutSuffix(stem, scheduler.CopyMark)
	if err != nil || !marked || first == "" || number > r.ActionCount {
		return name, false
	}
	return first, true
}
