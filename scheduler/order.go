package scheduler

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// order is the order in which topologies are served.
func (c *cluster) order() []*tenant {
	order := slices.Clone(c.tenants)
	slices.SortFunc(order, func(a, b *tenant) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(a.LaunchTimeSecs, b.LaunchTimeSecs), cmp.Compare(a.ID, b.ID))
	})
	if c.byResources() {
		return c.byGuarantees(order)
	}
	// What already runs goes first, so that a newcomer cannot take the slot that a repair needs.
	runs := func(t *tenant) int { return min(1, len(t.Workers)+len(t.Previous)) }
	slices.SortStableFunc(order, func(a, b *tenant) int { return runs(b) - runs(a) })
	return order
}

// byGuarantees interleaves the owners' topologies as Storm's ResourceAwareScheduler does. The next comes from the
// owner who, having got it, would be least beyond the guarantee, as a share of what the cluster has left.
// The order does not depend on what runs where, so an eviction is never answered by another.
func (c *cluster) byGuarantees(byPriority []*tenant) []*tenant {
	type owner struct {
		queue []*tenant
		// beyond is what the owner would have beyond the guarantee with the first of the queue, which requests next.
		beyond, next Amounts
	}
	advance := func(o *owner) {
		if len(o.queue) > 0 {
			o.next = o.queue[0].total(len(c.resources))[:firstGeneric]
			o.beyond.Add(o.next, 1)
		}
	}
	byName := map[string]*owner{}
	for _, t := range byPriority {
		if byName[t.Owner] == nil {
			g := c.settings.Guarantees[t.Owner]
			byName[t.Owner] = &owner{beyond: Amounts{-g.CPUPercent, -g.MemoryMB}}
		}
		byName[t.Owner].queue = append(byName[t.Owner].queue, t)
	}
	var owners []*owner
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		owners = append(owners, byName[name])
		advance(byName[name])
	}
	left := Amounts{0, 0}
	for i := range c.nodes {
		left.Add(Amounts{c.nodes[i].CPUPercent, c.nodes[i].MemoryMB}, 1)
	}
	score := func(o *owner) float64 {
		if left[CPU] <= 0 || left[Memory] <= 0 {
			return math.MaxFloat64
		}
		return max(o.beyond[CPU]/left[CPU], o.beyond[Memory]/left[Memory])
	}
	order := make([]*tenant, 0, len(byPriority))
	for len(owners) > 0 {
		o := slices.MinFunc(owners, func(a, b *owner) int { return cmp.Compare(score(a), score(b)) })
		order, o.queue = append(order, o.queue[0]), o.queue[1:]
		left.Add(o.next, -1)
		advance(o)
		owners = slices.DeleteFunc(owners, func(o *owner) bool { return len(o.queue) == 0 })
	}
	return order
}
