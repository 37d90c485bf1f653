package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// fewestExecutors is how many executors each of so many workers should have. Storm makes a worker's heap the sum of its
// executors' requests, so where an owner declared none, a lone executor would get a heap that nobody chose.
func fewestExecutors(p *scheduler.Problem, workers int) int {
	heapMB := math.Inf(1)
	for c, missing := range p.Missing {
		component := &p.Topology.Components[c]
		if component.Kind != scheduler.System && component.Request.DeclaredMemory {
			return 1
		}
		if missing > 0 && component.Request.OnHeapMB > 0 {
			heapMB = min(heapMB, component.Request.OnHeapMB)
		}
	}
	wantedMB := cmp.Or(p.Settings.MinWorkerHeapMB, scheduler.DefaultMinWorkerHeapMB)
	if costs := p.Topology.Costs; costs != nil {
		wantedMB = max(wantedMB, costs.WorkerHeapMB)
	}
	enough := math.Ceil(wantedMB / heapMB)
	return max(1, int(min(enough, float64(p.MissingCount()/max(1, workers)))))
}

// evenOutHeap moves executors from the largest workers to those with too few, as far as the rules allow.
func evenOutHeap(p *scheduler.Problem, l *scheduler.Layout) {
	var workers []int
	for w := range l.Workers() {
		if l.Executors(w) > 0 || p.Settings.Packing != scheduler.PackResources {
			workers = append(workers, w)
		}
	}
	fewest := fewestExecutors(p, len(workers))
	slices.SortStableFunc(workers, func(a, b int) int { return l.Executors(b) - l.Executors(a) })
	firstSmall := slices.IndexFunc(workers, func(w int) bool { return l.Executors(w) < fewest })
	if firstSmall < 0 {
		return
	}
	donors, next := workers[:firstSmall], 0
	for _, w := range workers[firstSmall:] {
		for refusals := 0; l.Executors(w) < fewest && refusals < len(donors); next = (next + 1) % len(donors) {
			if refusals++; l.Executors(donors[next]) > fewest && donate(p, l, donors[next], w) {
				refusals = 0
			}
		}
	}
}

// donate moves one executor, of the component in which the donor is furthest ahead.
func donate(p *scheduler.Problem, l *scheduler.Layout, from, to int) bool {
	best, furthest := -1, math.Inf(-1)
	for c, n := range l.Workers()[from].Counts {
		if n == 0 {
			continue
		}
		l.Add(from, c, -1)
		if lead := float64(n - l.Workers()[to].Counts[c]); l.Room(to, c) > 0 {
			if p.Topology.Components[c].Kind == scheduler.Spout {
				// On a tie, a bolt goes: a worker with a spout and no bolt sends all that it emits away.
				lead -= 0.5
			}
			if lead > furthest {
				best, furthest = c, lead
			}
		}
		l.Add(from, c, 1)
	}
	if best >= 0 {
		l.Add(from, best, -1)
		l.Add(to, best, 1)
	}
	return best >= 0
}
