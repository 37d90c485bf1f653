package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

const scaleKey = "topology.stormvane.scale."

// Terms is what bears on a topology's bounds, besides its own settings.
type Terms struct {
	Settings Settings
	// Observation is nil if there is none.
	Observation *Observation
	// MaxWorkers and MaxExecutors are the admin's. Zero is no limit.
	MaxWorkers, MaxExecutors int
	// SlotsOnItsHosts is set where another scheduler places it, which may allow it no other host.
	SlotsOnItsHosts int
	// OwnerAgrees is the admin's --owner-agrees.
	OwnerAgrees bool
}

// Bound is one end of a range. Why is a clause that names what sets it.
type Bound struct {
	Count int
	Why   string
}

// Range is the counts that are allowed.
type Range struct{ Least, Most Bound }

// Bounds is the sizes that the autoscaler and a prediction may give a topology.
// They always allow the present one, so that a change of settings alone restarts nothing.
type Bounds struct {
	// Workers binds the request under PackWorkers. Under PackResources only its Most binds, and that the placement.
	Workers Range
	// Executors is by component.
	Executors map[string]Range
	// OneWorker means that it has one, and lacks its owner's word for more.
	OneWorker bool

	topology *Topology
	terms    Terms
}

// Bounds works out those of the topology as it is.
func (t *Topology) Bounds(terms Terms) *Bounds {
	b := &Bounds{Executors: map[string]Range{}, topology: t, terms: terms}
	b.OneWorker = !terms.OwnerAgrees && t.needsWordToSplit(terms.Settings, len(t.Running()))
	b.Workers = b.workerRange()
	for id := range t.Size().Executors {
		b.Executors[id] = b.executorRange(t.Component(id))
	}
	return b
}

func (b *Bounds) workerRange() Range {
	t, own := b.topology, &b.topology.Settings.Scaling
	r, now := anyCount(), t.RequestedWorkers
	if b.terms.Settings.Packing == PackResources {
		now = len(t.Running())
	} else {
		r.raise(cmp.Or(own.MinWorkers, t.Settings.SubmittedWorkers),
			"of "+scaleKey+"min.workers, which by default is topology.workers")
		r.lower(b.terms.MaxWorkers, "of stormvane.scale.max.workers")
	}
	r.lower(own.MaxWorkers, "of "+scaleKey+"max.workers")
	r.lower(b.terms.SlotsOnItsHosts, "its hosts have no more slots, and the scheduler that places it may allow it no others")
	if b.OneWorker {
		r.lower(1, splitNeedsWord)
	}
	return r.allowing(now)
}

func (b *Bounds) executorRange(c *Component) Range {
	r, own, now := anyCount(), &b.topology.Settings.Scaling, len(c.Executors)
	if slices.Contains(own.Fixed, c.ID) {
		fixed := Bound{Count: now, Why: "of " + scaleKey + "fixed"}
		return Range{Least: fixed, Most: fixed}
	}
	r.raise(cmp.Or(own.MinExecutors[c.ID], own.MinExecutors[""]), "of "+scaleKey+"min.executors")
	r.lower(cmp.Or(own.MaxExecutors[c.ID], own.MaxExecutors[""]), "of "+scaleKey+"max.executors")
	r.lower(b.terms.MaxExecutors, "of stormvane.scale.max.executors")
	if c.Kind != Spout {
		return r.allowing(now)
	}
	r.raise(now, "a spout never shrinks: a task with nothing to read would starve one in the same thread")
	if partitions := b.partitions(c.ID); partitions > 0 {
		r.lower(partitions, "each needs a partition")
	} else {
		r.lower(c.Tasks(), "each further task of a spout might read the whole input again")
	}
	return r.allowing(now)
}

// partitions is zero where they are unknown.
func (b *Bounds) partitions(spout string) int {
	if b.terms.Observation == nil {
		return 0
	}
	load := b.terms.Observation.Component(spout)
	if load == nil || load.Completeness < 1 {
		return 0
	}
	return load.Partitions
}

// Check names the first bound that the size breaks. CheckPlacement has those that depend on where executors go.
func (b *Bounds) Check(size Size) error {
	for _, id := range slices.Sorted(maps.Keys(size.Executors)) {
		err := b.Executors[id].Check("executors of "+id, size.Executors[id])
		if err != nil {
			return err
		}
	}
	if b.terms.Settings.Packing == PackResources {
		return nil
	}
	return b.Workers.Check("workers", size.Workers)
}

// Check says which end the count is beyond, if any.
func (r Range) Check(what string, count int) error {
	switch {
	case count < r.Least.Count:
		return fmt.Errorf("the %s cannot be fewer than %d, because %s", what, r.Least.Count, r.Least.Why)
	case count > r.Most.Count:
		return fmt.Errorf("the %s cannot be more than %d, because %s", what, r.Most.Count, r.Most.Why)
	default:
		return nil
	}
}

func anyCount() Range {
	return Range{Least: Bound{Count: 1, Why: "it needs one"}, Most: Bound{Count: math.MaxInt32}}
}

func (r *Range) raise(least int, why string) {
	if least > r.Least.Count {
		r.Least = Bound{Count: least, Why: why}
	}
}

// lower takes zero for no limit.
func (r *Range) lower(most int, why string) {
	if most > 0 && most < r.Most.Count {
		r.Most = Bound{Count: most, Why: why}
	}
}

func (r *Range) allowing(now int) Range {
	r.Least.Count, r.Most.Count = min(r.Least.Count, now), max(r.Most.Count, now)
	return *r
}
