package flow

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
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
		return cmp.Or(p.Tier(a)-p.Tier(b), cmp.Compare(gainB, gainA), cmp.Compare(offerB, offerA),
			rack[p.Nodes[a].RackNumber]-rack[p.Nodes[b].RackNumber], a-b)
	})
	if slices.Equal(byGain, byOffer) {
		return [][]int{byGain}
	}
	return [][]int{byGain, byOffer}
}

// destinations lists the nodes that a search may move the layout's workers to. There are none where the owner chose a
// distribution, or in a repair with guessed costs: a guess is no reason to pile a worker onto its survivors' node.
func destinations(p *scheduler.Problem, l *scheduler.Layout) []int {
	if p.Topology.Settings.Distribution != "" || len(p.Live) > 0 && p.Topology.Costs == nil {
		return nil
	}
	var nodes, unused []int
	for node, least := 0, p.LeastNeed(); node < len(p.Nodes); node++ {
		if started, _ := l.WorkersOn(node); started > 0 {
			nodes = append(nodes, node)
		} else if p.Nodes[node].FreeSlots > 0 && p.Nodes[node].Free.Covers(least) {
			unused = append(unused, node)
		}
	}
	best := queue.New(unused, func(a, b int) bool {
		return cmp.Or(p.Tier(a)-p.Tier(b), cmp.Compare(p.Nodes[b].Offer(1), p.Nodes[a].Offer(1)), a-b) < 0
	})
	// As many unused nodes as there are workers, and a few, are all that could be of use.
	const more = 4
	for wanted := l.Started() + more; wanted > 0 && best.Len() > 0; wanted-- {
		nodes = append(nodes, best.Top())
		best.Reorder(false)
	}
	return nodes
}

// rankRacks gives each rack its rank: first where most live workers are, then where most CPU is free.
func rankRacks(p *scheduler.Problem) []int {
	type rack struct {
		number, live int
		cpu          float64
	}
	var racks []rack
	for n := range p.Nodes {
		node := &p.Nodes[n]
		if node.RackNumber == len(racks) {
			racks = append(racks, rack{number: node.RackNumber})
		}
		if node.FreeSlots > 0 && node.Free[scheduler.CPU] > 0 {
			racks[node.RackNumber].cpu += node.Free[scheduler.CPU]
		}
	}
	for _, w := range p.Live {
		racks[p.Nodes[w.Node].RackNumber].live++
	}
	slices.SortStableFunc(racks, func(a, b rack) int { return cmp.Or(b.live-a.live, cmp.Compare(b.cpu, a.cpu)) })
	ranks := make([]int, len(racks))
	for rank, r := range racks {
		ranks[r.number] = rank
	}
	return ranks
}
