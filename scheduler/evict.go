package scheduler

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler/internal/words"
)

// evictFor makes room for the problem by evicting some of the later topologies whole, and returns them.
// It takes the last first and no more than needed, and none if the problem would still not fit.
func (c *cluster) evictFor(p *Problem, later []*tenant) []*tenant {
	t := p.tenant
	candidates := slices.DeleteFunc(c.outranked(t, later), func(other *tenant) bool {
		return len(other.workers) == 0 || slices.Contains(c.paused, other.ID) || other.Rebalancing
	})
	if len(candidates) == 0 || t.IsTrial() {
		return nil
	}
	for _, other := range candidates {
		c.occupy(other, -1)
	}
	if p.fit() != nil {
		for _, other := range candidates {
			c.occupy(other, 1)
		}
		return nil
	}
	// A failed fit leaves the problem as it was, so it ends with an answer for the final set of victims.
	victims := slices.DeleteFunc(candidates, func(other *tenant) bool {
		if c.occupy(other, 1); p.fit() == nil {
			return true
		}
		c.occupy(other, -1)
		return false
	})
	for _, victim := range victims {
		for _, w := range victim.workers {
			victim.stops = append(victim.stops, Stop{Slot: w.Slot, ActionID: fmt.Sprintf("evict-%s-for-%s", victim.ID, t.ID)})
		}
		victim.workers, victim.held, victim.evictedBy = nil, nil, t
		victim.evictedBecause = c.precedence(t, victim)
	}
	return victims
}

// outranked lists those of the later topologies that must give way to t.
func (c *cluster) outranked(t *tenant, later []*tenant) []*tenant {
	strategy := c.settings.PriorityStrategy
	outranked := slices.DeleteFunc(slices.Clone(later), func(other *tenant) bool {
		if strategy == PriorityFIFO && t.LaunchTimeSecs > other.LaunchTimeSecs {
			return false
		}
		// Being older is no cause for restarting an equal.
		return other.Owner == t.Owner && other.Priority == t.Priority
	})
	generic := t.total(len(c.resources))[firstGeneric:]
	if strategy != "" || len(outranked) == 0 || !slices.ContainsFunc(generic, func(n float64) bool { return n > 0 }) {
		return outranked
	}
	// The cluster may well rank by generic resources, and an eviction cannot be taken back. So both orders must agree.
	order := c.byGuarantees(PriorityGeneric)
	ahead := order[:slices.Index(order, t)]
	return slices.DeleteFunc(outranked, func(other *tenant) bool { return slices.Contains(ahead, other) })
}

// precedence says why t goes before the victim, as a clause that follows "which".
func (c *cluster) precedence(t, victim *tenant) string {
	switch {
	case c.settings.PriorityStrategy == PriorityFIFO && t.LaunchTimeSecs > victim.LaunchTimeSecs:
		return "is newer, and goes first under the FIFO priority strategy"
	case t.Owner != victim.Owner:
		return fmt.Sprintf("belongs to %s, who has less beyond a guarantee than %s", t.Owner, victim.Owner)
	default:
		return fmt.Sprintf("has priority %d against %d", t.Priority, victim.Priority)
	}
}

// describeEviction adds to the decision for an evicted topology what happened before its turn.
func describeEviction(t *tenant, d *Decision) {
	by := t.evictedBy
	if by == nil {
		return
	}
	if d.Outcome == Repaired {
		d.Reasons = d.Reasons[1:]
	}
	d.Outcome, d.Stop, d.Status = Evicted, t.stops, fmt.Sprintf("Evicted for %s. %s", by.Name, d.Status)
	d.Reasons = append([]string{fmt.Sprintf("Action %s stopped its %s to make room for %s, which %s.",
		t.stops[0].ActionID, words.Count(len(t.stops), "worker"), by.Name, t.evictedBecause)}, d.Reasons...)
}

func describeVictims(victims []*tenant) []string {
	if len(victims) == 0 {
		return nil
	}
	names := make([]string, len(victims))
	for i, t := range victims {
		names[i] = t.Name
	}
	return []string{fmt.Sprintf("It had room only after evicting %s.", words.Some(names))}
}
