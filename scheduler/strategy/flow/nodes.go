package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
	"github.com/stormvane/stormvane/scheduler/internal/slots"
)

// nodesApart gives each worker a node of its own for as long as there are any, as Storm's default does, and takes the least loaded first.
func nodesApart(p *scheduler.Problem) []int {
	return chooseNodes(p, func(_, own, _ int) float64 { return -float64(own) })
}

// nodeChoices returns sets of nodes for the problem's workers, the likelier first. One adds the most
// CPU to the topology, and the other gives each worker the most, which may be on a node that it has already.
func nodeChoices(p *scheduler.Problem) [][]int {
	byOffer := slots.Choose(p)
	byGain := chooseNodes(p, func(node, own, started int) float64 {
		return float64(own+1)*p.Offer(node, started+1) - float64(own)*p.Offer(node, started)
	})
	if slices.Equal(byGain, byOffer) {
		return [][]int{byGain}
	}
	return [][]int{byGain, byOffer}
}

// chooseNodes goes by the worth of one more worker on a node that has so many of the topology's, and so many new ones among them.
func chooseNodes(p *scheduler.Problem, worth func(node, own, started int) float64) []int {
	if p.Topology.Settings.Distribution != "" || p.Workers == 1 && len(p.Live) == 0 {
		return slots.Choose(p)
	}
	rack, live := ranksOf(racksByCPU(p)), make(map[int]int, len(p.Live))
	for _, w := range p.Live {
		live[w.Node]++
	}
	return slots.ChooseBy(p, func(l *scheduler.Layout, a, b int) int {
		const equal = 1e-9
		startedA, _ := l.WorkersOn(a)
		startedB, _ := l.WorkersOn(b)
		worthA, worthB := worth(a, live[a]+startedA, startedA), worth(b, live[b]+startedB, startedB)
		if math.Abs(worthA-worthB) < equal {
			worthA = worthB
		}
		return cmp.Or(p.Tier(a)-p.Tier(b), p.Crowding(a, startedA+1)-p.Crowding(b, startedB+1),
			cmp.Compare(worthB, worthA), cmp.Compare(p.Offer(b, startedB+1), p.Offer(a, startedA+1)),
			rack[p.Nodes[a].RackNumber]-rack[p.Nodes[b].RackNumber], a-b)
	})
}

// crowds says whether a worker that left one node for another would find that fuller in memory.
func crowds(p *scheduler.Problem, l *scheduler.Layout, from, to int) bool {
	here, _ := l.WorkersOn(from)
	there, _ := l.WorkersOn(to)
	return p.Settings.Packing != scheduler.PackResources && p.Crowding(to, there+1) > p.Crowding(from, max(1, here))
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
		return cmp.Or(p.Tier(a)-p.Tier(b), cmp.Compare(p.Offer(b, 1), p.Offer(a, 1)), a-b) < 0
	})
	// As many unused nodes as there are workers, and a few, are all that could be of use.
	const more = 4
	for wanted := l.Started() + more; wanted > 0 && best.Len() > 0; wanted-- {
		nodes = append(nodes, best.Top())
		best.Reorder(false)
	}
	return nodes
}
