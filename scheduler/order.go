package scheduler

import (
	"cmp"
	"slices"
)

// order is the order in which topologies are served.
func (c *cluster) order() []*tenant {
	if c.byResources() {
		return c.byGuarantees(c.settings.PriorityStrategy)
	}
	// What already runs goes first, so that a newcomer cannot take the slot that a repair needs.
	order := c.byPriority()
	runs := func(t *tenant) int { return min(1, len(t.Workers)+len(t.Previous)) }
	slices.SortStableFunc(order, func(a, b *tenant) int { return runs(b) - runs(a) })
	return order
}

func (c *cluster) byPriority() []*tenant {
	return slices.SortedFunc(slices.Values(c.tenants), func(a, b *tenant) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority),
			cmp.Compare(a.LaunchTimeSecs, b.LaunchTimeSecs), cmp.Compare(a.ID, b.ID))
	})
}
