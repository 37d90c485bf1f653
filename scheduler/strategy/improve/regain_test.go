package improve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
	"github.com/stormvane/stormvane/scheduler/strategy/improve"
)

func planOf(t require.TestingT, s *scheduler.Snapshot) *scheduler.Plan {
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}}, Default: flow.Name}
	plan, err := round.Run(s)
	require.NoError(t, err)
	require.NoError(t, scheduler.Check(s, plan))
	return plan
}

// shortOfWorkers asks for four workers, and has two of them and one free slot.
func shortOfWorkers() *scheduler.Snapshot {
	s := ct.Cluster(3, 1)
	s.Topologies = []scheduler.Topology{ct.Chain("t", 4, 2, 4)}
	s.Topologies[0].Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 3, 4, 5), ct.Worker("n1", 0, 2, 6)}
	return s
}

func TestRegainTakesTheSlotsThatThereAreAndSparesAWorkerWithAnEvenShare(t *testing.T) {
	s := shortOfWorkers()
	change := improve.RegainsAfter(s, planOf(t, s))["t"].Rearrangement
	require.NotNil(t, change)
	assert.Equal(t, s.Topologies[0].Workers[:1], change.From)
	assert.Equal(t, map[string]int{"n0": 1, "n2": 1}, ct.WorkersOn(change.To))
}

func TestNothingIsRegainedWithoutASlotThatItMayUse(t *testing.T) {
	for name, change := range map[string]func(*scheduler.Snapshot){
		"the node is unsteady":    func(s *scheduler.Snapshot) { s.Supervisors[2].Unsteady = true },
		"the node is drained":     func(s *scheduler.Snapshot) { s.Supervisors[2].Drained = true },
		"requests set the number": func(s *scheduler.Snapshot) { s.Settings.Packing = scheduler.PackResources },
		"a newcomer takes it": func(s *scheduler.Snapshot) {
			s.Topologies = append(s.Topologies, ct.Chain("u", 1, 1))
		},
	} {
		s := shortOfWorkers()
		change(s)
		assert.Empty(t, improve.RegainsAfter(s, planOf(t, s)), name)
	}
}

func TestEveryRegainKeepsTheRulesAndAddsNoMoreWorkersThanAreAskedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := ct.GenerateWithRules(t)
		all := s.Supervisors
		s.Settings.Packing, s.Supervisors = scheduler.PackWorkers, all[:len(all)/2]
		s = s.After(planOf(t, s))
		s.Supervisors = all
		plan := planOf(t, s)
		regains := improve.RegainsAfter(s, plan)
		s = s.After(plan)
		for _, found := range regains {
			change := *found.Rearrangement
			change.ActionID = "regain-1"
			ordered := *s
			ordered.Rearrangements = []scheduler.Rearrangement{change}
			carried := planOf(t, &ordered)
			for _, d := range carried.Decisions {
				require.Empty(t, d.Refusal)
			}
			before, after := s.Find(change.Topology), s.After(carried).Find(change.Topology)
			require.True(t, after.Complete())
			require.Greater(t, len(after.Workers), len(before.Workers))
			require.LessOrEqual(t, len(after.Workers), after.RequestedWorkers)
		}
	})
}
