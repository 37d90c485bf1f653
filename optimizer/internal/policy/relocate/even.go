package relocate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/improve"
)

// evenOut has, by topology id, the moves that give undrained hosts their share of the workers back.
func (p *Policy) evenOut(r *policy.Review) map[string]*scheduler.Rearrangement {
	var hosts []string
	for _, back := range r.Record.Returns {
		hosts = append(hosts, back.Host)
	}
	// The counts are about to change.
	moving := slices.ContainsFunc(r.Record.Drains, func(d state.Drain) bool { return d.Stage == state.Emptying }) ||
		slices.ContainsFunc(r.Record.Actions, func(a state.Action) bool { return a.Open() && a.Last().Stage != state.Checking })
	// Both of these leave nodes empty on purpose.
	packs := r.Snapshot.Settings.Packing == scheduler.PackResources || r.Config.Consolidation.Mode == scheduler.Act
	if hosts == nil || moving || packs {
		return nil
	}
	return improve.EvenOnto(r.Cluster(), r.Snapshot, hosts, func(t *scheduler.Topology) bool {
		return p.Mode(&r.Config.Control, t) != scheduler.Off && cmp.Or(r.Untouchable(r.Record, t), r.Crashing(t)) == nil
	})
}

func evenVerdict(r *policy.Review, t *scheduler.Topology, change *scheduler.Rearrangement) policy.Verdict {
	hosts := policy.Some(r.Snapshot.Hosts(change.To))
	reasons := []string{fmt.Sprintf("Since it was undrained, %s has had less than its share of the workers.", hosts)}
	advice := r.MoveAdvice(action.Move{Rearrangement: *change, Evens: true}, reasons)
	advice.Confirmed, advice.Benefit = true, fmt.Sprintf("The workers would be spread evenly again, with %s.", hosts)
	return policy.Verdict{Topology: t, Time: r.Now, Reasons: reasons, Advice: []policy.Advice{advice}}
}
