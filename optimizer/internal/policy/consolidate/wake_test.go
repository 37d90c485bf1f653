package consolidate_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestForecastWakesNodesBeforeARise(t *testing.T) {
	overloaded := map[string]int{}
	for _, enabled := range []string{"true", "false"} {
		s := sim.New(t, sim.Burner("t", 12), 0, sim.Consolidating(6, sim.Conf{"stormvane.forecast.enabled": enabled}))
		s.SetLoad(func(at time.Duration) float64 { return min(4500, max(400, 400+(at-4*time.Hour).Minutes()*40)) })
		for s.Elapsed() < 7*time.Hour {
			s.Step()
			if _, busiest := nodesOn(s); busiest > 0.9 {
				overloaded[enabled]++
			}
		}
		requireNodes(s, 6)
	}
	assert.Less(t, 2*overloaded["true"], overloaded["false"], overloaded)
}

func TestNewTopologyWaitsForTheNodesThatItsWorkersNeed(t *testing.T) {
	s := sim.Quiet(t, nil)
	s.Run(3 * time.Hour)
	large, err := s.Submit(sim.Burner("large", 14))
	require.NoError(t, err)
	s.Run(2 * time.Minute)
	assert.Contains(t, sim.Get[api.Explanation](s, "topologies/large").Status, "wait while released nodes are woken")
	s.Run(8 * time.Minute)
	assert.Len(t, large.Current().Workers, 14)
	requireNodes(s, 3)
}

func TestFailingCommandsLoseNoCapacitySilently(t *testing.T) {
	warned := func(s *sim.Sim, text string) {
		t.Helper()
		for end := s.Elapsed() + 2*time.Hour; !strings.Contains(strings.Join(s.Warnings(), "\n"), text); s.Step() {
			require.Less(t, s.Elapsed(), end, "no warning has %q: %v", text, s.Warnings())
		}
	}
	t.Run("a release that fails, or does nothing, leaves the host in use", func(t *testing.T) {
		for text, failure := range map[string]error{
			"The release command failed: refused": errors.New("refused"), "but Nimbus still lists it": nil,
		} {
			s := sim.Quiet(t, nil)
			s.Faults.Power = world.PowerFaults{Release: failure, Deaf: true}
			warned(s, text)
			s.Run(6 * time.Hour)
			assert.Less(t, len(s.Commands()), 12, "each host is tried ever more rarely")
			s.SetRate(3400)
			s.Run(time.Hour)
			requireNodes(s, 4)
		}
	})
	t.Run("a host that goes away after a failed release is woken", func(t *testing.T) {
		s := sim.Quiet(t, nil)
		s.Faults.Power.Release = errors.New("it did not end")
		warned(s, "The release command failed")
		s.Run(2 * time.Minute)
		assert.Equal(t, strings.Replace(s.Commands()[0], "release", "wake", 1), s.Commands()[1])
	})
	t.Run("a wake that fails, or does nothing, is tried again", func(t *testing.T) {
		for text, failure := range map[string]error{
			"The wake command failed: refused": errors.New("refused"), "Nimbus does not list it after": nil,
		} {
			s := sim.Quiet(t, nil)
			s.Run(3 * time.Hour)
			s.Faults.Power = world.PowerFaults{Wake: failure, Deaf: true}
			s.SetRate(2800)
			warned(s, text)
			s.Faults.Power = world.PowerFaults{}
			s.Run(2 * time.Hour)
			requireNodes(s, 4)
			assert.Empty(t, s.Warnings())
		}
	})
}

func TestLeavingActWakesEveryHost(t *testing.T) {
	s := sim.Quiet(t, nil)
	s.Run(3 * time.Hour)
	s.Set("stormvane.consolidate", "off")
	s.Run(2 * time.Hour)
	requireNodes(s, 4)
	assert.NotContains(t, s.Record(), "hosts")
}
