package scheduler

import "cmp"

// CompareNodes is negative if node a is a better place than b for one more worker. Tiers come
// first, then the owner's distribution, then declared memory, then the CPU that the node would offer the worker.
func (l *Layout) CompareNodes(a, b int) int {
	if tiers := l.p.Tier(a) - l.p.Tier(b); tiers != 0 {
		return tiers
	}
	nodeA, nodeB := &l.p.Nodes[a], &l.p.Nodes[b]
	startedA, ownA := l.WorkersOn(a)
	startedB, ownB := l.WorkersOn(b)
	var wish int
	switch l.p.Topology.Settings.Distribution {
	case Spread:
		wish = ownA - ownB
	case Pack:
		wish = cmp.Or(ownB-ownA, nodeB.FreeSlots-nodeA.FreeSlots)
	}
	offers := cmp.Compare(l.p.Offer(b, startedB+1), l.p.Offer(a, startedA+1))
	return cmp.Or(wish, l.p.Crowding(a, startedA+1)-l.p.Crowding(b, startedB+1), offers, ownA-ownB, a-b)
}

// WorkersOn counts the layout's workers on the node, and all of the topology's on the node's host.
func (l *Layout) WorkersOn(node int) (started, onHost int) {
	if s := l.sites[node]; s != nil {
		return s.started, *s.onHost
	}
	if n := l.perHost[l.p.Nodes[node].Host]; n != nil {
		onHost = *n
	}
	return 0, onHost
}
