package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

const (
	// mostAdvised waiting topologies get advice in a round. Later ones would mostly be offered the same room.
	mostAdvised = 3
	// mostMoves is as many restarts as are worth advising in place of a supervisor.
	mostMoves = 4
	// mostClearings nodes are considered for each gap, and mostTries of them tried in all, whatever the cluster's size.
	mostClearings, mostTries = 32, 8
)

// guest is a running worker of another topology.
type guest struct {
	tenant *tenant
	slot   Slot
	need   Amounts
}

// advisedMove is one that was tried and taken back.
type advisedMove struct {
	guest
	to Slot
	// before is the topology's workers without the move.
	before []Worker
}

// movesToFit returns a few moves of others' workers after which the missing executors have room, or nil.
// It leaves the cluster as it was.
func (c *cluster) movesToFit(short *shortage) []advisedMove {
	p := short.layout.p
	everywhere := short.pool != nil && len(short.pool.nodes) == len(c.nodes)
	if !c.byResources() || everywhere || c.advised == mostAdvised {
		return nil
	}
	// Trying a move makes it the moved topology's turn.
	defer c.decideFor(p.tenant)
	var moves []advisedMove
	l, stuck := short.layout, short.stuck
	clearings := c.clearings(l, stuck)
	if len(clearings) > 0 {
		c.advised++
	}
	for tries := 0; stuck >= 0 && len(clearings) > 0 && tries < mostTries; tries++ {
		guests := clearings[0]
		clearings = clearings[1:]
		if len(moves)+len(guests) > mostMoves {
			break
		}
		made := c.moveAway(guests)
		next := NewLayout(c.problem(p.tenant))
		nextStuck := next.complete()
		if len(made) < len(guests) || next.waiting() >= l.waiting() {
			c.takeBack(made)
			continue
		}
		moves, l, stuck = append(moves, made...), next, nextStuck
		if stuck >= 0 {
			clearings = c.clearings(l, stuck)
		}
	}
	c.takeBack(moves)
	if stuck >= 0 {
		return nil
	}
	return moves
}

func (l *Layout) waiting() int {
	sum := 0
	for _, left := range l.left {
		sum += left
	}
	return sum
}

// moveAway stops at the first worker that has nowhere to go.
func (c *cluster) moveAway(guests []guest) []advisedMove {
	var made []advisedMove
	for _, g := range guests {
		before := g.tenant.workers
		moved, err := c.move(g.tenant, Move{From: g.slot})
		if err != nil {
			break
		}
		made = append(made, advisedMove{guest: g, to: moved.Slot, before: before})
	}
	return made
}

func (c *cluster) takeBack(moves []advisedMove) {
	for _, m := range slices.Backward(moves) {
		c.assign(m.tenant, m.before)
	}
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
		if by := l.refusal(n, component); by < ruleResource && by != ruleSlots || c.nodes[n].Workers == 0 {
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
		if c.largest[i] > 0 {
			size = max(size, amount/c.largest[i])
		}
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
		need := t.need(t.counts(t.workers[w].Executors), len(c.resources))
		need[CPU] = max(need[CPU], c.settings.MinWorkerCPUPercent)
		takes := func(n Node) bool { return n.FreeSlots > 0 && n.Free.Covers(need) && n.ID != slot.Supervisor }
		if slices.ContainsFunc(c.nodes, takes) {
			guests = append(guests, guest{t, slot, need})
		}
	}
	slices.SortStableFunc(guests, func(a, b guest) int { return cmp.Compare(c.size(a.need), c.size(b.need)) })
	return guests
}

// fewestCovering takes the largest of the sorted guests until one more covers the rest of the lack. It is nil if none does.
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

// adviseMoves names the moves, and the commands that make them. Only a drain moves workers on request.
func (c *cluster) adviseMoves(moves []advisedMove) string {
	host := func(slot Slot) string { return c.nodes[c.position[slot.Supervisor]].Host }
	var steps, hosts []string
	for _, m := range moves {
		steps = append(steps, fmt.Sprintf("the worker of %s in %s to %s", m.tenant.Name, c.address(m.slot), host(m.to)))
		if !slices.Contains(hosts, host(m.slot)) {
			hosts = append(hosts, host(m.slot))
		}
	}
	others := -len(moves)
	for n := range c.nodes {
		if slices.Contains(hosts, c.nodes[n].Host) {
			others += c.nodes[n].Workers
		}
	}
	var drains, undrains []string
	for _, name := range hosts {
		drains = append(drains, fmt.Sprintf("`stormvane drain %s --apply --wait`", name))
		undrains = append(undrains, fmt.Sprintf("`stormvane undrain %s`", name))
	}
	advice := fmt.Sprintf("%s would make room: %s. Run %s, then %s.", words.Count(len(moves), "move"),
		strings.Join(steps, ", and "), strings.Join(drains, " and "), strings.Join(undrains, " and "))
	if others > 0 {
		advice += fmt.Sprintf(" A drain also moves the %s there, and needs --force if one has nowhere to go.",
			words.Count(others, "other worker"))
	}
	return advice
}
