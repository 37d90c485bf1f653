package scheduler_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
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
		next := s.After(run(t, s))
		require.NoError(t, next.Validate())
		for _, d := range run(t, next).Decisions {
			require.Empty(t, d.Start)
			require.Empty(t, d.Stop)
		}
	})
}

func TestRepairRestartsSurvivorsOnlyWhenNoSlotIsFreeAndWaitsOnlyWithoutAny(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := generate(t)
		s = s.After(run(t, s))
		for i := range s.Topologies {
			topology := &s.Topologies[i]
			topology.Workers = slices.DeleteFunc(topology.Workers, func(scheduler.Worker) bool { return rapid.Bool().Draw(t, "dies") })
		}
		// The last supervisor is lost with its workers, unless it is the only one.
		if last := len(s.Supervisors) - 1; last > 0 {
			onLast := func(w scheduler.Worker) bool { return w.Supervisor == s.Supervisors[last].ID }
			for i := range s.Topologies {
				s.Topologies[i].Workers = slices.DeleteFunc(s.Topologies[i].Workers, onLast)
			}
			s.Supervisors = s.Supervisors[:last]
		}
		plan := run(t, s)
		free := 0
		for _, sup := range s.Supervisors {
			if !sup.Blacklisted {
				free += len(sup.Ports)
			}
		}
		for _, topology := range s.After(plan).Topologies {
			free -= len(topology.Workers)
		}
		for i, d := range plan.Decisions {
			require.NotEmpty(t, d.Reasons)
			require.True(t, d.Waiting == 0 || free == 0 && len(s.Topologies[i].Workers) == 0)
			require.Equal(t, d.Outcome == scheduler.Repacked, len(d.Stop) > 0)
			for _, stop := range d.Stop {
				require.Zero(t, free)
				inPlace := func(w scheduler.Worker) bool { return w.Slot == stop.Slot }
				require.True(t, slices.ContainsFunc(d.Start, inPlace))
			}
		}
		for _, d := range run(t, s.After(plan)).Decisions {
			require.Zero(t, len(d.Start)+len(d.Stop))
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
