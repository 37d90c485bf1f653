package flow

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// deal opens a worker on each of the nodes, and gives it the share of every component that it has of the CPU.
// That is balanced whatever the components really cost. It returns nil if a worker stays empty.
func deal(p *scheduler.Problem, nodes []int) *scheduler.Layout {
	l := scheduler.NewLayout(p)
	for _, node := range nodes {
		l.Open(node)
	}
	offers, loads := offers(p, l.Workers()), make([]float64, len(nodes))
	for c, missing := range p.Missing {
		var takers []int
		var offered float64
		for w := range nodes {
			if missing > 0 && l.Room(w, c) > 0 {
				takers, offered = append(takers, w), offered+offers[w]
			}
		}
		// Without a request, an executor still counts for something.
		each := max(1, p.Need(c)[scheduler.CPU])
		give := func(w, n int) {
			l.Add(w, c, n)
			loads[w] += float64(n) * each / offers[w]
		}
		for _, w := range takers {
			give(w, min(l.Left()[c], int(float64(missing)*offers[w]/offered+wholeness)))
		}
		// The rest goes to the least loaded of those whose share was rounded down.
		served := func(w int) int {
			return min(1, max(0, l.Workers()[w].Counts[c]+1-fairShare(missing, offers[w], offered)))
		}
		slices.SortStableFunc(takers, func(a, b int) int {
			return cmp.Or(served(a)-served(b), cmp.Compare(loads[a]+each/offers[a], loads[b]+each/offers[b]))
		})
		for _, w := range takers[:min(len(takers), l.Left()[c])] {
			give(w, 1)
		}
	}
	if evenOutHeap(p, l); !l.Done() || l.Started() != len(nodes) {
		return nil
	}
	return l
}

// wholeness keeps a share that is a whole number from being rounded as if it were not.
const wholeness = 1e-9

// fairShare is a worker's part of so many executors, rounded up.
func fairShare(executors int, offer, offered float64) int {
	return int(float64(executors)*offer/offered + 1 - wholeness)
}

// offers is the CPU that each of the workers gets from its node.
func offers(p *scheduler.Problem, workers []scheduler.NewWorker) []float64 {
	on := make(map[int]int, len(workers))
	for _, w := range workers {
		on[w.Node]++
	}
	offers := make([]float64, len(workers))
	for i, w := range workers {
		offers[i] = p.Offer(w.Node, on[w.Node])
	}
	return offers
}
