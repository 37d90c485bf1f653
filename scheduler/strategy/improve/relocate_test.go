package improve

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

func TestMain(m *testing.M) { ct.Seeded(m) }

var round = scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}, idp.Name: idp.Strategy{}}, Default: idp.Name}

func propose(s *scheduler.Snapshot, busy bool) Result {
	return Relocate(scheduler.NewReview(s), &s.Topologies[0], busy, 0.1)
}

func apply(t require.TestingT, s *scheduler.Snapshot, r scheduler.Rearrangement) *scheduler.Snapshot {
	ordered := *s
	r.ActionID = "relocate-1"
	ordered.Rearrangements = []scheduler.Rearrangement{r}
	plan, err := round.Run(&ordered)
	require.NoError(t, err)
	require.NoError(t, scheduler.Check(&ordered, plan))
	next := ordered.After(plan)
	require.NoError(t, next.Validate())
	again, err := round.Run(next)
	require.NoError(t, err)
	for i, d := range plan.Decisions {
		require.Empty(t, again.Decisions[i].Stop, "ordering it twice does no harm")
		if d.Topology == r.Topology {
			require.Len(t, d.Stop, len(r.From), d.Refusal)
		}
	}
	next.Rearrangements = nil
	return next
}

// crowded has so many workers on each of the first nodes, and the rest empty.
func crowded(nodes, used, each int) *scheduler.Snapshot {
	s, workers := ct.Cluster(nodes, 4), used*each
	topology := ct.Chain("t", workers, workers, workers)
	for w := range workers {
		topology.Workers = append(topology.Workers, ct.Worker(fmt.Sprint("n", w%used), w/used, w+1, workers+w+1))
	}
	s.Topologies = []scheduler.Topology{topology}
	return s
}

func TestReturningNodesGetTheirShareByTheFewestMoves(t *testing.T) {
	for _, c := range []struct{ nodes, used, each, moves, most int }{{3, 2, 3, 2, 2}, {7, 5, 4, 5, 3}, {2, 1, 4, 2, 2}} {
		s := crowded(c.nodes, c.used, c.each)
		p := propose(s, false)
		require.NotNil(t, p.Rearrangement, p.Reasons)
		assert.Len(t, p.Rearrangement.From, c.moves)
		s = apply(t, s, *p.Rearrangement)
		for _, workers := range ct.WorkersOn(s.Topologies[0].Workers) {
			assert.LessOrEqual(t, workers, c.most)
		}
		assert.Nil(t, propose(s, false).Rearrangement)
	}
}

func TestEveningOutMovesWorkersOnlyToEmptierNodes(t *testing.T) {
	for seed := range uint64(20) {
		s := ct.Cluster(2, 4)
		s.Settings.Strategy, s.Settings.Seed, s.Settings.Evaluations = flow.Name, seed, 2000
		s.Topologies = []scheduler.Topology{ct.Chain("t", 6, 6, 6)}
		s.Topologies[0].Components[1].Inputs[0].Grouping, s.Topologies[0].Settings.Distribution = scheduler.Fields, scheduler.Spread
		ct.AddComponent(&s.Topologies[0], scheduler.AckerID, scheduler.System, 6)
		plan, err := round.Run(s)
		require.NoError(t, err)
		s = s.After(plan)
		s.Supervisors = ct.Cluster(3, 4).Supervisors
		p := propose(s, false)
		require.NotNil(t, p.Rearrangement, p.Reasons)
		assert.Equal(t, map[string]int{"n2": len(p.Rearrangement.From)}, ct.WorkersOn(p.Rearrangement.To))
	}
}

func TestNothingMovesWhereItMayNotOrGainsNothing(t *testing.T) {
	for name, arrange := range map[string]func(*scheduler.Snapshot){
		"the node flaps":           func(s *scheduler.Snapshot) { s.Supervisors[2].Unsteady = true },
		"the node is drained":      func(s *scheduler.Snapshot) { s.Supervisors[2].Drained = true },
		"the node is tiny":         func(s *scheduler.Snapshot) { s.Supervisors[2].CPUPercent = 50 },
		"the owner packs":          func(s *scheduler.Snapshot) { s.Topologies[0].Settings.Distribution = scheduler.Pack },
		"the owner avoids it":      func(s *scheduler.Snapshot) { s.Topologies[0].Settings.UnfavoredHosts = []string{"n2"} },
		"requests are hard limits": func(s *scheduler.Snapshot) { s.Settings.Packing = scheduler.PackResources },
		"others keep it busy": func(s *scheduler.Snapshot) {
			s.Topologies[0].Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{"c1": {CPUMicros: 100}}}
			s.Supervisors[2].Measured = &scheduler.MeasuredCPU{CapacityPercent: 400, UsedPercent: 390}
			s.Supervisors[0].CPUPercent, s.Supervisors[1].CPUPercent = 800, 800
		},
	} {
		s := crowded(3, 2, 3)
		arrange(s)
		p := propose(s, false)
		assert.Nil(t, p.Rearrangement, name)
		assert.NotEmpty(t, p.Reasons, name)
	}
}

func TestOnlyTheWorkersThatBringTheGainRestart(t *testing.T) {
	s := crowded(5, 4, 1)
	s.Supervisors[0].CPUPercent = 20
	s.Topologies[0].Components[1].Inputs[0].Grouping = scheduler.Fields
	s.Topologies[0].Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{"c0": {CPUMicros: 1}, "c1": {CPUMicros: 100}}}
	p := propose(s, true)
	require.NotNil(t, p.Rearrangement, p.Reasons)
	assert.Equal(t, s.Topologies[0].Workers[:1], p.Rearrangement.From)
	assert.InDelta(t, 4, p.Gain, 0.1)
}

func TestProposalsKeepEveryRuleBringTheirGainAndComeToRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := ct.Generate(t)
		s.Settings.Packing = rapid.SampledFrom([]scheduler.Packing{scheduler.PackWorkers, scheduler.PackResources}).Draw(t, "packing")
		plan, err := round.Run(s)
		require.NoError(t, err)
		s = s.After(plan)
		topology, busy := &s.Topologies[0], rapid.Bool().Draw(t, "busy")
		if !topology.Complete() || slices.ContainsFunc(plan.Decisions, func(d scheduler.Decision) bool { return d.Waiting > 0 }) {
			return
		}
		topology.Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{}, SendMicros: 2, ReceiveMicros: 2}
		for _, c := range topology.Components {
			topology.Costs.Components[c.ID] = scheduler.ComponentCost{CPUMicros: rapid.Float64Range(1, 500).Draw(t, "cost")}
		}
		for actions := 0; ; actions++ {
			before, err := scheduler.NewReview(s).Outlook(topology.ID, nil)
			require.NoError(t, err)
			p := propose(s, busy)
			require.NotEmpty(t, p.Reasons)
			if p.Rearrangement == nil {
				return
			}
			require.Less(t, actions, 6)
			workers := len(s.Topologies[0].Workers)
			s = apply(t, s, *p.Rearrangement)
			after, err := scheduler.NewReview(s).Outlook(topology.ID, nil)
			require.NoError(t, err)
			if busy {
				require.InEpsilon(t, (1+p.Gain)*before.Prediction.Rate, after.Prediction.Rate, 1e-6)
			}
			require.True(t, s.Settings.Packing == scheduler.PackResources || len(s.Topologies[0].Workers) == workers)
		}
	})
}
