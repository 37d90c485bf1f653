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

// racksByPart goes by every resource, and knows that an executor cannot be split over nodes.
func racksByPart(p *scheduler.Problem, sites []site, demand scheduler.Amounts) []rack {
	racks := racksOf(p)
	free, fitting := make([]scheduler.Amounts, len(racks)), make([][]float64, len(racks))
	for r := range racks {
		free[r], fitting[r] = make(scheduler.Amounts, len(demand)), make([]float64, len(p.Missing))
	}
	for _, s := range sites {
		node := &p.Nodes[s.node]
		free[node.RackNumber].Add(node.Free, 1)
		for c, missing := range p.Missing {
			// Twice the need is room enough, and spares counting the other nodes.
			if sum := &fitting[node.RackNumber][c]; *sum < float64(2*missing) {
				*sum += math.Floor(timesIn(node.Free, p.Need(c)))
			}
		}
	}
	for r := range racks {
		racks[r].room = timesIn(free[r], demand)
		for c, missing := range p.Missing {
			if fitting[r][c] < float64(2*missing) {
				racks[r].room = min(racks[r].room, fitting[r][c]/float64(missing))
			}
		}
	}
	return snugFirst(bestFirst(racks))
}

// toSpare is the room from which a rack should hold a topology, though packing always wastes some.
const toSpare = 1.15

// snugFirst turns round the racks that hold a large newcomer with room to spare, so that the roomiest is left for a larger one.
func snugFirst(racks []rack) []rack {
	const large = 4
	if racks[0].live > 0 || racks[0].room > large {
		return racks
	}
	holding := slices.IndexFunc(racks, func(r rack) bool { return r.room < toSpare })
	if holding < 0 {
		holding = len(racks)
	}
	slices.SortStableFunc(racks[:holding], func(a, b rack) int { return cmp.Compare(a.room, b.room) })
	return racks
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
