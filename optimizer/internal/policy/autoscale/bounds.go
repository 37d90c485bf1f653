package autoscale

import (
	"github.com/stormvane/stormvane/scheduler"
)

// bound sets the sizing's limits.
func (r *review) bound() {
	s := r.sizing
	r.bounds = r.Bounds(s.Topology, r.State.Goal.Consent)
	s.Least, s.Most = r.size.Clone(), r.size.Clone()
	if s.Settings.Packing != scheduler.PackResources {
		s.Least.Workers, s.Most.Workers = r.bounds.Workers.Least.Count, r.bounds.Workers.Most.Count
	}
	for id, allowed := range r.bounds.Executors {
		s.Least.Executors[id], s.Most.Executors[id] = allowed.Least.Count, allowed.Most.Count
	}
	limit := r.State.Limit
	if r.Now.Before(limit.Until) && limit.Floor {
		s.Least = clamp(limit.Size, s.Least, r.size)
	} else if r.Now.Before(limit.Until) {
		s.Most = clamp(limit.Size, r.size, s.Most)
	}
}

// placeable goes as far towards the size as the bounds on its placement allow, if that is still worth a restart.
func (r *review) placeable(wanted scheduler.Size) scheduler.Size {
	if wanted.Equal(r.size) {
		return wanted
	}
	obstacle := r.bounds.CheckPlan(r.sizing, wanted)
	if obstacle == nil {
		return wanted
	}
	r.say("It cannot go as far as %s: %v.", wanted.Changes(r.size), obstacle)
	steps := max(wanted.Total()-r.size.Total(), r.size.Total()-wanted.Total(), r.size.Workers-wanted.Workers, 1)
	allowed, refused := 0, steps
	for refused-allowed > 1 {
		step := (allowed + refused) / 2
		if r.bounds.CheckPlan(r.sizing, between(r.size, wanted, step, steps)) == nil {
			allowed = step
		} else {
			refused = step
		}
	}
	size := between(r.size, wanted, allowed, steps)
	grows := size.Growth(r.size) > 0
	if grows && r.gains(size) || !grows && r.worthShrinking(size) {
		return size
	}
	return r.size
}

// between is so many of the steps from one size to the other.
func between(from, to scheduler.Size, step, steps int) scheduler.Size {
	size := from.Clone()
	for id, n := range from.Executors {
		size.Executors[id] += (to.Executors[id] - n) * step / steps
	}
	size.Workers += (to.Workers - from.Workers) * step / steps
	return size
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
