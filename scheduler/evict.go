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
	candidates := slices.DeleteFunc(slices.Clone(later), func(other *tenant) bool {
		// Being older is no cause for restarting an equal.
		equal := other.Owner == t.Owner && other.Priority == t.Priority
		return equal || len(other.workers) == 0 || other.Settings.Pinned || other.Rebalancing
	})
	if len(candidates) == 0 || IsTrial(t.Name) {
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
	}
	return victims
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
	cause := fmt.Sprintf("has priority %d against %d", by.Priority, t.Priority)
	if by.Owner != t.Owner {
		cause = fmt.Sprintf("belongs to %s, who has less beyond a guarantee than %s", by.Owner, t.Owner)
	}
	d.Reasons = append([]string{fmt.Sprintf("Action %s stopped its %s to make room for %s, which %s.",
		t.stops[0].ActionID, words.Count(len(t.stops), "worker"), by.Name, cause)}, d.Reasons...)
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
