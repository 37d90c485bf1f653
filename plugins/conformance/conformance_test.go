package conformance

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/bat"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

type strategyFunc func(*scheduler.Problem) (scheduler.Placement, error)

func (f strategyFunc) Place(p *scheduler.Problem) (scheduler.Placement, error) { return f(p) }

func TestBuiltInsConform(t *testing.T) {
	for _, strategy := range []scheduler.Strategy{flow.Strategy{}, idp.Strategy{}, bat.Strategy{}} {
		report := Run(t.Context(), strategy, Options{})
		require.NoError(t, report.Err())
		assert.Greater(t, report.Placed, DefaultCases/2)
	}
}

func TestEveryGeneratedClusterIsValid(t *testing.T) {
	for n := range 1000 {
		require.NoError(t, generate(3, n, float64(n)/1000).Validate())
	}
}

func TestFailureIsShrunkToWhatItNeeds(t *testing.T) {
	report := Run(t.Context(), strategyFunc(func(p *scheduler.Problem) (scheduler.Placement, error) {
		if len(p.Nodes) >= 3 && p.MissingCount() >= 4 {
			panic("too many")
		}
		return scheduler.Placement{Workers: p.Feasible}, nil
	}), Options{})
	require.ErrorContains(t, report.Err(), "panic: too many")
	s := report.Failure.Snapshot
	require.Len(t, s.Topologies, 1)
	assert.Equal(t, []int{3, 4}, []int{len(s.Supervisors), s.Topologies[0].ExecutorCount()})
	assert.Equal(t, scheduler.TopologySettings{}, s.Topologies[0].Settings)
}

func TestEachKindOfMistakeIsFound(t *testing.T) {
	calls := 0
	for problem, strategy := range map[string]strategyFunc{
		"required_tags|forbidden_tags": func(p *scheduler.Problem) (scheduler.Placement, error) {
			workers := slices.Clone(p.Feasible)
			if first := slices.IndexFunc(p.Nodes, func(n scheduler.Node) bool { return n.FreeSlots > 0 }); len(workers) == 1 &&
				p.Settings.Packing == scheduler.PackWorkers && p.Topology.Settings.MaxWorkersPerHost == 0 {
				workers[0].Node = first
			}
			return scheduler.Placement{Workers: workers}, nil
		},
		"another answer the second time": func(p *scheduler.Problem) (scheduler.Placement, error) {
			workers := slices.Clone(p.Feasible)
			if calls++; calls%2 == 0 {
				slices.Reverse(workers)
			}
			return scheduler.Placement{Workers: workers}, nil
		},
		"(?s)no repairs.*running": func(p *scheduler.Problem) (scheduler.Placement, error) {
			if len(p.Live) > 0 {
				return scheduler.Placement{}, errors.New("no repairs")
			}
			return scheduler.Placement{Workers: p.Feasible}, nil
		},
		"it placed nothing": func(*scheduler.Problem) (scheduler.Placement, error) {
			return scheduler.Placement{}, scheduler.ErrNoRoom
		},
	} {
		err := Run(t.Context(), strategy, Options{}).Err()
		require.Error(t, err, problem)
		assert.Regexp(t, problem, err.Error())
	}
}
