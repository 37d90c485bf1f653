package autoscale_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

const ms = time.Millisecond

func TestRateReachesATargetInOneStepAndRulesOneExecutorAtATime(t *testing.T) {
	for policy, want := range map[string][2]int{"rate": {1, 9}, "rules": {5, 6}} {
		s := sim.New(t, sim.Pipeline(1, 16), 1e6, func(c *world.Config) { c.Settings = nil })
		s.Run(time.Minute)
		s.Post("topologies/t/scale", api.ScaleRequest{Target: 580, Policy: policy, Apply: true})
		s.Run(2 * time.Hour)
		assert.Equal(t, want, [2]int{strings.Count(s.Trail(), " ordered: "), s.Work()}, "%s\n%s", policy, s.Trail())
		assert.GreaterOrEqual(t, s.Last().Throughput, 580.0)
	}
}

func TestLoweredTargetIsFollowedInLimitedSteps(t *testing.T) {
	s := sim.New(t, sim.Pipeline(15, 15), 1e6, func(c *world.Config) { c.Settings = nil })
	s.Run(5 * time.Minute)
	assert.Contains(t, s.Post("topologies/t/scale", api.ScaleRequest{Target: 200}), "work 15 → 6")
	s.Run(5 * time.Minute)
	assert.Empty(t, s.Writes(), "without apply")
	s.Post("topologies/t/scale", api.ScaleRequest{Target: 200, Apply: true})
	s.Run(15 * time.Minute)
	require.Len(t, s.Writes(), 2, s.Trail())
	assert.Equal(t, []int{6, 3}, []int{s.Writes()[0].Resize.Executors["work"], s.Work()})

	s.Post("topologies/t/scale", api.ScaleRequest{Forget: true, Apply: true})
	s.Run(time.Hour)
	assert.Equal(t, scheduler.Advise, s.Scaling().Mode)
	assert.Len(t, s.Writes(), 2)
}

func TestInputDoublesSoItGrowsClearsTheBacklogAndOnlyThenShrinks(t *testing.T) {
	s := sim.New(t, sim.Pipeline(6, 32), 400, func(c *world.Config) {
		c.Settings["stormvane.scale.down.delay.secs"] = "60"
	})
	s.Run(10 * time.Minute)
	require.Empty(t, s.Writes())
	s.Post("pause", nil)
	s.SetRate(800)
	s.Run(20 * time.Minute)
	s.Call(http.MethodDelete, "pause", nil)
	for range 360 {
		before := s.Work()
		if s.Step(); s.Work() < before {
			assert.Less(t, s.Last().Backlog, 800*20.0, "only what the restart has just caused")
		}
	}
	require.Len(t, s.Writes(), 2, s.Trail())
	assert.Greater(t, s.Writes()[0].Resize.Executors["work"], 16)
	assert.InDelta(t, 12, s.Work(), 1)
	assert.Less(t, s.Last().Backlog, 1.0)
}

func TestSteadyLoadWithNoiseCausesNoActionInADay(t *testing.T) {
	for seed := range uint64(2) {
		s := sim.New(t, sim.Pipeline(20, 64), 1400, func(c *world.Config) {
			c.Seed, c.LoadNoise, c.MeasurementNoise = seed, 0.1, 0.1
		})
		s.Run(24 * time.Hour)
		assert.Empty(t, s.Writes(), s.Trail())
		assert.Contains(t, s.Advice(), "It keeps up")
	}
}

func TestShrinkingWaitsForTheDelayAndCoversItsPeak(t *testing.T) {
	s := sim.New(t, sim.Pipeline(20, 20), 1400)
	s.Run(time.Hour)
	s.SetRate(680)
	s.Run(15 * time.Minute)
	s.SetRate(200)
	s.Run(10 * time.Minute)
	assert.Empty(t, s.Writes())
	assert.Contains(t, s.Advice(), "shrinks once that has held for 30m")
	s.Run(12 * time.Minute)
	require.NotEmpty(t, s.Writes())
	assert.GreaterOrEqual(t, s.Work(), 10)
}

func TestTargetOutOfReachEndsAtTheFewestExecutorsForTheBestRateSeen(t *testing.T) {
	for _, policy := range []string{"rate", "rules"} {
		topology := sim.Pipeline(1, 128)
		topology.Components[1].MaxRate = 400
		s := sim.New(t, topology, 1e6)
		s.Step()
		s.Post("topologies/t/scale", api.ScaleRequest{Target: 1000, Policy: policy, Apply: true})
		s.Until("reverted")
		writes := len(s.Writes())
		s.Run(50 * time.Minute)
		assert.Len(t, s.Writes(), writes, s.Trail())
		assert.InDelta(t, 400, s.Last().Throughput, 10)
		assert.Equal(t, map[string]int{"rate": 6, "rules": 4}[policy], s.Work(), s.Trail())
		assert.Contains(t, s.Advice(), "Its goal is out of reach")
	}
}

func TestRateLearnsThatScalingIsSubLinear(t *testing.T) {
	topology := sim.Pipeline(1, 128)
	topology.Components[1].Contention = 0.04
	s := sim.New(t, topology, 1e6)
	s.Step()
	s.Post("topologies/t/scale", api.ScaleRequest{Target: 1000, Apply: true})
	s.Run(3 * time.Hour)
	assert.LessOrEqual(t, len(s.Writes()), 3, s.Trail())
	assert.Greater(t, s.Last().Throughput, 1000/0.9)
	assert.Contains(t, s.Trail(), "twice the executors give only")
}

func TestWorkersFollowTheCPUThatTheModelNeeds(t *testing.T) {
	topology := sim.Pipeline(1, 32)
	topology.Components[1].CPU, topology.Components[1].Blocked = 2*ms, 0
	s := sim.New(t, topology, 3000)
	s.Run(time.Hour)
	assert.GreaterOrEqual(t, len(s.Current().Workers), 2, s.Trail())
	assert.Less(t, s.Last().Backlog, 1.0)
	assert.LessOrEqual(t, len(s.Writes()), 3, s.Trail())
}

func TestDoublingGoesByFailures(t *testing.T) {
	topology := sim.Pipeline(2, 2)
	topology.Pending, topology.Conf["topology.stormvane.replace.consent"] = 7000, "true"
	topology.Conf["topology.stormvane.scale.policy"] = "doubling"
	s := sim.New(t, topology, 300)
	s.Until("kept")
	assert.Equal(t, []int{4, 2}, []int{s.Work(), len(s.Current().Workers)})
	s.Run(3 * time.Hour)
	size := s.Work()
	s.SetRate(50)
	s.Until("kept")
	assert.Equal(t, size/2, s.Work(), s.Trail())
}
