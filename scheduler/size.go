package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Size is how large a topology runs.
type Size struct {
	// Workers is what it requests, which means nothing under PackResources.
	Workers int `json:"workers"`
	// Executors is by component, for the user's spouts and bolts.
	Executors map[string]int `json:"executors"`
	// MaxSpoutPending is zero for no limit.
	MaxSpoutPending int `json:"max_spout_pending,omitempty"`
}

// Size is the present one.
func (t *Topology) Size() Size {
	s := Size{Workers: t.RequestedWorkers, Executors: make(map[string]int, len(t.Components)), MaxSpoutPending: t.Settings.MaxSpoutPending}
	for i := range t.Components {
		if c := &t.Components[i]; c.Kind != System && len(c.Executors) > 0 {
			s.Executors[c.ID] = len(c.Executors)
		}
	}
	return s
}

// Clone returns a copy that can be changed.
func (s Size) Clone() Size {
	s.Executors = maps.Clone(s.Executors)
	return s
}

// Equal says whether the two are the same in all.
func (s Size) Equal(other Size) bool {
	return s.Workers == other.Workers && s.MaxSpoutPending == other.MaxSpoutPending && maps.Equal(s.Executors, other.Executors)
}

// Total is the executors of all components.
func (s Size) Total() (executors int) {
	for _, n := range s.Executors {
		executors += n
	}
	return executors
}

// Growth is the largest share by which the workers, the pending limit or a component's executors exceed those before, or zero.
func (s Size) Growth(before Size) float64 {
	growth := max(float64(s.Workers)/float64(max(1, before.Workers)), float64(s.MaxSpoutPending)/float64(max(1, before.MaxSpoutPending)), 1)
	for id, n := range s.Executors {
		growth = max(growth, float64(n)/float64(max(1, before.Executors[id])))
	}
	return growth - 1
}

// Changes words the differences from the size before, as in "split 2 → 5, workers 1 → 2".
func (s Size) Changes(before Size) string {
	var changes []string
	note := func(what string, from, to int) {
		if from != to {
			changes = append(changes, fmt.Sprintf("%s %d → %d", what, from, to))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.Executors)) {
		note(id, before.Executors[id], s.Executors[id])
	}
	note("workers", before.Workers, s.Workers)
	note("topology.max.spout.pending", before.MaxSpoutPending, s.MaxSpoutPending)
	if changes == nil {
		return "the same size"
	}
	return strings.Join(changes, ", ")
}

// Tasks is the most executors that a rebalance can give the component.
func (c *Component) Tasks() (tasks int) {
	for _, e := range c.Executors {
		tasks += e.Tasks()
	}
	return tasks
}

// Component finds one by its id, or returns nil.
func (t *Topology) Component(id string) *Component {
	if i := slices.IndexFunc(t.Components, func(c Component) bool { return c.ID == id }); i >= 0 {
		return &t.Components[i]
	}
	return nil
}

// WithinTasks is as much of the size as a rebalance can reach.
func (t *Topology) WithinTasks(s Size) Size {
	s = s.Clone()
	for i := range t.Components {
		if c := &t.Components[i]; s.Executors[c.ID] > c.Tasks() {
			s.Executors[c.ID] = c.Tasks()
		}
	}
	return s
}

// Resized is the topology in the round of a rebalance to the size. If that exceeds its tasks, it is a copy that has no workers yet.
func (t *Topology) Resized(s Size) Topology {
	resized, asCopy := *t, !t.WithinTasks(s).Equal(s)
	resized.Workers, resized.Previous, resized.Rebalancing, resized.CutAfter = nil, t.Workers, true, nil
	if asCopy {
		resized.Previous, resized.Rebalancing = nil, false
	}
	resized.RequestedWorkers, resized.Settings.MaxSpoutPending, resized.Components = s.Workers, s.MaxSpoutPending, slices.Clone(t.Components)
	next := 1
	for i := range resized.Components {
		c := &resized.Components[i]
		executors, sized := s.Executors[c.ID]
		if !sized {
			executors = len(c.Executors)
		}
		if !asCopy && len(c.Executors) > 0 {
			next = c.Executors[0].FirstTask
		}
		tasks := max(c.Tasks(), executors)
		c.Executors, next = splitTasks(next, tasks, executors), next+tasks
	}
	return resized
}

// splitTasks does as Nimbus does: contiguous ranges, the larger first.
func splitTasks(first, tasks, executors int) []Executor {
	split := make([]Executor, executors)
	for i := range split {
		count := (tasks + executors - 1 - i) / executors
		split[i], first = Executor{FirstTask: first, LastTask: first + count - 1}, first+count
	}
	return split
}
