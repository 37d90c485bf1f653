package scheduler

import (
	"cmp"
	"math"
	"slices"
)

// mostClearings nodes have their workers looked at, which takes a pass over the cluster for each.
const mostClearings = 32

// guest is a running worker of another topology.
type guest struct {
	tenant *tenant
	slot   Slot
	need   Amounts
}

// clearings lists sets of workers whose leaving would give their node room for one more executor of the component.
// The smallest sets come first, and then the nodes that lack least.
func (c *cluster) clearings(l *Layout, component int) [][]guest {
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
	var found [][]guest
	for _, g := range gaps[:min(len(gaps), mostClearings)] {
		if guests := fewestCovering(c.movableGuests(g.node, l.p.tenant), g.lack); guests != nil {
			found = append(found, guests)
		}
	}
	slices.SortStableFunc(found, func(a, b []guest) int { return len(a) - len(b) })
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

// movableGuests lists the node's workers that may move and that some other node is free enough for, the smallest first.
func (c *cluster) movableGuests(node int, waiting *tenant) []guest {
	var guests []guest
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
			guests = append(guests, guest{t, slot, need})
		}
	}
	slices.SortStableFunc(guests, func(a, b guest) int { return cmp.Compare(c.size(a.need), c.size(b.need)) })
	return guests
}

// fewestCovering takes the largest of the sorted guests until one more covers the rest of the lack, or returns nil.
func fewestCovering(guests []guest, lack Amounts) []guest {
	var taken []guest
	for ; len(guests) > 0; guests = guests[:len(guests)-1] {
		if i := slices.IndexFunc(guests, func(g guest) bool { return g.need.Covers(lack) }); i >= 0 {
			return append(taken, guests[i])
		}
		taken = append(taken, guests[len(guests)-1])
		lack.Add(guests[len(guests)-1].need, -1)
	}
	return nil
}
