package autoscale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestPendingLimitIsTunedWithinTheLatencyTargetAndItsCeiling(t *testing.T) {
	for _, c := range []struct {
		pending, executors int
		target             string
		want               int
	}{{10, 50, "4000", 0}, {20_000, 20, "1000", 0}, {10, 250, "20000", 5000}} {
		topology := sim.Pipeline(c.executors, c.executors)
		topology.Pending, topology.Delay = c.pending, 200*ms
		topology.Conf = sim.Conf{
			"topology.stormvane.scale.latency.ms": "500", "topology.stormvane.scale.max.pending": "5000",
			"topology.stormvane.scale.target": c.target, "topology.stormvane.scale.fixed": "work",
		}
		s := sim.New(t, topology, 1e6)
		s.Run(time.Hour)
		assert.NotEqual(t, c.pending, s.Current().Pending, s.Advice())
		assert.LessOrEqual(t, s.Current().Pending, 5000)
		assert.LessOrEqual(t, s.Last().Latency, 500*ms, s.Trail())
		assert.LessOrEqual(t, len(s.Writes()), 2, s.Trail())
		if c.want > 0 {
			assert.Equal(t, c.want, s.Current().Pending)
		}
	}
}

func TestPendingLimitIsNotRaisedTowardsTheMessageTimeout(t *testing.T) {
	topology := sim.Pipeline(2, 2)
	topology.Pending, topology.Delay = 100, 7*time.Second
	topology.Conf["topology.stormvane.scale.max.pending"] = "100000"
	s := sim.New(t, topology, 1e6)
	s.Run(time.Hour)
	assert.Empty(t, s.Writes(), s.Trail())
	assert.Contains(t, s.Advice(), "Where they wait is unknown")
}
