package autoscale

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// bound sets the sizing's limits. They always allow the present size, so that a change of settings alone restarts nothing.
func (r *review) bound() {
	t, s, admin := r.Topology, r.sizing, &r.Control.Scaling
	own := &t.Settings.Scaling
	s.Least, s.Most = r.size.Clone(), r.size.Clone()
	if s.Settings.Packing != scheduler.PackResources {
		s.Least.Workers = min(r.size.Workers, max(1, cmp.Or(own.MinWorkers, t.Settings.SubmittedWorkers)))
		s.Most.Workers = max(r.size.Workers, min(admin.MaxWorkers, cmp.Or(own.MaxWorkers, admin.MaxWorkers)))
	}
	for c := range t.Components {
		component := &t.Components[c]
		id, now := component.ID, len(component.Executors)
		if _, sized := r.size.Executors[id]; !sized || slices.Contains(own.Fixed, id) {
			continue
		}
		least := cmp.Or(own.MinExecutors[id], own.MinExecutors[""], 1)
		most := min(admin.MaxExecutors, cmp.Or(own.MaxExecutors[id], own.MaxExecutors[""], admin.MaxExecutors))
		if component.Kind == scheduler.Spout {
			// A spout never shrinks: a task with no partition blocks its thread, and would starve one that reads beside it.
			// A further task of a spout without partitions might emit the same tuples again.
			partitions := r.now.Components[c].Partitions
			least, most = max(least, now), min(most, cmp.Or(partitions, component.Tasks()))
		}
		s.Least.Executors[id], s.Most.Executors[id] = min(now, least), max(now, most)
	}
	if limit := r.State.Limit; r.Now.Before(limit.Until) && limit.Floor {
		s.Least = clamp(limit.Size, s.Least, r.size)
	} else if r.Now.Before(limit.Until) {
		s.Most = clamp(limit.Size, r.size, s.Most)
	}
}

// clamp has just the components of the bounds.
func clamp(size, least, most scheduler.Size) scheduler.Size {
	within := least.Clone()
	for id := range within.Executors {
		within.Executors[id] = min(max(size.Executors[id], least.Executors[id]), most.Executors[id])
	}
	within.Workers = min(max(size.Workers, least.Workers), most.Workers)
	return within
}
