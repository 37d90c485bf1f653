package prediction

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
)

// bounds are the autoscaler's, and narrower where that would rely on measuring what the model does not know.
func (q *Question) bounds() *scheduler.Bounds {
	s, terms := q.Subject, q.Terms
	terms.Settings = q.Cluster.review.Settings
	// Whoever has the file has the owner's part, so asking for more workers is the owner's word.
	terms.OwnerAgrees = terms.OwnerAgrees || !s.running && max(q.MostWorkers, q.Fixed.Workers) > 1
	present := s.topology
	if !s.running {
		present = s.at(s.present)
	}
	b := present.Bounds(terms)
	keep, priced := "", present
	priced.Costs = &scheduler.Costs{}
	if present.Settings.Scaling.LatencyMillis > 0 && (q.Target == 0 || !priced.KnowsLatency()) {
		keep = "it has a latency limit, which the model can hold only at a --target, with ackers, and not for Trident"
	} else if s.running && b.NeededHeapMB() == 0 {
		keep = scheduler.HeapUnknown
	}
	for id, allowed := range b.Executors {
		if now := s.present.Executors[id]; keep != "" && allowed.Least.Count < now {
			allowed.Least = scheduler.Bound{Count: now, Why: keep}
			b.Executors[id] = allowed
		}
	}
	return b
}

// checkFixed lets any figure pass for a file, as whoever has that can change its bounds too.
func (c *calculator) checkFixed(fixed scheduler.Size) error {
	if !c.running {
		return nil
	}
	size := c.present.Clone()
	maps.Copy(size.Executors, fixed.Executors)
	if fixed.Workers > 0 {
		size.Workers = fixed.Workers
	}
	return c.bounds.Check(size)
}

// allows says whether a placement keeps the bounds, and notes why not.
func (c *calculator) allows(size scheduler.Size, placed []model.Worker) bool {
	if !c.running || size.Equal(c.present) {
		return true
	}
	counts := make([][]int, len(placed))
	for w := range placed {
		counts[w] = placed[w].Counts
	}
	err := c.bounds.CheckPlacement(size, counts)
	if err != nil {
		c.ruledOut = err
	}
	return err == nil
}

// boundNotes names each bound that the size has reached.
func (s *search) boundNotes(size scheduler.Size, q *Question) (notes []string) {
	reached := func(what string, count int, allowed scheduler.Range) {
		var beyond error
		if count == allowed.Most.Count {
			beyond = allowed.Check(what, count+1)
		} else if count == allowed.Least.Count && count > 1 {
			beyond = allowed.Check(what, count-1)
		}
		if beyond != nil {
			notes = append(notes, fmt.Sprintf("At a bound: %v.", beyond))
		}
	}
	if q.Fixed.Workers == 0 {
		reached("workers", size.Workers, s.bounds.Workers)
	}
	for _, id := range slices.Sorted(slices.Values(s.ids)) {
		if q.Fixed.Executors[id] == 0 {
			reached("executors of "+id, size.Executors[id], s.bounds.Executors[id])
		}
	}
	if s.ruledOut != nil {
		notes = append(notes, fmt.Sprintf("Some sizes were ruled out: %v.", s.ruledOut))
	}
	return notes
}
