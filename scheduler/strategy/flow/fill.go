package flow

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

// fillNode gives the node as large a slice of what is left as it can take, but for a last worker that would be half empty.
func (k *packer) fillNode(node int) {
	if k.layout.Done() {
		return
	}
	workers := k.fewestWorkers(node, k.slice(node))
	if !k.thrifty || k.layout.Done() || len(workers) < 2 {
		return
	}
	t, last := k.problem.Topology, workers[len(workers)-1:]
	if t.HeapMB(k.layout.Workers()[last[0]].Counts) < leastFill*t.Settings.MaxHeapMB {
		k.discard(last)
	}
}

// leastFill is the part of the heap cap below which a node's last worker is left to the next node.
const leastFill = 0.5

// fewestWorkers spreads the slice's ackers over its workers, unless they are not bound and the heap that they take costs a worker.
func (k *packer) fewestWorkers(node int, slice []int) []int {
	spread, spreadLeft := k.formWorkers(node, slice, true)
	fewest := spreadLeft == 0 && len(spread) <= k.problem.Topology.WorkersForHeap(slice)
	if fewest || k.acker < 0 || slice[k.acker] == 0 || boundAckers(k.problem) > 0 {
		return spread
	}
	k.discard(spread)
	tight, left := k.formWorkers(node, slice, false)
	if left < spreadLeft || left == spreadLeft && len(tight) < len(spread) {
		return tight
	}
	k.discard(tight)
	spread, _ = k.formWorkers(node, slice, true)
	return spread
}

// slice chooses the node's executors. It takes the components of a pipeline in proportion, and ackers in step with all.
func (k *packer) slice(node int) []int {
	p, left := k.problem, k.layout.Left()
	slice, room, free := make([]int, len(left)), make([]int, len(left)), k.layout.Free(node)
	waiting, all := 0, 0
	for c, n := range left {
		if n > 0 && k.layout.RoomOn(node, c) > 0 {
			room[c] = n
		}
		if most := p.Topology.Components[c].Rules.MaxPerNode; most > 0 {
			room[c] = min(room[c], most)
		}
		if c != k.acker {
			waiting, all = waiting+n, all+p.Missing[c]
		}
	}
	take := func(c int) bool {
		if slice[c] == room[c] || !free.Covers(p.Need(c)) {
			return false
		}
		slice[c]++
		free.Add(p.Need(c), -1)
		return true
	}
	for _, pipeline := range k.pipelines {
		for open := slices.Clone(pipeline); len(open) > 0; {
			next := 0
			for i, c := range open {
				if k.behind(c, left[c]-slice[c]) > k.behind(open[next], left[open[next]]-slice[open[next]]) {
					next = i
				}
			}
			if !take(open[next]) {
				open = slices.Delete(open, next, next+1)
				continue
			}
			for waiting--; k.acker >= 0 && (left[k.acker]-slice[k.acker])*all > waiting*p.Missing[k.acker] && take(k.acker); {
				continue
			}
		}
	}
	for waiting == 0 && k.acker >= 0 && take(k.acker) {
		continue
	}
	return slice
}

// behind is the part of a component that is still to come, counted from the middle of its next executor.
func (k *packer) behind(component, left int) float64 {
	return (float64(left) - 0.5) / float64(max(1, k.problem.Missing[component]))
}

// formWorkers puts the slice into workers on the node. It returns those, and how many executors found no room.
func (k *packer) formWorkers(node int, slice []int, spreadAckers bool) (workers []int, left int) {
	rest, left := slices.Clone(slice), model.Total(slice)
	for left > 0 {
		w := k.open(node)
		if spreadAckers && k.acker >= 0 && rest[k.acker] > 0 {
			toCome, bound := k.problem.Topology.WorkersForHeap(rest), boundAckers(k.problem)
			// As in Storm, bound ackers take only the heap that a worker's first executor leaves.
			if first := k.nextFor(w, rest, slice); first >= 0 && bound > 0 {
				k.add(w, first, 1, rest)
			}
			k.add(w, k.acker, min(rest[k.acker], max(bound, (rest[k.acker]+toCome-1)/toCome)), rest)
		}
		for c := k.nextFor(w, rest, slice); c >= 0; c = k.nextFor(w, rest, slice) {
			k.add(w, c, 1, rest)
		}
		if k.acker >= 0 && (!spreadAckers || left-k.layout.Executors(w) == rest[k.acker]) {
			k.add(w, k.acker, rest[k.acker], rest)
		}
		if k.layout.Executors(w) == 0 {
			k.spare = append(k.spare, w)
			break
		}
		workers, left = append(workers, w), left-k.layout.Executors(w)
	}
	return workers, left
}

// nextFor is the component whose next executor keeps the most traffic in the worker for the heap that it takes, or -1.
// A worker starts with the largest executor, because small ones fill gaps.
func (k *packer) nextFor(w int, rest, slice []int) int {
	counts := k.layout.Workers()[w].Counts
	fresh := k.layout.Executors(w) == 0 || k.acker >= 0 && k.layout.Executors(w) == counts[k.acker]
	best, bestWorth, bestPart := -1, 0.0, 0.0
	for c, n := range rest {
		if n == 0 || c == k.acker {
			continue
		}
		worth, part := max(1, k.problem.Topology.Components[c].Request.OnHeapMB), float64(n)/float64(slice[c])
		if !fresh {
			worth = k.affinity.gain(counts, c, 1) / worth
		}
		if (best < 0 || worth > bestWorth || worth == bestWorth && part > bestPart) && k.layout.Room(w, c) > 0 {
			best, bestWorth, bestPart = c, worth, part
		}
	}
	return best
}

func (k *packer) add(w, component, wanted int, rest []int) {
	if wanted > 0 {
		n := min(wanted, k.layout.Room(w, component))
		k.layout.Add(w, component, n)
		rest[component] -= n
	}
}

func (k *packer) open(node int) int {
	if len(k.spare) == 0 {
		return k.layout.Open(node)
	}
	w := k.spare[len(k.spare)-1]
	k.spare = k.spare[:len(k.spare)-1]
	k.layout.Relocate(w, node)
	return w
}

func (k *packer) discard(workers []int) {
	for _, w := range workers {
		k.layout.Clear(w)
	}
	k.spare = append(k.spare, workers...)
}
