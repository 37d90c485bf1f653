package host

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/internal/testkit/plugintest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

func TestFlowPlansAlikeAsAPluginAndBuiltIn(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	plugin := Open(plugintest.Install(t, plugintest.Misbehaving, t.TempDir(), "good"), discard)
	defer plugin.Close()
	run := func(t *rapid.T, strategy scheduler.Strategy, s *scheduler.Snapshot) *scheduler.Plan {
		plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: strategy}, Default: flow.Name}.Run(s)
		require.NoError(t, err)
		return plan
	}
	rapid.Check(t, func(t *rapid.T) {
		s := ct.GenerateWithRules(t)
		for i := range s.Supervisors {
			if rapid.Bool().Draw(t, "measured") {
				s.Supervisors[i].Measured = &scheduler.MeasuredCPU{CapacityPercent: 200, UsedPercent: 120, Topologies: map[string]float64{"t0": 70}}
			}
		}
		for range 3 {
			plan := run(t, flow.Strategy{}, s)
			require.Equal(t, plan, run(t, plugin, s))
			s = s.After(plan)
			for i := range s.Topologies {
				topology := &s.Topologies[i]
				switch state := rapid.IntRange(0, 3).Draw(t, "state"); {
				case len(topology.Workers) == 0:
				case state == 1:
					topology.Previous, topology.Workers = topology.Workers, topology.Workers[1:]
				case state == 2:
					topology.Previous, topology.Workers, topology.Rebalancing = topology.Workers, nil, true
				case state == 3:
					topology.Workers, topology.CutAfter = nil, new(16)
				}
			}
		}
	})
}

func TestSearchThatTheClockEndsInAPluginReplays(t *testing.T) {
	plugin := Open(plugintest.Install(t, plugintest.Misbehaving, t.TempDir(), "good"), discard)
	defer plugin.Close()
	require.Equal(t, Running, plugin.Start(t.Context()).State)
	s := cluster("", "t")
	s.Settings.Evaluations, s.Supervisors[0].CPUPercent = 1_000_000_000, 100
	hurried := strategyFunc(func(p *scheduler.Problem) (scheduler.Placement, error) { return plugin.session.place(p, 0, timeout) })
	plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{"p": hurried}, Default: "p"}.Run(s)
	require.NoError(t, err)
	require.True(t, plan.Decisions[0].CutShort)

	replayed, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{"p": plugin}, Default: "p"}.Run(s.Replayable(plan))
	require.NoError(t, err)
	assert.Equal(t, plan, replayed)
}

type strategyFunc func(*scheduler.Problem) (scheduler.Placement, error)

func (f strategyFunc) Place(p *scheduler.Problem) (scheduler.Placement, error) { return f(p) }
