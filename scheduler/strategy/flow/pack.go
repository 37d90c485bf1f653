package flow

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// packer fills one node after another under PackResources.
type packer struct {
	problem  *scheduler.Problem
	layout   *scheduler.Layout
	affinity *affinity
	acker    int
	// pipelines are packed one after another, the largest first.
	pipelines [][]int
	// spare holds workers that were opened for a trial and are empty again.
	spare []int
	// thrifty means that there is room enough to leave some of a node unused, if that saves a worker.
	thrifty bool
}

// mostRackTrials bounds the work on a topology that is about as large as what a rack has left.
const mostRackTrials = 4

// pack returns nil if it leaves an executor without room. While the topology spills out of its first rack,
// it tries others that might hold it.
func pack(p *scheduler.Problem, a *affinity) *scheduler.Layout {
	demand := newPacker(p, a).demand(nil)
	sites := newSites(p, demand)
	racks := racksByPart(p, sites, demand)
	attempt := func(first int, thrifty bool) *scheduler.Layout {
		k := newPacker(p, a)
		k.thrifty = thrifty
		return k.fill(sites.inOrder(slices.Concat(racks[first:first+1], racks[:first], racks[first+1:])))
	}
	thrifty, next := racks[0].room >= toSpare, 1
	best := attempt(0, thrifty)
	if thrifty {
		// The first rack may hold it after all, if every node is filled.
		next = 0
	}
	for i := next; i < min(mostRackTrials, len(racks)) && racks[0].room >= 1; i++ {
		if racks[i].room < 1 || best != nil && strayed(p, best) == 0 || i > 0 && len(p.Live) > 0 {
			break
		}
		l := attempt(i, false)
		if best == nil || l != nil && strayed(p, l) < strayed(p, best) {
			best = l
		}
	}
	return best
}

func newPacker(p *scheduler.Problem, a *affinity) *packer {
	return &packer{problem: p, layout: scheduler.NewLayout(p), affinity: a, acker: ackerOf(p.Topology)}
}

func (k *packer) fill(sites *sites) *scheduler.Layout {
	k.pipelines = k.affinity.pipelines(k.acker)
	slices.SortStableFunc(k.pipelines, func(x, y []int) int {
		return cmp.Compare(k.demand(y)[scheduler.CPU], k.demand(x)[scheduler.CPU])
	})
	if node := sites.roomiest(); node >= 0 {
		k.fillNode(node)
	}
	for node := sites.next(k.layout); node >= 0; node = sites.next(k.layout) {
		if snug := sites.snuggest(k.layout, k.demand(nil), node); snug >= 0 {
			k.fillNode(snug)
		}
		k.fillNode(node)
	}
	if !k.layout.Complete() {
		return nil
	}
	return k.layout
}

// demand is what the executors that are left request: those of the components, or all.
func (k *packer) demand(components []int) scheduler.Amounts {
	sum := make(scheduler.Amounts, len(k.problem.Need(0)))
	for c, left := range k.layout.Left() {
		if components == nil || slices.Contains(components, c) {
			sum.Add(k.problem.Need(c), float64(left))
		}
	}
	return sum
}
