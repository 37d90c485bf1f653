package scheduler

import (
	"cmp"
	"slices"
)

// fit finds out whether the missing executors have room at all, so that this does not depend on a strategy.
// It sets the problem's Feasible and Workers, or says what is short.
func (p *Problem) fit() *shortage {
	l := NewLayout(p)
	if stuck := l.complete(); stuck >= 0 {
		short := diagnose(l, stuck)
		if short.certain() {
			return short
		}
		l = fitOtherwise(l)
		if l == nil {
			return short
		}
	}
	if p.Settings.Packing != PackResources {
		l.grow(min(p.Topology.workersWanted(), p.MissingCount()))
	}
	p.Feasible = l.Result()
	p.Workers = len(p.Feasible)
	return nil
}

// fitOtherwise returns a complete layout where first fit got stuck, or nil.
func fitOtherwise(stuck *Layout) *Layout {
	if stuck.p.tooManyLarge() {
		return nil
	}
	// One component at a time can leave a later one no slot. A node at a time uses the fewest.
	l := NewLayout(stuck.p)
	if l.fillNodeByNode() {
		return l
	}
	return searchFrom(stuck)
}

// Complete puts the executors that are left wherever they fit first, and says whether all found room.
func (l *Layout) Complete() bool { return l.complete() < 0 }

// complete returns the component that found no room, or -1.
func (l *Layout) complete() int {
	if l.Done() {
		return -1
	}
	nodes := l.usableNodes()
	for _, c := range l.hardestFirst() {
		for w := 0; w < len(l.workers) && l.left[c] > 0; w++ {
			l.Add(w, c, min(l.left[c], l.Room(w, c)))
		}
		for i := 0; i < len(nodes) && l.left[c] > 0; {
			if n := min(l.left[c], l.RoomOn(nodes[i], c)); n > 0 {
				l.Add(l.Open(l.bestCover(nodes[i:], c)), c, n)
			} else {
				i++
			}
		}
		if l.left[c] > 0 {
			return c
		}
	}
	return -1
}

// bestCover is the first of the nodes, unless tags let another of its tier take more of the components that are left.
func (l *Layout) bestCover(nodes []int, component int) int {
	if l.p.Settings.Packing == PackResources {
		return nodes[0]
	}
	best, most := nodes[0], 0
	for _, node := range nodes {
		if l.p.Tier(node) > l.p.Tier(best) || most == len(l.left) {
			break
		}
		covered := 0
		for c, left := range l.left {
			if left == 0 || l.RoomOn(node, c) > 0 {
				covered++
			}
		}
		if covered > most && l.RoomOn(node, component) > 0 {
			best, most = node, covered
		}
	}
	return best
}

// fillNodeByNode fills each worker with executors of every component in proportion before it opens the next.
func (l *Layout) fillNodeByNode() bool {
	for _, node := range l.usableNodes() {
		for w := -1; !l.Done(); {
			next := -1
			for c, left := range l.left {
				further := left > 0 && (next < 0 || left*l.p.Missing[next] > l.left[next]*l.p.Missing[c])
				if further && (w < 0 && l.RoomOn(node, c) > 0 || w >= 0 && l.Room(w, c) > 0) {
					next = c
				}
			}
			if next < 0 && w < 0 {
				break
			}
			if next < 0 {
				w = -1
				continue
			}
			if w < 0 {
				w = l.Open(node)
			}
			l.Add(w, next, 1)
		}
	}
	return l.Done()
}

// usableNodes lists the nodes that could take an executor, by tier.
func (l *Layout) usableNodes() []int {
	var byTier [lastResort - favoured + 1][]int
	byTier[-favoured] = make([]int, 0, len(l.p.Nodes))
	for n, least := 0, l.p.LeastNeed(); n < len(l.p.Nodes); n++ {
		if node := &l.p.Nodes[n]; node.FreeSlots > 0 && node.Free.Covers(least) {
			tier := l.p.Tier(n) - favoured
			byTier[tier] = append(byTier[tier], n)
		}
	}
	return slices.Concat(byTier[:]...)
}

// LeastNeed is what a node must have free to take any of the missing executors. It is nil under PackWorkers.
func (p *Problem) LeastNeed() Amounts {
	var least Amounts
	for c, missing := range p.Missing {
		if missing == 0 || p.Settings.Packing != PackResources {
			continue
		}
		if least == nil {
			least = slices.Clone(p.Need(c))
		}
		for i, amount := range p.Need(c) {
			least[i] = min(least[i], amount)
		}
	}
	return least
}

// hardestFirst orders the components that have executors left: those with rules first, then by the size of an executor.
func (l *Layout) hardestFirst() []int {
	var order []int
	rules, size := make([]int, len(l.left)), make([]float64, len(l.left))
	for c, left := range l.left {
		if left > 0 {
			order = append(order, c)
		}
		r := &l.p.Topology.Components[c].Rules
		rules[c] = len(r.RequiredTags) + len(r.ForbiddenTags) + min(1, r.MaxPerNode)
		size[c] = l.p.cluster.size(l.p.Need(c))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Or(rules[b]-rules[a], cmp.Compare(size[b], size[a])) })
	return order
}

// grow splits executors off into workers of their own, until there are as many as wanted or no slot takes one.
func (l *Layout) grow(wanted int) {
	donors := len(l.workers)
	for _, node := range l.usableNodes() {
		for w := 0; w < donors; w++ {
			for c := 0; c < len(l.left) && l.started < wanted; {
				if l.loads[w].executors > 1 && l.workers[w].Counts[c] > 0 && l.RoomOn(node, c) > 0 {
					l.Add(w, c, -1)
					l.Add(l.Open(node), c, 1)
				} else {
					c++
				}
			}
		}
		if l.started >= wanted {
			return
		}
	}
}
