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
}

// pack returns nil if it leaves an executor without room.
func pack(p *scheduler.Problem, a *affinity) *scheduler.Layout {
	k := &packer{problem: p, layout: scheduler.NewLayout(p), affinity: a, acker: ackerOf(p.Topology)}
	k.pipelines = a.pipelines(k.acker)
	slices.SortStableFunc(k.pipelines, func(x, y []int) int { return cmp.Compare(k.demand(y)[scheduler.CPU], k.demand(x)[scheduler.CPU]) })
	sites := newSites(p, k.demand(nil))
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
