package consolidate

import "github.com/stormvane/stormvane/scheduler"

// ownView has the nodes, by id, as one owner's workers measure them. It is nil where there is no other owner.
type ownView map[string]*node

func (r *review) seenBy(t *scheduler.Topology) ownView {
	if own := r.For(t); own != r.Review && r.seen[t.Owner] == nil {
		surveyor := &review{Review: own, settings: r.settings, cluster: r.cluster}
		r.seen[t.Owner] = surveyor.survey(func(other *scheduler.Topology) bool { return other.Owner == t.Owner })
	}
	return r.seen[t.Owner]
}

// causeIsSeen says whether the worker's owner too finds its node overloaded, or surplus.
func (r *review) causeIsSeen(m *move) bool {
	from := r.seenBy(m.topology)[m.from.ID]
	switch {
	case from == nil:
		return true
	case m.relief:
		return from.above(r.settings.OverloadPercent) >= 0
	default:
		return r.isSurplus(from)
	}
}

// roomIsSeen is false for a node that only other owners' workers speak of.
func (r *review) roomIsSeen(w *worker, n *node, t terms) bool {
	to := r.seenBy(w.topology)[n.ID]
	if to == nil || n.wasEmpty {
		return true
	}
	_, fits := r.fits(w, to, t)
	return fits && to.taken > 0
}
