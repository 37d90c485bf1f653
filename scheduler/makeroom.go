package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler/internal/words"
	"github.com/stormvane/stormvane/scheduler/model"
)

const (
	// mostAdvised waiting topologies get advice in a round. Later ones would mostly be offered the same room.
	mostAdvised = 3
	// mostMoves is as many restarts as are worth advising in place of a supervisor.
	mostMoves = 4
	// mostTries nodes are tried, at a first fit each, whatever the cluster's size.
	mostTries = 8
)

// advisedMove is one that was tried and taken back.
type advisedMove struct {
	mover
	to Slot
	// before is the topology's workers without the move.
	before []Worker
}

// adviseRoom says which moves of others' workers would give the missing executors room. It is empty if it finds none.
func (c *cluster) adviseRoom(short *shortage) string {
	everywhere := short.pool != nil && len(short.pool.nodes) == len(c.nodes)
	if !c.byResources() || everywhere || c.advised == mostAdvised || c.beyondMoves(short.layout) {
		return ""
	}
	clearings := c.clearings(short.layout, short.stuck)
	if len(clearings) == 0 {
		return ""
	}
	c.advised++
	// Trying a move makes it the moved topology's turn.
	defer c.decideFor(short.layout.p.tenant)
	if moves := c.movesToFit(short.layout, clearings, false); moves != nil {
		return c.describeRoom(moves) + " " + c.drainsFor(moves)
	}
	if moves := c.movesToFit(short.layout, clearings, true); moves != nil {
		return c.describeRoom(moves) + " No command makes just these moves: a drain would choose other supervisors."
	}
	return ""
}

// beyondMoves says whether the executors that found no room need more than so few moves could ever clear.
func (c *cluster) beyondMoves(l *Layout) bool {
	most := make(Amounts, len(c.resources))
	most.Add(c.largest, mostMoves)
	return !most.Covers(l.p.tenant.need(l.left, len(most)))
}

// movesToFit returns a few moves after which first fit gets further than l, to the end, or nil. It leaves the cluster
// as it was. Workers go where a drain would send them, but if sparing, not to the nodes on which l found room.
func (c *cluster) movesToFit(l *Layout, clearings [][]mover, sparing bool) []advisedMove {
	var moves []advisedMove
	var cleared []int
	defer func() { c.takeBack(moves) }()
	for tries := 0; len(clearings) > 0 && tries < mostTries; tries++ {
		movers := clearings[0]
		clearings = clearings[1:]
		if len(moves)+len(movers) > mostMoves {
			break
		}
		node := c.position[movers[0].slot.Supervisor]
		closed := append(slices.Clone(cleared), node)
		for w := 0; sparing && w < len(l.workers); w++ {
			closed = append(closed, l.workers[w].Node)
		}
		made := c.moveAway(movers, closed)
		next := NewLayout(c.problem(l.p.tenant))
		stuck := next.complete()
		if len(made) < len(movers) || model.Total(next.left) >= model.Total(l.left) {
			c.takeBack(made)
			continue
		}
		moves, cleared, l = append(moves, made...), append(cleared, node), next
		if stuck < 0 {
			return moves
		}
		clearings = c.clearings(l, stuck)
	}
	return nil
}

// moveAway moves the workers to nodes other than the closed ones. It stops at the first that has nowhere to go.
func (c *cluster) moveAway(movers []mover, closed []int) []advisedMove {
	defer c.drainForNow(closed)()
	var made []advisedMove
	for _, g := range movers {
		before := g.tenant.workers
		moved, err := c.move(g.tenant, Move{From: g.slot})
		if err != nil {
			break
		}
		made = append(made, advisedMove{mover: g, to: moved.Slot, before: before})
	}
	return made
}

// drainForNow closes the nodes to new workers, without touching the snapshot.
func (c *cluster) drainForNow(nodes []int) (undo func()) {
	before := map[int]*Supervisor{}
	for _, n := range nodes {
		if before[n] == nil {
			drained := *c.nodes[n].Supervisor
			drained.Drained = true
			before[n], c.nodes[n].Supervisor = c.nodes[n].Supervisor, &drained
		}
	}
	return func() {
		for n, supervisor := range before {
			c.nodes[n].Supervisor = supervisor
			c.addSlots(n, 0)
		}
	}
}

func (c *cluster) takeBack(moves []advisedMove) {
	for _, m := range slices.Backward(moves) {
		c.assign(m.tenant, m.before)
	}
}

func (c *cluster) hostOf(slot Slot) string { return c.nodes[c.position[slot.Supervisor]].Host }

func (c *cluster) describeRoom(moves []advisedMove) string {
	var steps []string
	for _, m := range moves {
		from, to := c.address(m.slot), c.hostOf(m.to)
		steps = append(steps, fmt.Sprintf("the worker of %s in %s to %s", m.tenant.Name, from, to))
	}
	return fmt.Sprintf("%s would make room: %s.", words.Count(len(moves), "move"), strings.Join(steps, ", and "))
}

// drainsFor gives the commands for the moves. Only a drain moves workers on request.
func (c *cluster) drainsFor(moves []advisedMove) string {
	var hosts, drains, undrains []string
	for _, m := range moves {
		if host := c.hostOf(m.slot); !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
			drains = append(drains, fmt.Sprintf("`stormvane drain %s --apply --wait`", host))
			undrains = append(undrains, fmt.Sprintf("`stormvane undrain %s --apply`", host))
		}
	}
	advice := fmt.Sprintf("Run %s, then %s.", strings.Join(drains, " and "), strings.Join(undrains, " and "))
	others := -len(moves)
	for n := range c.nodes {
		if slices.Contains(hosts, c.nodes[n].Host) {
			others += c.nodes[n].Workers
		}
	}
	if others > 0 {
		advice += fmt.Sprintf(" A drain also moves the %s there, and needs --force if one has nowhere to go.",
			words.Count(others, "other worker"))
	}
	return advice
}
