package scheduler_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func generate(t *rapid.T) *scheduler.Snapshot {
	s := ct.Generate(t)
	s.Settings.Strategy = rapid.SampledFrom(slices.Sorted(maps.Keys(newRound().Strategies))).Draw(t, "strategy")
	return s
}

func TestPlanningAgainChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := generate(t)
		next := ct.After(s, run(t, s))
		require.NoError(t, next.Validate())
		for _, d := range run(t, next).Decisions {
			require.Empty(t, d.Start)
			require.Empty(t, d.Stop)
		}
	})
}

func TestRepairLeavesSurvivorsAloneAndWaitsOnlyWhenNoSlotIsFree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := generate(t)
		s = ct.After(s, run(t, s))
		for i := range s.Topologies {
			topology := &s.Topologies[i]
			topology.Workers = slices.DeleteFunc(topology.Workers, func(scheduler.Worker) bool { return rapid.Bool().Draw(t, "dies") })
		}
		plan := run(t, s)
		free := 0
		for _, sup := range s.Supervisors {
			if !sup.Blacklisted {
				free += len(sup.Ports)
			}
		}
		for _, topology := range ct.After(s, plan).Topologies {
			free -= len(topology.Workers)
		}
		for _, d := range plan.Decisions {
			require.Empty(t, d.Stop)
			require.NotEmpty(t, d.Reasons)
			require.True(t, d.Waiting == 0 || free == 0)
		}
	})
}

func TestRoundCutShortByItsDeadlineReplaysToTheSamePlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := generate(t)
		before, err := json.Marshal(s)
		require.NoError(t, err)
		looks := rapid.IntRange(0, 30).Draw(t, "looks at the clock before the deadline")
		hurried := newRound()
		hurried.Expired = func() bool { looks--; return looks < 0 }
		plan, err := hurried.Run(s)
		require.NoError(t, err)
		require.Equal(t, plan, run(t, s.Replayable(plan)))
		after, err := json.Marshal(s)
		require.NoError(t, err)
		require.JSONEq(t, string(before), string(after))
	})
}
