package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// rack is what one rack offers a topology.
type rack struct {
	number, live int
	// room is free CPU, or the part of the topology that would fit at best.
	room float64
}

// racksOf lists the racks by number, with the topology's live workers.
func racksOf(p *scheduler.Problem) (racks []rack) {
	for n := range p.Nodes {
		if p.Nodes[n].RackNumber == len(racks) {
			racks = append(racks, rack{number: len(racks)})
		}
	}
	for _, w := range p.Live {
		racks[p.Nodes[w.Node].RackNumber].live++
	}
	return racks
}

// bestFirst puts the racks of live workers first, and then the roomiest.
func bestFirst(racks []rack) []rack {
	slices.SortStableFunc(racks, func(a, b rack) int { return cmp.Or(b.live-a.live, cmp.Compare(b.room, a.room)) })
	return racks
}

// ranksOf gives each rack's position, by its number.
func ranksOf(racks []rack) []int {
	ranks := make([]int, len(racks))
	for rank, r := range racks {
		ranks[r.number] = rank
	}
	return ranks
}

func racksByCPU(p *scheduler.Problem) []rack {
	racks := racksOf(p)
	for n := range p.Nodes {
		if node := &p.Nodes[n]; node.FreeSlots > 0 {
			racks[node.RackNumber].room += max(0, node.Free[scheduler.CPU])
		}
	}
	return bestFirst(racks)
}

// toSpare is the room from which a rack should hold a topology, though packing always wastes some.
const toSpare = 1.15

// racksByPart puts first the racks that hold a newcomer with room to spare, and of those the one in which it needs the
// fewest idle nodes. Where it needs as many, it leaves the roomier rack for a larger topology.
func racksByPart(p *scheduler.Problem, s *sites, demand scheduler.Amounts) []rack {
	racks := racksOf(p)
	idle := make([]float64, len(racks))
	var inUse []site
	for _, candidate := range s.all {
		node := &p.Nodes[candidate.node]
		if node.Workers == 0 {
			idle[node.RackNumber]++
		} else if !s.cramped(candidate) {
			inUse = append(inUse, candidate)
		}
	}
	parts, partsInUse := partsByRack(p, s.all, demand, len(racks)), partsByRack(p, inUse, demand, len(racks))
	needed := make([]float64, len(racks))
	for r := range racks {
		racks[r].room = parts[r]
		if parts[r] >= toSpare && partsInUse[r] < toSpare {
			needed[r] = max(1, math.Ceil(idle[r]*(toSpare-partsInUse[r])/(parts[r]-partsInUse[r])-wholeness))
		}
	}
	holding := 0
	for racks = bestFirst(racks); len(p.Live) == 0 && holding < len(racks) && racks[holding].room >= toSpare; {
		holding++
	}
	slices.SortStableFunc(racks[:holding], func(a, b rack) int {
		if needed[a.number] == 0 && needed[b.number] == 0 {
			return cmp.Compare(partsInUse[b.number], partsInUse[a.number])
		}
		return cmp.Or(cmp.Compare(needed[a.number], needed[b.number]), cmp.Compare(a.room, b.room))
	})
	return racks
}

// partsByRack is the part of the topology that each rack's sites hold at best. It goes by every resource,
// and knows that an executor cannot be split over nodes.
func partsByRack(p *scheduler.Problem, sites []site, demand scheduler.Amounts, racks int) []float64 {
	free, fitting := make([]scheduler.Amounts, racks), make([][]float64, racks)
	for r := range racks {
		free[r], fitting[r] = make(scheduler.Amounts, len(demand)), make([]float64, len(p.Missing))
	}
	// Room for twice a component's executors is enough, and spares counting the other nodes.
	enough := func(c int) float64 { return float64(2 * p.Missing[c]) }
	for _, s := range sites {
		node := &p.Nodes[s.node]
		free[node.RackNumber].Add(node.Free, 1)
		for c, sum := range fitting[node.RackNumber] {
			if sum < enough(c) {
				fitting[node.RackNumber][c] += math.Floor(timesIn(node.Free, p.Need(c)))
			}
		}
	}
	parts := make([]float64, racks)
	for r := range parts {
		parts[r] = timesIn(free[r], demand)
		for c, sum := range fitting[r] {
			if sum < enough(c) {
				parts[r] = min(parts[r], sum/float64(p.Missing[c]))
			}
		}
	}
	return parts
}

// timesIn is how often the need goes into what is free.
func timesIn(free, need scheduler.Amounts) float64 {
	times := float64(math.MaxFloat32)
	for i, amount := range need {
		if amount > 0 && free[i] < times*amount {
			times = free[i] / amount
		}
	}
	return times
}

// strayed counts the layout's executors outside the rack that has the most.
func strayed(p *scheduler.Problem, l *scheduler.Layout) int {
	inRack, most := map[int]int{}, 0
	for w, worker := range l.Workers() {
		rack := p.Nodes[worker.Node].RackNumber
		inRack[rack] += l.Executors(w)
		most = max(most, inRack[rack])
	}
	return p.MissingCount() - most
}
