package scheduler

import (
	"cmp"
	"math"
	"slices"
)

// mostClearings nodes have their workers looked at, which takes a pass over the cluster for each.
const mostClearings = 32

// mover is another topology's worker that could make room.
type mover struct {
	tenant *tenant
	slot   Slot
	need   Amounts
}

// clearings lists sets of workers whose leaving would give their node room for one more executor of the component.
// The smallest sets come first, and then the nodes that lack least.
func (c *cluster) clearings(l *Layout, component int) [][]mover {
	type gap struct {
		node int
		lack Amounts
		size float64
	}
	var gaps []gap
	need := l.firstNeed(component)
	for n := range c.nodes {
		if c.nodes[n].Workers == 0 {
			continue
		}
		if by := l.refusal(n, component); by < ruleResource && by != ruleSlots {
			continue
		}
		lack := slices.Clone(need)
		lack.Add(l.Free(n), -1)
		if c.capacity(n).Covers(need) {
			gaps = append(gaps, gap{n, lack, c.size(lack)})
		}
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(a.size, b.size) })
	var found [][]mover
	for _, g := range gaps[:min(len(gaps), mostClearings)] {
		if movers := fewestCovering(c.movableOn(g.node, l.p.tenant), g.lack); movers != nil {
			found = append(found, movers)
		}
	}
	slices.SortStableFunc(found, func(a, b []mover) int { return len(a) - len(b) })
	return found
}

// size is the amounts' largest share of the largest node.
func (c *cluster) size(amounts Amounts) float64 {
	size := 0.0
	for i, amount := range amounts {
		size = max(size, amount/max(c.largest[i], math.SmallestNonzeroFloat32))
	}
	return size
}

// movableOn lists the node's workers that may move and that some other node is free enough for, the smallest first.
func (c *cluster) movableOn(node int, waiting *tenant) []mover {
	var movers []mover
	for _, port := range c.nodes[node].Ports {
		slot := Slot{Supervisor: c.nodes[node].ID, Port: port}
		t := c.holder[slot]
		if t == nil || t == waiting || t.Settings.Pinned || t.Rebalancing {
			continue
		}
		w := slices.IndexFunc(t.workers, func(w Worker) bool { return w.Slot == slot })
		need := c.workerNeed(t, t.counts(t.workers[w].Executors))
		takes := func(n Node) bool { return n.FreeSlots > 0 && n.Free.Covers(need) && n.ID != slot.Supervisor }
		if slices.ContainsFunc(c.nodes, takes) {
			movers = append(movers, mover{t, slot, need})
		}
	}
	slices.SortStableFunc(movers, func(a, b mover) int { return cmp.Compare(c.size(a.need), c.size(b.need)) })
	return movers
}

// fewestCovering takes the largest of the sorted movers until one more covers the rest of the lack, or returns nil.
func fewestCovering(movers []mover, lack Amounts) []mover {
	var taken []mover
	for ; len(movers) > 0; movers = movers[:len(movers)-1] {
		if i := slices.IndexFunc(movers, func(g mover) bool { return g.need.Covers(lack) }); i >= 0 {
			return append(taken, movers[i])
		}
		taken = append(taken, movers[len(movers)-1])
		lack.Add(movers[len(movers)-1].need, -1)
	}
	return nil
}
