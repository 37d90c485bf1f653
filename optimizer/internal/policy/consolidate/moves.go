package consolidate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// move is one that the review has planned.
type move struct {
	*worker
	from, to *node
	relief   bool
	reason   string
	undo     func()
}

// arrival leaves the port to the round.
func (m *move) arrival() scheduler.Worker {
	return scheduler.Worker{Slot: scheduler.Slot{Supervisor: m.to.ID}, Executors: m.Executors}
}

// terms are what a receiver must meet.
type terms struct {
	view
	// percent limits CPU and bandwidth. Memory and disk do not change with load, and need no room for it.
	percent float64
	// ontoEmpty is false where filling one host to empty another would save nothing.
	ontoEmpty bool
}

var errNoReceiver = errors.New("no other node has a free slot and room for it")

// plan finds the worker a destination, and takes the move as done.
func (r *review) plan(m move, t terms) error {
	// Each try checks the hard rules over the whole topology, and on a large cluster the same rule refuses most nodes.
	const mostTries = 25
	if m.topology.Settings.Pinned {
		return errors.New("its topology is pinned")
	}
	if !r.causeIsSeen(&m) {
		return errors.New("its owner's own workers do not measure that, and no other's figures move it")
	}
	err := errNoReceiver
	for _, to := range r.receivers(m.worker, m.from, t, mostTries) {
		m.to = to
		change := &scheduler.Rearrangement{
			Topology: m.topology.ID, From: []scheduler.Worker{m.Worker}, To: []scheduler.Worker{m.arrival()},
		}
		m.undo, err = r.cluster.Assume(change)
		if err == nil {
			m.shift(m.from, m.to)
			r.moves = append(r.moves, m)
			return nil
		}
	}
	return err
}

func (w *worker) shift(from, to *node) {
	from.workers, to.workers = slices.DeleteFunc(slices.Clone(from.workers),
		func(other *worker) bool { return other == w }), append(to.workers, w)
	from.taken, to.taken = from.taken-1, to.taken+1
	from.add(w.load, -1)
	to.add(w.load, 1)
}

// takeBack undoes all but the first so many moves.
func (r *review) takeBack(kept int) {
	for _, m := range slices.Backward(r.moves[kept:]) {
		m.undo()
		m.shift(m.to, m.from)
	}
	r.moves = r.moves[:kept]
}

// receivers has first the nodes that are needed anyway, and whose room will last.
// Next come those that the worker's topology
// feeds already.
// Then a needed node ranks by what it has to spare, and a surplus one by how full it is, so that the others can go.
func (r *review) receivers(w *worker, from *node, t terms, count int) (nodes []*node) {
	const unfed, secondBest = 2, 4
	owner := &w.topology.Settings
	fed := func(n *node) bool {
		return slices.ContainsFunc(n.workers, func(other *worker) bool { return other.topology == w.topology })
	}
	rank := map[*node]float64{}
	for _, n := range r.nodes {
		unwanted := slices.Contains(owner.UnfavoredHosts, n.Host) || owner.Distribution == scheduler.Spread && fed(n)
		if n.Host == from.Host || n.closed || n.Unsteady || n.unknown != "" || n.taken >= len(n.Ports) ||
			n.taken == 0 && !t.ontoEmpty || unwanted {
			continue
		}
		after, fits := r.fits(w, n, t)
		if !fits || !r.roomIsSeen(w, n, t) {
			continue
		}
		_, lasts := r.fits(w, n, terms{view: most, percent: t.percent})
		nodes = append(nodes, n)
		switch {
		case r.isSurplus(n):
			rank[n] = secondBest + 1 - after
		case !lasts:
			rank[n] = secondBest + 1 + after
		default:
			rank[n] = after
		}
		if !fed(n) && n.taken > 0 {
			rank[n] += unfed
		}
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(rank[a], rank[b]) })
	return nodes[:min(count, len(nodes))]
}

// fits returns the share of its CPU that the node would use.
func (r *review) fits(w *worker, n *node, t terms) (float64, bool) {
	with := node{capacity: n.capacity, load: n.load}
	with.add(w.load, 1)
	for resource := range with.capacity {
		limit := t.percent
		if resource == memory || resource == disk || n.taken == 0 {
			limit = r.settings.OverloadPercent
		}
		if with.share(resource, t.view) > limit/100 {
			return 0, false
		}
	}
	return with.share(cpu, t.view), true
}

// movable lists a node's workers that this review has not put there, the largest in the resource first.
func (n *node) movable(resource int) []*worker {
	workers := slices.DeleteFunc(slices.Clone(n.workers), func(w *worker) bool { return w.Supervisor != n.ID })
	slices.SortStableFunc(workers, func(a,
		b *worker) int {
		return cmp.Compare(b.expected[resource], a.expected[resource])
	})
	return workers
}

// restartsLeft is of this share of the hour's budget.
func (r *review) restartsLeft(share float64) int {
	return int(share*float64(r.settings.MostRestarts)) - r.Record.RestartsInHour(r.Now) - len(r.moves)
}
