package improve

import (
	"fmt"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/words"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// Regain gives a topology the workers that it asks for, once there are slots for them.
// The owner has said how many it needs, so this takes no measurements and no predicted gain.
func Regain(review *scheduler.Review, t *scheduler.Topology) Result {
	if t.LackingWorkers(review.Settings) == 0 {
		return decline("It lacks no worker.")
	}
	has := fmt.Sprintf("It asks for %d workers and has %d", t.RequestedWorkers, len(t.Workers))
	change, err := review.Regain(t.ID, flow.Strategy{})
	if err != nil {
		return decline("%s. No placement with more was found: %v.", has, err)
	}
	if change == nil {
		return decline("%s, and no steady node that it may use has a free slot.", has)
	}
	return Result{Rearrangement: change, Reasons: []string{fmt.Sprintf(
		"%s. There is room for %d more, for which %s would restart.",
		has, len(change.To)-len(change.From), words.Count(len(change.From), "worker"))}}
}

// RegainsAfter holds, by topology id, what [Regain] would propose once the plan is applied. No two need the same slot.
func RegainsAfter(s *scheduler.Snapshot, plan *scheduler.Plan) map[string]Result {
	next := s.After(plan)
	review, proposals := scheduler.NewReview(next), map[string]Result{}
	for i := range next.Topologies {
		t := &next.Topologies[i]
		if t.Settings.Relocate == scheduler.Off || t.Settings.Pinned {
			continue
		}
		found := Regain(review, t)
		if found.Rearrangement == nil {
			continue
		}
		_, err := review.Assume(found.Rearrangement)
		if err == nil {
			proposals[t.ID] = found
		}
	}
	return proposals
}
