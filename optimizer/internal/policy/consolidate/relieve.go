package consolidate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// relieve takes the busiest node first.
func (r *review) relieve() {
	overloaded := slices.DeleteFunc(slices.Clone(r.nodes),
		func(n *node) bool { return n.unknown != "" || n.above(r.settings.OverloadPercent) < 0 })
	slices.SortStableFunc(overloaded,
		func(a, b *node) int { return cmp.Compare(b.share(cpu, expected), a.share(cpu, expected)) })
	for _, n := range overloaded {
		resource := n.above(r.settings.OverloadPercent)
		reason := fmt.Sprintf("%s is expected to use %s, going by %s.", n.Host, n.usage(resource, expected), n.basis)
		if resource == disk {
			r.say("%s Moving workers frees no disk: it only gets no further ones.", reason)
			continue
		}
		r.unsettled = "a node is overloaded"
		before := len(r.moves)
		obstacle := r.unload(n, resource, reason)
		for _, m := range r.moves[before:] {
			reason += fmt.Sprintf(" A worker of %s is to move to %s.", m.topology.Name, m.to.Host)
		}
		if n.share(resource, expected) > r.settings.OverloadPercent/100 {
			reason += fmt.Sprintf(" It stays overloaded, because %s.", obstacle)
			r.strand(n, resource)
		}
		r.say("%s", reason)
	}
}

// unload goes on below the threshold while that is easy, since a further worker costs little once the topology
// restarts.
func (r *review) unload(n *node, resource int, reason string) (obstacle string) {
	goal := r.settings.ReceivePercent
	for n.share(resource, expected) > goal/100 {
		if n.taken == 1 && len(r.receivers(n.workers[0], n, terms{expected, goal, true}, 1)) == 0 {
			return "its one worker needs more than any node can give: see `stormvane explain " +
				n.workers[0].topology.Name + "`"
		}
		if r.restartsLeft(1) <= 0 {
			return "the hour's disruption budget is used up"
		}
		t := terms{view: expected, percent: goal, ontoEmpty: true}
		obstacle = r.moveOne(n, resource, reason, t)
		// With no host to wake, a receiver that has little to spare is better than none.
		t.percent = r.settings.OverloadPercent
		if obstacle != "" && n.above(t.percent) >= 0 && !r.hasReserveHosts() {
			obstacle = r.moveOne(n, resource, reason, t)
		}
		if obstacle != "" {
			return obstacle
		}
	}
	return ""
}

// moveOne takes the smallest worker that is enough, or else the largest that has somewhere to go.
func (r *review) moveOne(n *node, resource int, reason string, t terms) (obstacle string) {
	excess, workers := n.expected[resource]-n.capacity[resource]*r.settings.ReceivePercent/100, n.movable(resource)
	enough := 0
	for enough < len(workers) && workers[enough].expected[resource] >= excess {
		enough++
	}
	slices.Reverse(workers[:enough])
	obstacle = "none of its workers is what loads it"
	for _, w := range workers {
		// Less than this is not worth a restart.
		const leastShare = 0.02
		if w.expected[resource] < leastShare*n.capacity[resource] {
			continue
		}
		err := r.plan(move{worker: w, from: n, relief: true, reason: reason}, t)
		if err == nil {
			return ""
		}
		obstacle = fmt.Sprintf("for its worker of %s, %v", w.topology.Name, err)
	}
	return obstacle
}

// strand notes the workers that a woken host could take. One that overloads a node by itself would do so there too.
func (r *review) strand(n *node, resource int) {
	excess, workers := n.expected[resource]-n.capacity[resource]*r.settings.OverloadPercent/100, n.movable(resource)
	for i := len(workers) - 1; i > 0 && excess > 0; i-- {
		w := workers[i]
		if !w.topology.Settings.Pinned {
			r.stranded, excess = append(r.stranded, w.expected[cpu]), excess-w.expected[resource]
		}
	}
}

func (r *review) hasReserveHosts() bool {
	return slices.ContainsFunc(r.Record.Hosts, func(h state.Host) bool { return h.Stage != state.InUse && !h.Failed })
}
