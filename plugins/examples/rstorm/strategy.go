package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/plugins/sdk"
	"github.com/stormvane/stormvane/scheduler"
)

// Strategy implements [sdk.Strategy].
type Strategy struct{}

// Place fills one worker after another. Each new one goes to the node that is nearest in CPU, memory and network.
func (Strategy) Place(p *sdk.Problem) (sdk.Placement, error) {
	s := &search{problem: p, draft: sdk.NewDraft(p), home: homeNode(p)}
	order, counted := executorOrder(p), p.Settings.Packing != scheduler.PackResources
	var current sdk.Spot
	for i, component := range order {
		// Where the number of workers is given, each takes an equal run of the order.
		next := current.IsNew() || counted && i*p.Workers/len(order) > (i-1)*p.Workers/len(order)
		if next || !s.draft.Fits(current, component) {
			run := order[i : i+1]
			if counted {
				run = order[i:min(len(order), i+max(1, len(order)/p.Workers))]
			}
			var found bool
			if current, found = s.nearest(run, next); !found {
				break
			}
		}
		current = s.draft.Put(current, component)
	}
	return s.draft.Finish(fmt.Sprintf("Strategy rstorm filled the nodes nearest to its needs, starting from %s.", p.Nodes[s.home].Host))
}

type search struct {
	problem *sdk.Problem
	draft   *sdk.Draft
	// home is the node from which network distance is measured.
	home int
}

// homeNode is where the topology runs already, or else the roomiest node of the roomiest rack.
func homeNode(p *sdk.Problem) int {
	if len(p.Live) > 0 {
		return p.Live[0].Node
	}
	largest := p.Background().Largest
	room, racks := make([]float64, len(p.Nodes)), map[int]float64{}
	for n, node := range p.Nodes {
		if node.FreeSlots > 0 {
			room[n] = 1 + max(0, node.Free[scheduler.CPU])/max(1, largest[scheduler.CPU]) +
				max(0, node.Free[scheduler.Memory])/max(1, largest[scheduler.Memory])
			racks[node.RackNumber] += room[n]
		}
	}
	home := 0
	for n, node := range p.Nodes {
		if cmp.Or(p.Tier(home)-p.Tier(n), cmp.Compare(racks[node.RackNumber], racks[p.Nodes[home].RackNumber]), cmp.Compare(room[n], room[home])) > 0 {
			home = n
		}
	}
	return home
}

// nearest finds a spot for the first executor of a run, which the rest are to follow.
func (s *search) nearest(run []int, wantNew bool) (best sdk.Spot, found bool) {
	need := make(scheduler.Amounts, len(s.problem.Need(0)))
	for _, component := range run {
		need.Add(s.problem.Need(component), 1)
	}
	var least [4]float64
	for spot := range s.draft.Spots(run[0]) {
		free := s.draft.Free(spot.Node)
		rank := [...]float64{
			penalty(wantNew && !spot.IsNew()), float64(s.problem.Tier(spot.Node)), penalty(!free.Covers(need)), s.distance(spot.Node, need, free),
		}
		if !found || slices.Compare(rank[:], least[:]) < 0 {
			best, least, found = spot, rank, true
		}
	}
	return best, found
}

// distance is squared. CPU and memory count as shares of the node, so that neither's unit outweighs the other, or the network.
func (s *search) distance(node int, need, free scheduler.Amounts) float64 {
	const inRack, acrossRacks = 2, 4
	n, home := &s.problem.Nodes[node], &s.problem.Nodes[s.home]
	cpu := (free[scheduler.CPU] - need[scheduler.CPU]) / max(1, n.CPUPercent)
	memory := (free[scheduler.Memory] - need[scheduler.Memory]) / max(1, n.MemoryMB)
	network := inRack*penalty(n.Host != home.Host) + acrossRacks*penalty(n.RackNumber != home.RackNumber)
	return cpu*cpu + memory*memory + network
}

func penalty(applies bool) float64 {
	if applies {
		return 1
	}
	return 0
}
