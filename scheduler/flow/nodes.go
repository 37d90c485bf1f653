package flow

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/slots"
)

// nodeChoices returns sets of nodes for the problem's workers, the likelier first. One adds the most
// CPU to the topology, and the other gives each worker the most, which may be on a node that it has already.
func nodeChoices(p *scheduler.Problem) [][]int {
	byOffer := slots.Choose(p)
	if p.Topology.Settings.Distribution != "" || p.Workers == 1 && len(p.Live) == 0 {
		return [][]int{byOffer}
	}
	rack, live := rankRacks(p), make(map[int]int, len(p.Live))
	for _, w := range p.Live {
		live[w.Node]++
	}
	worth := func(l *scheduler.Layout, node int) (gain, offer float64) {
		n := &p.Nodes[node]
		started, _ := l.WorkersOn(node)
		own := float64(started + live[node])
		offer = n.Offer(started + 1)
		return (own+1)*offer - own*n.Offer(started), offer
	}
	byGain := slots.ChooseBy(p, func(l *scheduler.Layout, a, b int) int {
		const equal = 1e-9
		gainA, offerA := worth(l, a)
		gainB, offerB := worth(l, b)
		if gainA > gainB-equal && gainB > gainA-equal {
			gainA = gainB
		}
		return cmp.Or(p.Tier(a)-p.Tier(b), cmp.Compare(gainB, gainA), cmp.Compare(offerB, offerA), rack[a]-rack[b], a-b)
	})
	if slices.Equal(byGain, byOffer) {
		return [][]int{byGain}
	}
	return [][]int{byGain, byOffer}
}

// rankRacks gives each node the rank of its rack: first where most live workers are, then where most CPU is free.
func rankRacks(p *scheduler.Problem) []int {
	type rack struct {
		live, rank int
		cpu        float64
	}
	var racks []*rack
	byName, of := map[string]*rack{}, make([]*rack, len(p.Nodes))
	for n := range p.Nodes {
		node := &p.Nodes[n]
		if n > 0 && p.Nodes[n-1].Rack == node.Rack {
			of[n] = of[n-1]
		} else if of[n] = byName[node.Rack]; of[n] == nil {
			of[n] = &rack{}
			byName[node.Rack], racks = of[n], append(racks, of[n])
		}
		if node.FreeSlots > 0 {
			of[n].cpu += max(0, node.Free[scheduler.CPU])
		}
	}
	for _, w := range p.Live {
		of[w.Node].live++
	}
	slices.SortStableFunc(racks, func(a, b *rack) int { return cmp.Or(b.live-a.live, cmp.Compare(b.cpu, a.cpu)) })
	for rank, r := range racks {
		r.rank = rank
	}
	ranks := make([]int, len(p.Nodes))
	for n := range ranks {
		ranks[n] = of[n].rank
	}
	return ranks
}
