package flow

import (
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
)

// crampedBelow is how much less than the best node another may take and still come early. It weighs nodes in use against traffic between nodes.
const crampedBelow = 0.4

// sites chooses the nodes that a topology is packed into.
type sites struct {
	problem *scheduler.Problem
	racks   []int
	// all holds the nodes that could take an executor, and order those that have not had their turn.
	all   []site
	order *queue.Queue[site]
	// most is the most that any has of each resource, and largest the greatest part.
	most    scheduler.Amounts
	largest float32
}

// site is a node with the part of the topology that it has room for. It is small, because each topology ranks every node.
type site struct {
	node, rank int32
	part       float32
}

func newSites(p *scheduler.Problem, demand scheduler.Amounts) *sites {
	s := &sites{problem: p, all: make([]site, 0, len(p.Nodes)), most: make(scheduler.Amounts, len(demand))}
	for n, least := 0, p.LeastNeed(); n < len(p.Nodes); n++ {
		node := &p.Nodes[n]
		if node.FreeSlots == 0 || !node.Free.Covers(least) {
			continue
		}
		for i := range demand {
			if node.Free[i] > s.most[i] {
				s.most[i] = node.Free[i]
			}
		}
		part := float32(timesIn(node.Free, demand))
		s.all, s.largest = append(s.all, site{node: int32(n), part: part}), max(s.largest, part)
	}
	return s
}

// inOrder is the same sites, none of them taken yet, with the racks in this order.
func (s *sites) inOrder(racks []rack) *sites {
	fresh := *s
	fresh.racks, fresh.order = ranksOf(racks), nil
	return &fresh
}

func (s *sites) cramped(candidate site) bool {
	return candidate.part < crampedBelow*min(1, s.largest)
}

// rank orders by tier, then by rack, then by whether the node is late, and then by whether it is idle.
func (s *sites) rank(node int32, late bool) int32 {
	n := &s.problem.Nodes[node]
	rank := 4 * ((s.problem.Tier(int(node))+1)*len(s.racks) + s.racks[n.RackNumber])
	if late {
		rank += 2
	}
	if n.Workers == 0 {
		rank++
	}
	return int32(rank)
}

// roomiest is the node that holds the whole topology and leaves it the most to grow into, or -1.
// A repair stays in the rack of the survivors.
func (s *sites) roomiest() int {
	p, best := s.problem, site{node: -1}
	for _, candidate := range s.all {
		if candidate.rank = int32(2 * p.Tier(int(candidate.node)) * len(s.racks)); candidate.part < 1 {
			candidate.rank += int32(len(s.racks))
		} else if len(p.Live) > 0 {
			candidate.rank += int32(s.racks[p.Nodes[candidate.node].RackNumber])
		}
		if best.node < 0 || roomier(candidate, best) {
			best = candidate
		}
	}
	if best.part < 1 {
		return -1
	}
	return int(best.node)
}

func roomier(a, b site) bool {
	return a.rank < b.rank || a.rank == b.rank && (a.part > b.part || a.part == b.part && a.node < b.node)
}

// next is the node to fill next, or -1 if none is left or needed. Nodes in use come before idle ones, unless they are cramped.
func (s *sites) next(l *scheduler.Layout) int {
	if l.Done() {
		return -1
	}
	if s.order == nil {
		ranked := make([]site, len(s.all))
		for i, candidate := range s.all {
			if s.problem.Topology.Settings.Distribution == scheduler.Pack {
				candidate.rank = int32(s.problem.Tier(int(candidate.node)))
			} else {
				candidate.rank = s.rank(candidate.node, s.cramped(candidate))
			}
			ranked[i] = candidate
		}
		s.order = queue.New(ranked, roomier)
	}
	if s.order.Len() == 0 {
		return -1
	}
	node := s.order.Top().node
	s.order.Reorder(false)
	return int(node)
}

// snuggest is an unused node, of no later a tier or rack than the next, that takes all the rest with little to spare, or -1.
func (s *sites) snuggest(l *scheduler.Layout, rest scheduler.Amounts, next int) int {
	if !s.most.Covers(rest) {
		return -1
	}
	best, last := site{node: -1}, s.rank(int32(next), true)
	for _, candidate := range s.all {
		node := int(candidate.node)
		if !s.problem.Nodes[node].Free.Covers(rest) || s.rank(candidate.node, false) > last {
			continue
		}
		candidate.rank, candidate.part = s.rank(candidate.node, false), -candidate.part
		if best.node < 0 || roomier(candidate, best) {
			if started, _ := l.WorkersOn(node); started == 0 {
				best = candidate
			}
		}
	}
	return int(best.node)
}
