package autoscale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestNoInputMeansShrinkingAndInputMeansGrowingAgain(t *testing.T) {
	s := sim.New(t, sim.Pipeline(24, 24), 1600)
	s.Run(20 * time.Minute)
	s.SetRate(0)
	s.Run(3 * time.Hour)
	assert.LessOrEqual(t, s.Work(), 2, s.Trail())
	s.SetRate(700)
	s.Run(time.Hour)
	assert.Less(t, s.Last().Backlog, 1.0, s.Trail())
}

func TestNoRateIsNotTakenForNoInput(t *testing.T) {
	for reason, spout := range map[string]func(*exchange.Report, *exchange.ExecutorCounts){
		"It is deactivated.": func(r *exchange.Report, e *exchange.ExecutorCounts) { e.InactiveMillis = r.Uptime.Milliseconds() },
		"though tuples wait": func(_ *exchange.Report, e *exchange.ExecutorCounts) { e.Lag = new(int64(5000)) },
		"It processes nothing": func(r *exchange.Report, e *exchange.ExecutorCounts) {
			e.PendingMillis = new(r.Uptime.Milliseconds())
		},
	} {
		s := sim.New(t, sim.Pipeline(24, 24), 0)
		s.OnReport = func(r *exchange.Report) { spout(r, &r.Executors[0]) }
		s.Run(2 * time.Hour)
		assert.Empty(t, s.Writes(), reason)
		assert.Contains(t, s.Advice(), reason)
	}
}

func TestTargetHoldsWithoutInput(t *testing.T) {
	topology := sim.Pipeline(24, 24)
	topology.Conf["topology.stormvane.scale.target"] = "1600"
	s := sim.New(t, topology, 0)
	s.Run(2 * time.Hour)
	assert.Empty(t, s.Writes(), s.Trail())
}

func TestShrinksThatAreUndoneStop(t *testing.T) {
	for _, period := range []time.Duration{70 * time.Minute, 2 * time.Hour} {
		s := sim.New(t, sim.Pipeline(6, 40), 0, func(c *world.Config) { c.Step = 30 * time.Second })
		s.SetLoad(func(elapsed time.Duration) float64 {
			if elapsed%period < 8*time.Minute {
				return 1400
			}
			return 250
		})
		var met, steps float64
		for ; s.Elapsed() < 24*time.Hour; steps++ {
			s.Step()
			met += s.Last().Met
		}
		assert.LessOrEqual(t, len(s.Writes()), 12, s.Trail())
		assert.GreaterOrEqual(t, met/steps, 0.99, s.Trail())

		s.SetRate(250)
		s.Run(4 * time.Hour)
		assert.LessOrEqual(t, s.Work(), 5, "the bursts have ended")
	}
}

func TestModelHoldsTheLatencyLimitBeforeAShrink(t *testing.T) {
	topology := sim.Pipeline(24, 24)
	topology.Conf["topology.stormvane.scale.latency.ms"] = "24"
	s := sim.New(t, topology, 300)
	for s.Elapsed() < 4*time.Hour {
		s.Step()
		if s.Last().Backlog == 0 && s.Last().Throughput < 301 {
			require.LessOrEqual(t, s.Last().Latency, 24*ms, s.Trail())
		}
	}
	assert.Less(t, s.Work(), 12, s.Advice())
	assert.NotContains(t, s.Trail(), "revert")
}

func TestMoreSpoutsBringNoMoreTuplesInFlightAndAFullSinkKeepsFewExecutors(t *testing.T) {
	topology := sim.Pipeline(8, 8)
	topology.Components[0].Blocked, topology.Components[1].MaxRate = 2*ms, 1200
	topology.Conf["topology.stormvane.replace.consent"],
		topology.Conf["topology.stormvane.scale.latency.ms"] = "true", "200"
	s := sim.New(t, topology, 2500)
	s.Run(3 * time.Hour)
	now := s.Current()
	assert.Greater(t, now.Tasks["read"], 1, s.Trail())
	assert.LessOrEqual(t, now.Pending*now.Tasks["read"], 500)
	assert.LessOrEqual(t, s.Last().Latency, 200*ms, s.Trail())
	assert.InDelta(t, 1200, s.Last().Throughput, 1)
	assert.LessOrEqual(t, s.Work(), 18, s.Trail())
}
