package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// HeapUnknown is a clause that says why no executor may go while the live heap is unknown.
const HeapUnknown = "each executor takes its share of a worker's heap with it, and the live heap is unknown"

// heapPerLive leaves a collector about as much room again as is live.
const heapPerLive = 2

// NeededHeapMB is what the fullest worker is known to need, or zero. A JVM that has yet to collect reports none live.
func (b *Bounds) NeededHeapMB() (needed float64) {
	if costs := b.topology.Costs; costs != nil {
		needed = costs.WorkerHeapMB
	}
	o := b.terms.Observation
	if o == nil || len(o.Workers) < max(1, len(b.topology.Running())) {
		return 0
	}
	for _, w := range o.Workers {
		if w.LiveHeapMB == nil || *w.LiveHeapMB == 0 {
			return 0
		}
		needed = max(needed, heapPerLive**w.LiveHeapMB)
	}
	return needed
}

func (b *Bounds) removesExecutors(size Size) bool {
	return slices.ContainsFunc(b.topology.Components, func(c Component) bool {
		n, sized := size.Executors[c.ID]
		return sized && n < len(c.Executors)
	})
}

func (b *Bounds) shrinks(size Size) bool {
	byRequest := b.terms.Settings.Packing != PackResources
	return b.removesExecutors(size) || byRequest && size.Workers < b.topology.RequestedWorkers
}

// checkHeap matters because Storm makes a worker's heap the sum of its executors' requests, while the tasks, and what
// they hold, all stay. Workers are dealt anew, so the largest is compared with the largest before, and so on.
func (b *Bounds) checkHeap(size Size, workers [][]int) error {
	t, needed := b.topology, b.NeededHeapMB()
	if len(t.Running()) == 0 || !b.shrinks(size) {
		return nil
	}
	if needed == 0 && b.removesExecutors(size) {
		return errors.New(HeapUnknown)
	}
	running := t.CountsIn(t.Running())
	before, gathered := t.heapsMB(running), t.gathering(running, workers)
	safe := max(gathered*needed, cmp.Or(b.terms.Settings.MinWorkerHeapMB, DefaultMinWorkerHeapMB))
	for w, heap := range t.heapsMB(workers) {
		least := before[min(w, len(before)-1)]
		if needed > 0 {
			least = min(gathered*least, safe)
		}
		if heap < least-rounding {
			return fmt.Errorf("a worker would be left with %.0f MB of heap, where %.0f are known to be safe",
				heap, least)
		}
	}
	return nil
}

// HeapMB is what so many executors of each component request, shared memory aside.
func (t *Topology) HeapMB(counts []int) (sum float64) {
	for c, n := range counts {
		sum += float64(n) * t.Components[c].Request.OnHeapMB
	}
	return sum
}

// WorkersForHeap is the fewest workers that the heap cap allows for the executors.
func (t *Topology) WorkersForHeap(counts []int) int {
	if t.Settings.MaxHeapMB <= 0 {
		return 1
	}
	return max(1, int(math.Ceil(t.HeapMB(counts)/(t.Settings.MaxHeapMB+rounding)-rounding)))
}

// heapsMB has the largest first.
func (t *Topology) heapsMB(workers [][]int) []float64 {
	heaps := make([]float64, len(workers))
	for w, counts := range workers {
		heaps[w] = t.HeapMB(counts)
		shared := map[string]bool{}
		for c, n := range counts {
			for _, region := range t.Components[c].Request.Shared {
				if n > 0 && !shared[region.Name] {
					shared[region.Name] = true
					heaps[w] += region.OnHeapMB
				}
			}
		}
	}
	slices.Sort(heaps)
	slices.Reverse(heaps)
	return heaps
}

// gathering is how many times as much of a component one worker comes to hold, and at least 1.
// Nobody knows whose the live heap is, so it may all be that component's.
func (t *Topology) gathering(before, after [][]int) float64 {
	most := 1.0
	for c := range t.Components {
		if share := largestShare(before, c); share > 0 && t.Components[c].Kind != System {
			most = max(most, largestShare(after, c)/share)
		}
	}
	return most
}

func largestShare(workers [][]int, component int) float64 {
	largest, all := 0, 0
	for _, counts := range workers {
		largest, all = max(largest, counts[component]), all+counts[component]
	}
	return float64(largest) / float64(max(1, all))
}
