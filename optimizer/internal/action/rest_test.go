package action_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

// withSurvivor has a worker without the bolt that is to grow.
func withSurvivor(t *testing.T, pending int) *sim.Sim { return polling(t, pending, "2") }

func polling(t *testing.T, pending int, secs string) *sim.Sim {
	topology := sim.Pipeline(2, 8)
	topology.Workers, topology.Pending = 3, pending
	s := sim.New(t, topology, 100, func(c *world.Config) { c.Settings["task.refresh.poll.secs"] = secs })
	s.Run(5 * time.Minute)
	s.Post("topologies/t/scale", sim.JumpTo(4, 0))
	return s
}

func TestSpoutsRestOnlyWhereLostTuplesWouldHoldTheirPlaces(t *testing.T) {
	for pending, calls := range map[int][]world.Call{
		500: {world.Deactivate, world.Rebalance, world.Activate}, 0: {world.Rebalance},
	} {
		s := withSurvivor(t, pending)
		before := s.Current().Workers
		s.Until("kept")
		assert.Equal(t, calls, s.Calls())
		assert.True(t, slices.ContainsFunc(s.Current().Workers, func(w scheduler.Worker) bool {
			return slices.ContainsFunc(before, w.Same)
		}), "a worker runs on")
	}
}

func TestAllWorkersRestartWhereThatIsQuickerThanARest(t *testing.T) {
	s := polling(t, 500, "10")
	before := s.Current().Workers
	s.Until("kept")
	assert.Equal(t, []world.Call{world.Rebalance}, s.Calls())
	for _, w := range s.Current().Workers {
		assert.False(t, slices.ContainsFunc(before, w.Same), w)
	}
}

func TestNothingLeavesTheSpoutsAtRest(t *testing.T) {
	for name, trouble := range map[string]func(*sim.Sim){
		"a crash":    func(s *sim.Sim) { s.Crash() },
		"a failover": func(s *sim.Sim) { s.Failover(false) },
		"a pause":    func(s *sim.Sim) { s.Post("pause", nil) },
		"a refusal": func(s *sim.Sim) {
			s.Faults.Refuse = func(w world.Write) error {
				return map[world.Call]error{world.Rebalance: errors.New("no")}[w.Call]
			}
		},
	} {
		for rounds := range 5 {
			s := withSurvivor(t, 500)
			s.Rounds(rounds)
			trouble(s)
			s.Run(3 * time.Minute)
			require.Equal(t, nimbusclient.Active, s.Current().Status, "%s after %d rounds:\n%s", name, rounds, s.Trail())
		}
	}
}

func TestRestDoesNotUndoTheAdminsDeactivation(t *testing.T) {
	s := withSurvivor(t, 500)
	require.NoError(t, s.Admin().Deactivate(t.Context(), "t"))
	s.Run(10 * time.Minute)
	assert.Empty(t, s.Writes())
	assert.Contains(t, s.Trail(), "The topology is inactive")
}
