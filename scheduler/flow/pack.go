package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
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

// site is a node with the part of the topology that it has room for.
type site struct {
	node, tier, rack int
	part             float64
	// cramped nodes would cut the topology into much smaller parts than the best one does.
	cramped, idle bool
}

// pack returns nil if it leaves an executor without room.
func pack(p *scheduler.Problem, a *affinity) *scheduler.Layout {
	k := &packer{problem: p, layout: scheduler.NewLayout(p), affinity: a, acker: ackerOf(p.Topology)}
	k.pipelines = a.pipelines(k.acker)
	slices.SortStableFunc(k.pipelines, func(x, y []int) int { return cmp.Compare(k.demand(y)[scheduler.CPU], k.demand(x)[scheduler.CPU]) })
	sites, most := k.sites()
	if len(sites) == 0 {
		return nil
	}
	// A topology that fits one node gets the roomiest, which leaves it the most to grow into.
	if roomiest := slices.MinFunc(sites, k.compareRoom); roomiest.part >= 1 {
		k.fillNode(roomiest.node)
	}
	for best := queue.New(slices.Clone(sites), k.before); !k.layout.Done() && best.Len() > 0; best.Reorder(false) {
		if rest := k.demand(nil); most.Covers(rest) {
			if snug := k.snuggest(sites, rest, best.Top().tier); snug >= 0 {
				k.fillNode(snug)
			}
		}
		k.fillNode(best.Top().node)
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

// sites lists the nodes that could take an executor, and the most that any has of each resource.
func (k *packer) sites() (sites []site, most scheduler.Amounts) {
	p, demand := k.problem, k.demand(nil)
	least, racks, largest := p.LeastNeed(), rankRacks(p), 0.0
	sites, most = make([]site, 0, len(p.Nodes)), make(scheduler.Amounts, len(demand))
	for n := range p.Nodes {
		node := &p.Nodes[n]
		if node.FreeSlots == 0 || !node.Free.Covers(least) {
			continue
		}
		s := site{node: n, tier: p.Tier(n), rack: racks[n], part: math.MaxFloat32, idle: node.Workers == 0}
		for i, amount := range demand {
			if most[i] = max(most[i], node.Free[i]); amount > 0 {
				s.part = min(s.part, node.Free[i]/amount)
			}
		}
		sites, largest = append(sites, s), max(largest, s.part)
	}
	for i := range sites {
		sites[i].cramped = sites[i].part < crampedBelow*min(1, largest)
	}
	return sites, most
}

// crampedBelow weighs more nodes in use against more traffic between nodes.
const crampedBelow = 0.4

func (k *packer) before(a, b site) bool {
	if k.problem.Topology.Settings.Distribution == scheduler.Pack {
		return cmp.Or(a.tier-b.tier, cmp.Compare(b.part, a.part), a.rack-b.rack, a.node-b.node) < 0
	}
	return cmp.Or(a.tier-b.tier, later(a.cramped, b.cramped), later(a.idle, b.idle), a.rack-b.rack, cmp.Compare(b.part, a.part), a.node-b.node) < 0
}

func (k *packer) compareRoom(a, b site) int {
	return cmp.Or(a.tier-b.tier, later(a.part < 1, b.part < 1), k.liveFirst(a, b), cmp.Compare(b.part, a.part), a.node-b.node)
}

// liveFirst keeps a repair in the rack of the survivors.
func (k *packer) liveFirst(a, b site) int {
	if len(k.problem.Live) == 0 {
		return 0
	}
	return a.rack - b.rack
}

// later sorts true after false.
func later(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// snuggest is the unused node with the least to spare after taking the rest, or -1. It is never of a later tier.
func (k *packer) snuggest(sites []site, rest scheduler.Amounts, tier int) int {
	best := site{node: -1}
	for _, s := range sites {
		if s.tier > tier || !k.problem.Nodes[s.node].Free.Covers(rest) ||
			best.node >= 0 && cmp.Or(s.tier-best.tier, later(s.idle, best.idle), s.rack-best.rack, cmp.Compare(s.part, best.part)) >= 0 {
			continue
		}
		if started, _ := k.layout.WorkersOn(s.node); started == 0 {
			best = s
		}
	}
	return best.node
}

// spreadOut moves whole workers so that they are on as many nodes as have room for one. If that fails, it changes nothing.
func spreadOut(p *scheduler.Problem, packed *scheduler.Layout) *scheduler.Layout {
	l := scheduler.NewLayout(p)
	var nodes []int
	for n := range p.Nodes {
		if p.Nodes[n].FreeSlots > 0 {
			nodes = append(nodes, n)
		}
	}
	best := queue.New(nodes, func(a, b int) bool { return l.CompareNodes(a, b) < 0 })
	for _, worker := range packed.Result() {
		w := l.Open(worker.Node)
		for placed := false; !placed && best.Len() > 0; best.Reorder(placed) {
			// An earlier worker on another NUMA zone of the host may have changed the rank.
			best.Reorder(true)
			l.Relocate(w, best.Top())
			placed = l.Fill(w, worker.Counts)
		}
		if l.Executors(w) == 0 {
			return packed
		}
	}
	return l
}
