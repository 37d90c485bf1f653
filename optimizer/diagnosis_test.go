package optimizer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

func TestEachCauseGetsItsOwnAdviceAndNoMoreExecutors(t *testing.T) {
	for name, c := range map[string]struct {
		rate   float64
		set    func(*world.Topology, *world.Config)
		advice string
	}{
		"four tasks where eight executors are needed": {
			1e6, func(t *world.Topology, _ *world.Config) {
				t.Components[1].Executors, t.Components[1].Tasks, t.Conf["topology.stormvane.scale.target"] = 4, 4, "550"
			}, "submit it again with 8 tasks for work, which has 4",
		},
		"one of two executors does all the work": {
			97, func(t *world.Topology, _ *world.Config) {
				t.Components[1].Inputs = []world.Input{{From: "read", Keyed: true, HotShare: 0.96}}
			}, `skew: The load on work is skewed: executor \S+ gets 98% of its tuples, by the fields grouping from read`,
		},
		"a pending limit of 10 starves 200 threads": {
			1000, func(t *world.Topology, _ *world.Config) {
				t.Pending, t.Components[1].Executors, t.Components[1].Tasks, t.Components[1].Blocked = 10, 200, 400, 100*ms
			}, `pending limit: .*which is 10, while no bolt is more than \d+% busy. Raise it to \d\d+`,
		},
		"one host is slow": {
			200, func(t *world.Topology, c *world.Config) {
				c.Nodes, t.Workers, t.Components[1].Executors = world.Nodes(3, 4, 1), 3, 6
				c.Nodes[1].Slowdown = 4
			}, "slow host: A tuple in work takes 40.0 ms on n1, and 10.0 ms elsewhere",
		},
		"the source has too few partitions": {
			900, func(t *world.Topology, _ *world.Config) {
				t.Source.Partitions, t.Components[0].Executors, t.Components[0].CPU, t.Components[1].Executors = 2, 2, 3*ms, 16
				t.Components[1].Tasks = 16
			}, "partitions: read cannot read its 2 partitions any faster",
		},
		"the cluster has no CPU left": {
			3000, func(t *world.Topology, c *world.Config) {
				c.Nodes, t.Components[1].Executors, t.Components[1].CPU, t.Components[1].Blocked = world.Nodes(1, 2, 4), 8, ms, 0
			}, "full cluster: n0 has no CPU to spare",
		},
	} {
		t.Run(name, func(t *testing.T) {
			topology, config := pipeline(2, 8), world.Config{}
			c.set(&topology, &config)
			s := newSim(t, topology, c.rate, func(own *world.Config) {
				if config.Nodes != nil {
					own.Nodes = config.Nodes
				}
			})
			s.run(10 * time.Minute)
			assert.Empty(t, s.Writes(), s.trail())
			assert.Regexp(t, c.advice, s.advice())
		})
	}
}

func TestSlowSinkIsToldFromTooFewExecutors(t *testing.T) {
	topology := pipeline(4, 64)
	topology.Components[1].MaxRate = 300
	s := newSim(t, topology, 500)
	s.until("reverted")
	s.run(10 * time.Minute)
	assert.Equal(t, 4, s.work())
	assert.Contains(t, s.advice(), "slow sink: ")
}

func TestSpoutGetsNoMoreTasksThanPartitions(t *testing.T) {
	topology := pipeline(64, 64)
	topology.Components[0].CPU, topology.Conf["topology.stormvane.replace.consent"] = 3*ms, "true"
	s := newSim(t, topology, 2500, func(c *world.Config) { c.Nodes = world.Nodes(3, 16, 4) })
	s.run(2 * time.Hour)
	assert.Equal(t, []int{6, 6}, []int{s.Current().Tasks["read"], s.Current().Executors["read"]}, s.trail())
	assert.LessOrEqual(t, len(s.Writes()), 2*4, s.trail())
	code, text := s.call("POST", "topologies/t/replace", api.ReplaceRequest{Executors: map[string]int{"read": 8}})
	assert.Equal(t, 409, code)
	assert.Contains(t, text, "reads 6 partitions, so 2 of its 8 executors would be idle")
}

func TestPendingLimitIsTunedWithinTheLatencyTargetAndItsCeiling(t *testing.T) {
	for _, c := range []struct {
		pending, executors int
		target             string
		want               int
	}{{10, 50, "4000", 0}, {20_000, 20, "1000", 0}, {10, 250, "20000", 5000}} {
		topology := pipeline(c.executors, c.executors)
		topology.Pending, topology.Delay = c.pending, 200*ms
		topology.Conf = conf{
			"topology.stormvane.scale.latency.ms": "500", "topology.stormvane.scale.max.pending": "5000",
			"topology.stormvane.scale.target": c.target, "topology.stormvane.scale.fixed": "work",
		}
		s := newSim(t, topology, 1e6)
		s.run(time.Hour)
		assert.NotEqual(t, c.pending, s.Current().Pending, s.advice())
		assert.LessOrEqual(t, s.Current().Pending, 5000)
		assert.LessOrEqual(t, s.Last().Latency, 500*ms, s.trail())
		assert.LessOrEqual(t, len(s.Writes()), 2, s.trail())
		if c.want > 0 {
			assert.Equal(t, c.want, s.Current().Pending)
		}
	}
}
