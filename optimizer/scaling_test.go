package optimizer_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

func TestByDefaultItOnlyAdvises(t *testing.T) {
	s := newSim(t, pipeline(2, 8), 260, func(c *world.Config) { c.Settings = nil })
	s.run(5 * time.Minute)
	assert.Empty(t, s.Writes())
	assert.Equal(t, 5, s.scaling().Wanted.Executors["work"])
	assert.Contains(t, s.advice(), "too few executors: work")
	assert.Contains(t, s.advice(), "It is only advice")
	assert.NotContains(t, s.Record(), `"changes"`)
}

func TestRateReachesATargetInOneStepAndRulesOneExecutorAtATime(t *testing.T) {
	for policy, want := range map[string][2]int{"rate": {1, 9}, "rules": {5, 6}} {
		s := newSim(t, pipeline(1, 16), 1e6, func(c *world.Config) { c.Settings = nil })
		s.run(time.Minute)
		s.post("topologies/t/scale", api.ScaleRequest{Target: 580, Policy: policy, Apply: true})
		s.run(2 * time.Hour)
		assert.Equal(t, want, [2]int{len(s.Writes()), s.work()}, "%s\n%s", policy, s.trail())
		assert.GreaterOrEqual(t, s.Last().Throughput, 580.0)
	}
}

func TestLoweredTargetIsFollowedInLimitedSteps(t *testing.T) {
	s := newSim(t, pipeline(15, 15), 1e6, func(c *world.Config) { c.Settings = nil })
	s.run(5 * time.Minute)
	assert.Contains(t, s.post("topologies/t/scale", api.ScaleRequest{Target: 200}), "work 15 → 6")
	s.run(5 * time.Minute)
	assert.Empty(t, s.Writes(), "without apply")
	s.post("topologies/t/scale", api.ScaleRequest{Target: 200, Apply: true})
	s.run(15 * time.Minute)
	require.Len(t, s.Writes(), 2, s.trail())
	assert.Equal(t, []int{6, 3}, []int{s.Writes()[0].Resize.Executors["work"], s.work()})

	s.post("topologies/t/scale", api.ScaleRequest{Forget: true, Apply: true})
	s.run(time.Hour)
	assert.Equal(t, scheduler.Advise, s.scaling().Mode)
	assert.Len(t, s.Writes(), 2)
}

func TestInputDoublesSoItGrowsClearsTheBacklogAndOnlyThenShrinks(t *testing.T) {
	s := newSim(t, pipeline(6, 32), 400, func(c *world.Config) { c.Settings["stormvane.scale.down.delay.secs"] = "60" })
	s.run(10 * time.Minute)
	require.Empty(t, s.Writes())
	s.post("pause", nil)
	s.SetRate(800)
	s.run(20 * time.Minute)
	s.call(http.MethodDelete, "pause", nil)
	for range 360 {
		before := s.work()
		if s.step(); s.work() < before {
			assert.Less(t, s.Last().Backlog, 800*20.0, "only what the restart has just caused")
		}
	}
	require.Len(t, s.Writes(), 2, s.trail())
	assert.Greater(t, s.Writes()[0].Resize.Executors["work"], 16)
	assert.InDelta(t, 12, s.work(), 1)
	assert.Less(t, s.Last().Backlog, 1.0)
}

func TestSteadyLoadWithNoiseCausesNoActionInADay(t *testing.T) {
	for seed := range uint64(2) {
		s := newSim(t, pipeline(20, 64), 1400, func(c *world.Config) { c.Seed, c.LoadNoise, c.MeasurementNoise = seed, 0.1, 0.1 })
		s.run(24 * time.Hour)
		assert.Empty(t, s.Writes(), s.trail())
		assert.Contains(t, s.advice(), "It keeps up")
	}
}

func TestShrinkingWaitsForTheDelayAndCoversItsPeak(t *testing.T) {
	s := newSim(t, pipeline(20, 20), 1400)
	s.run(time.Hour)
	s.SetRate(680)
	s.run(15 * time.Minute)
	s.SetRate(200)
	s.run(10 * time.Minute)
	assert.Empty(t, s.Writes())
	assert.Contains(t, s.advice(), "shrinks once that has held for 30m")
	s.run(12 * time.Minute)
	require.NotEmpty(t, s.Writes())
	assert.GreaterOrEqual(t, s.work(), 10)
}

func TestEachGuardHoldsAChangeBackAndSaysSo(t *testing.T) {
	for reason, guard := range map[string]func(*world.Topology, *world.Config){
		"bounds allow no more than its 2": func(t *world.Topology, _ *world.Config) { t.Conf["topology.stormvane.scale.fixed"] = "work" },
		"bounds allow no more": func(t *world.Topology, _ *world.Config) {
			t.Conf["topology.stormvane.scale.max.executors"] = `{"work": 2}`
		},
		"allow no more than":   func(_ *world.Topology, c *world.Config) { c.Settings["stormvane.scale.max.executors"] = "2" },
		`window "Wed-Fri"`:     func(_ *world.Topology, c *world.Config) { c.Settings["stormvane.freeze"] = "Wed-Fri" },
		`window "23:00-02:00"`: func(t *world.Topology, _ *world.Config) { t.Conf["topology.stormvane.freeze"] = "23:00-02:00" },
		"It is pinned":         func(t *world.Topology, _ *world.Config) { t.Conf["topology.stormvane.pinned"] = "true" },
		"only advice":          func(_ *world.Topology, c *world.Config) { c.Settings["stormvane.autoscale.ceiling"] = "advise" },
		"load is unknown":      func(_ *world.Topology, c *world.Config) { c.Stale = []world.Period{{From: time.Minute, To: time.Hour}} },
		"policy is not one of": func(t *world.Topology, _ *world.Config) { t.Conf["topology.stormvane.scale.policy"] = "best" },
		"no answer, so nothing changes: panic": func(t *world.Topology, c *world.Config) {
			t.Conf["topology.stormvane.scale.policy"] = "mine"
			c.Options = func(o *optimizer.Options) {
				o.Scalers = func() map[string]scheduler.Scaler {
					return map[string]scheduler.Scaler{"mine": struct{ scheduler.Scaler }{}}
				}
			}
		},
	} {
		topology := pipeline(2, 8)
		s := newSim(t, topology, 300, func(c *world.Config) { guard(&topology, c) })
		s.run(30 * time.Minute)
		assert.Empty(t, s.Writes(), reason)
		assert.Contains(t, s.advice(), reason)
	}
}

func TestActionsOnSeveralTopologiesKeepToTheirLimit(t *testing.T) {
	for most, want := range map[string]int{"1": 1, "2": 2} {
		s := newSim(t, pipeline(2, 8), 300, func(c *world.Config) { c.Settings["stormvane.action.max.open"] = most })
		for _, name := range []string{"u", "v"} {
			other := pipeline(2, 8)
			other.Name = name
			job, err := s.Submit(other)
			require.NoError(t, err)
			job.SetRate(300)
		}
		s.until("ordered")
		s.run(2 * time.Minute)
		assert.Len(t, s.Writes(), want)
		s.run(20 * time.Minute)
		assert.Len(t, s.Writes(), 3)
	}
}

func TestAdminsRebalanceIsNeverUndoneEvenIfNoOptimizerSawIt(t *testing.T) {
	s := newSim(t, pipeline(3, 16), 200)
	s.run(10 * time.Minute)
	require.NoError(t, s.Admin().Rebalance(t.Context(), "t", nimbusclient.Resize{Executors: map[string]int{"work": 12}}))
	s.Crash()
	s.run(3 * time.Hour)
	assert.Empty(t, s.Writes())
	assert.Contains(t, s.advice(), "Somebody else set its size")
	s.post("topologies/t/scale", api.ScaleRequest{Apply: true})
	s.run(2 * time.Hour)
	assert.Equal(t, 3, s.work())
}

func TestInactiveTopologyIsNeitherShrunkNorRebalanced(t *testing.T) {
	s := newSim(t, pipeline(2, 8), 300)
	s.until("ordered")
	require.NoError(t, s.Admin().Deactivate(t.Context(), "t"))
	s.run(3 * time.Hour)
	assert.Empty(t, s.Writes())
	assert.Contains(t, s.trail(), "abandoned: The topology is inactive, and that is never undone.")
	assert.Equal(t, nimbusclient.Inactive, s.Current().Status)
}

func TestRebalanceIsReadBackOrReportedAsFailed(t *testing.T) {
	for reason, faults := range map[string]world.Faults{
		"checking: Nimbus shows the new size: work 2 → 4":                     {},
		"abandoned: Nimbus took the rebalance, but does not show work 2 → 4.": {IgnoreRebalances: true},
		"abandoned: Nimbus did not take it: no":                               {Refuse: func(world.Write) error { return errors.New("no") }},
	} {
		s := newSim(t, pipeline(2, 8), 1e6)
		s.Faults = faults
		s.step()
		s.post("topologies/t/scale", api.ScaleRequest{Target: 270, Apply: true})
		s.run(15 * time.Minute)
		assert.Contains(t, s.trail(), reason)
		assert.LessOrEqual(t, len(s.Writes()), 1)
	}
}

func TestCrashAfterAnyRoundNeitherRepeatsNorLosesARebalance(t *testing.T) {
	for crashAfter := range 6 {
		s := newSim(t, pipeline(2, 8), 260)
		s.until("ordered")
		for range crashAfter {
			s.step()
		}
		s.Crash()
		s.run(10 * time.Minute)
		assert.Equal(t, []world.Call{world.Rebalance}, s.calls(), s.trail())
		assert.Contains(t, s.trail(), "scale-1 kept")
	}
}

func TestChangeThatDidHarmIsUndone(t *testing.T) {
	s := newSim(t, pipeline(2, 8), 300)
	s.until("checking")
	for _, node := range []string{"n0", "n1", "n2"} {
		s.Slow(node, 5)
	}
	s.until("reverted")
	assert.Equal(t, 2, s.work())
	assert.Contains(t, s.trail(), "not for lack of input")
	s.run(45 * time.Minute)
	assert.Len(t, s.Writes(), 2)
}

func TestTargetOutOfReachEndsAtTheBestSizeSeen(t *testing.T) {
	for _, policy := range []string{"rate", "rules"} {
		topology := pipeline(1, 128)
		topology.Components[1].MaxRate = 400
		s := newSim(t, topology, 1e6)
		s.step()
		s.post("topologies/t/scale", api.ScaleRequest{Target: 1000, Policy: policy, Apply: true})
		s.until("reverted")
		writes := len(s.Writes())
		s.run(50 * time.Minute)
		assert.Len(t, s.Writes(), writes, s.trail())
		assert.InDelta(t, 400, s.Last().Throughput, 10)
		assert.Equal(t, map[string]int{"rate": 15, "rules": 4}[policy], s.work(), s.trail())
		assert.Contains(t, s.advice(), "Its goal is out of reach")
	}
}

func TestRateLearnsThatScalingIsSubLinear(t *testing.T) {
	topology := pipeline(1, 128)
	topology.Components[1].Contention = 0.04
	s := newSim(t, topology, 1e6)
	s.step()
	s.post("topologies/t/scale", api.ScaleRequest{Target: 1000, Apply: true})
	s.run(3 * time.Hour)
	assert.LessOrEqual(t, len(s.Writes()), 3, s.trail())
	assert.Greater(t, s.Last().Throughput, 1000/0.9)
	assert.Contains(t, s.trail(), "twice the executors give only")
}

func TestWorkersFollowTheCPUThatTheModelNeeds(t *testing.T) {
	topology := pipeline(1, 32)
	topology.Components[1].CPU, topology.Components[1].Blocked = 2*ms, 0
	s := newSim(t, topology, 3000)
	s.run(time.Hour)
	assert.GreaterOrEqual(t, len(s.Current().Workers), 2, s.trail())
	assert.Less(t, s.Last().Backlog, 1.0)
	assert.LessOrEqual(t, len(s.Writes()), 3, s.trail())
}
