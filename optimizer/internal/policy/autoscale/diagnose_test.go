package autoscale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestEachCauseGetsItsOwnAdviceAndNoMoreExecutors(t *testing.T) {
	for name, c := range map[string]struct {
		rate   float64
		set    func(*world.Topology, *world.Config)
		advice string
	}{
		"four tasks where eight executors are needed": {
			1e6, func(t *world.Topology, _ *world.Config) {
				t.Components[1].Executors, t.Components[1].Tasks = 4, 4
				t.Conf["topology.stormvane.scale.target"] = "550"
			}, "submit it again with 8 tasks for work, which has 4",
		},
		"one of two executors does all the work": {
			97, func(t *world.Topology, _ *world.Config) {
				t.Components[1].Inputs = []world.Input{{From: "read", Keyed: true, HotShare: 0.96}}
			},
			`skew: The load on work is skewed: executor \S+ gets 98% of its tuples, by the fields grouping from read`,
		},
		"a pending limit of 10 starves 200 threads": {
			1000, func(t *world.Topology, _ *world.Config) {
				t.Pending, t.Components[1].Executors, t.Components[1].Tasks = 10, 200, 400
				t.Components[1].Blocked = 100 * ms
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
				t.Source.Partitions, t.Components[0].Executors, t.Components[0].CPU = 2, 2, 3*ms
				t.Components[1].Executors, t.Components[1].Tasks = 16, 16
			}, "partitions: read cannot read its 2 partitions any faster",
		},
		"the cluster has no CPU left": {
			3000, func(t *world.Topology, c *world.Config) {
				c.Nodes = world.Nodes(1, 2, 4)
				t.Components[1].Executors, t.Components[1].CPU, t.Components[1].Blocked = 8, ms, 0
			}, "full cluster: n0 has no CPU to spare",
		},
	} {
		t.Run(name, func(t *testing.T) {
			topology, config := sim.Pipeline(2, 8), world.Config{}
			c.set(&topology, &config)
			s := sim.New(t, topology, c.rate, func(own *world.Config) {
				if config.Nodes != nil {
					own.Nodes = config.Nodes
				}
			})
			s.Run(10 * time.Minute)
			assert.Empty(t, s.Writes(), s.Trail())
			assert.Regexp(t, c.advice, s.Advice())
		})
	}
}

func TestSlowSinkIsToldFromTooFewExecutors(t *testing.T) {
	topology := sim.Pipeline(4, 64)
	topology.Components[1].MaxRate = 300
	s := sim.New(t, topology, 500)
	s.Until("reverted")
	s.Run(10 * time.Minute)
	assert.Equal(t, 4, s.Work())
	assert.Contains(t, s.Advice(), "slow sink: ")
}

func TestSpoutGetsNoMoreTasksThanPartitions(t *testing.T) {
	topology := sim.Pipeline(64, 64)
	topology.Components[0].CPU, topology.Conf["topology.stormvane.replace.consent"] = 3*ms, "true"
	s := sim.New(t, topology, 2500, func(c *world.Config) { c.Nodes = world.Nodes(3, 16, 4) })
	s.Run(2 * time.Hour)
	assert.Equal(t, []int{6, 6}, []int{s.Current().Tasks["read"], s.Current().Executors["read"]}, s.Trail())
	assert.LessOrEqual(t, len(s.Writes()), 2*4, s.Trail())
	code, text := s.Call("POST", "topologies/t/replace", api.ReplaceRequest{Executors: map[string]int{"read": 8}})
	assert.Equal(t, 409, code)
	assert.Contains(t, text, "reads 6 partitions, so 2 of its 8 executors would be idle")
}

func TestDiagnosisTellsThrottlingFromOverloadAndFromASlowStore(t *testing.T) {
	for want, bolt := range map[scheduler.Cause]func(millis int64) exchange.RuntimeCounts{
		scheduler.Throttled: func(millis int64) exchange.RuntimeCounts {
			return exchange.RuntimeCounts{LoadedMillis: millis}
		},
		scheduler.SlowSink: func(millis int64) exchange.RuntimeCounts {
			return exchange.RuntimeCounts{LoadedMillis: millis, StoreWaitMillis: millis, Unstored: 100, Lost: 3}
		},
	} {
		s := sim.Lopsided(t, "off")
		s.Set("stormvane.autoscale", "advise")
		s.SetRate(500)
		s.OnReport = func(r *exchange.Report) {
			// The first executor is the spout's, and the last an acker.
			millis := r.Uptime.Milliseconds() / 2
			r.Executors[0].Runtime = &exchange.RuntimeCounts{ThrottledMillis: millis}
			for i := 1; i < len(r.Executors)-1; i++ {
				r.Executors[i].Runtime = new(bolt(millis))
			}
		}
		s.Rounds(60)
		e, texts := s.Explain(), map[scheduler.Cause]string{}
		require.NotNil(t, e.Scaling)
		for _, f := range e.Scaling.Findings {
			texts[f.Cause] = f.Text
		}
		assert.Contains(t, texts, want)
		assert.Equal(t, "c0 is throttled, not overloaded: stepwise backpressure slows it for the sake of c1.",
			texts[scheduler.Throttled])
		assert.Contains(t, e.Load.Notes, "Stepwise backpressure slows c0 for 50% of the time.")
		assert.True(t, e.Observation.Saturated(), "its input is unknown")
	}
}
