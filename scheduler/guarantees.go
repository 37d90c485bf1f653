package scheduler

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// owner is one user's topologies while they are put in order.
type owner struct {
	queue []claim
	// beyond is what the owner has beyond the guarantee with the topologies that have left the queue.
	beyond Amounts
	// newestFirst says that PriorityFIFO has turned the queue round, which lasts.
	newestFirst bool
}

// claim is a topology with all that it requests.
type claim struct {
	*tenant
	total Amounts
}

// byGuarantees interleaves the owners' topologies as Storm's ResourceAwareScheduler does with that strategy: the next
// comes from the owner with the lowest score. The order does not depend on what runs where, so an eviction is never
// answered by another.
func (c *cluster) byGuarantees(strategy PriorityStrategy) []*tenant {
	names := c.scoredResources(strategy)
	left := make(Amounts, len(names))
	for i := range c.nodes {
		left.Add(names.amounts(c.nodes[i].CPUPercent, c.nodes[i].MemoryMB, c.nodes[i].Generic), 1)
	}
	newest := int64(math.MinInt64)
	for _, t := range c.tenants {
		newest = max(newest, t.LaunchTimeSecs)
	}
	score := func(o *owner) float64 {
		if strategy == PriorityFIFO {
			return o.shareOrAge(left, newest)
		}
		return o.share(left)
	}
	owners := c.owners(names)
	order := make([]*tenant, 0, len(c.tenants))
	for len(owners) > 0 {
		scores := make([]float64, len(owners))
		for i, o := range owners {
			scores[i] = score(o)
		}
		o := owners[slices.Index(scores, slices.Min(scores))]
		next := o.queue[0]
		order, o.queue = append(order, next.tenant), o.queue[1:]
		o.beyond.Add(next.total, 1)
		left.Add(next.total, -1)
		owners = slices.DeleteFunc(owners, func(o *owner) bool { return len(o.queue) == 0 })
	}
	return order
}

// scoredResources has, under PriorityGeneric, every resource that a supervisor offers, whether requested or not.
func (c *cluster) scoredResources(strategy PriorityStrategy) resourceNames {
	offered := map[string]float64{}
	for i := 0; i < len(c.nodes) && strategy == PriorityGeneric; i++ {
		maps.Copy(offered, c.nodes[i].Generic)
	}
	return slices.Concat(c.resources[:firstGeneric], slices.Sorted(maps.Keys(offered)))
}

// owners are in the order of their names, and their queues by priority and age.
func (c *cluster) owners(names resourceNames) []*owner {
	byName := map[string]*owner{}
	for _, t := range c.byPriority() {
		o := byName[t.Owner]
		if o == nil {
			g := c.settings.Guarantees[t.Owner]
			o = &owner{beyond: make(Amounts, len(names))}
			o.beyond.Add(names.amounts(g.CPUPercent, g.MemoryMB, g.Generic), -1)
			byName[t.Owner] = o
		}
		total, generic := t.total(len(c.resources)), map[string]float64{}
		for i := firstGeneric; i < len(total); i++ {
			generic[c.resources[i]] = total[i]
		}
		o.queue = append(o.queue, claim{t, names.amounts(total[CPU], total[Memory], generic)})
	}
	var owners []*owner
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		owners = append(owners, byName[name])
	}
	return owners
}

// share is how far the next topology would take the owner beyond the guarantee, as a share of what the cluster has
// left, in the resource where that is most. It is negative within the guarantee.
func (o *owner) share(left Amounts) float64 {
	share := math.Inf(-1)
	for i, amount := range left {
		if amount <= 0 {
			return math.MaxFloat64
		}
		share = max(share, (o.beyond[i]+o.queue[0].total[i])/amount)
	}
	return share
}

// shareOrAge is the share within the guarantee. Beyond it the owner's newest topology comes next, and scores its age.
// Ages count back from the cluster's newest topology, which ranks them as uptimes do and needs no clock.
func (o *owner) shareOrAge(left Amounts, newest int64) float64 {
	if !o.newestFirst && o.share(left) >= 0 {
		o.newestFirst = true
		slices.SortFunc(o.queue, func(a, b claim) int {
			return cmp.Or(cmp.Compare(b.LaunchTimeSecs, a.LaunchTimeSecs), cmp.Compare(a.ID, b.ID))
		})
	}
	if share := o.share(left); share < 0 {
		return share
	}
	return float64(newest) - float64(o.queue[0].LaunchTimeSecs)
}
