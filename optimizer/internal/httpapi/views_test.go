package httpapi_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestViewsAreEmptyBeforeAnyRound(t *testing.T) {
	b := sim.NewBare(t)
	assert.Empty(t, sim.Get[api.Cluster](b, "cluster").Nodes)
	assert.Empty(t, sim.Get[api.Proposals](b, "advice").Proposals)
	code, _ := b.Call(http.MethodGet, "topologies/t/front", nil)
	assert.Equal(t, http.StatusNotFound, code)
}

func TestOverviewHasNodesGraphInputAndFront(t *testing.T) {
	s := sim.Lopsided(t, "off", func(c *world.Config) { c.Nodes = append(c.Nodes, world.Nodes(3, 4, 4)[2]) })
	s.Run(time.Hour)
	code, text := s.Call(http.MethodPost, "drains/gone", `{"apply": true, "force": true}`)
	require.Equal(t, http.StatusOK, code, text)
	s.Rounds(2)
	conditions := map[string]api.Condition{}
	for _, n := range sim.Get[api.Cluster](s, "cluster").Nodes {
		conditions[n.Host] = n.Condition
		if n.Host == "n0" {
			assert.Equal(t, []api.Tenant{{Topology: "t", Workers: 1, Executors: 4}}, n.Tenants)
		}
	}
	assert.Equal(t, map[string]api.Condition{
		"n0": api.NodeHot, "n1": api.NodeWorking, "n2": api.NodeIdle, "gone": api.NodeDrained,
	}, conditions)

	g := sim.Get[api.Graph](s, "topologies/t/graph")
	assert.InEpsilon(t, s.Last().Capacity, *g.Components[1].Rate, 0.01)
	assert.InDelta(t, 0.5, *g.Edges[0].RemoteRate / *g.Edges[0].Rate, 0.01)
	assert.InDelta(t, 11, len(g.Input), 1)

	pending := func() bool { return sim.Get[api.Front](s, "topologies/t/front").Pending }
	assert.True(t, pending())
	require.Eventually(t, func() bool { return !pending() }, time.Minute, time.Millisecond)
	front := sim.Get[api.Front](s, "topologies/t/front")
	require.NotEmpty(t, front.Sizes, front.Notes)
	assert.Greater(t, front.Sizes[len(front.Sizes)-1].Rate, s.Last().Capacity)
}

func TestShadowSetsBothPlansSideBySide(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	cluster.Topologies = []scheduler.Topology{ct.Chain("t", 2, 1, 1)}
	theirs := []scheduler.Worker{ct.Worker("n2", 0, 1, 2)}
	request := exchange.Request{
		Shadow: &exchange.Shadow{Class: "Theirs", Workers: map[string][]scheduler.Worker{"t": theirs}},
	}
	b.Ask(cluster, request)
	cluster.Topologies[0].Workers = theirs
	b.Ask(cluster, request)
	c := sim.Get[api.Shadow](b, "shadow").Comparisons[0]
	assert.Equal(t, []api.CountedWorker{{Address: "n2:6700", Executors: map[string]int{"c0": 1, "c1": 1}}},
		c.Theirs.Workers)
	assert.Equal(t, 2, c.Ours.WorkerCount)
	assert.Greater(t, c.Ours.Prediction.CrossWorker, c.Theirs.Prediction.CrossWorker)
}

func TestPowerOfTheMomentIsAbsentOnANimbusThatDoesNotLead(t *testing.T) {
	s := sim.Lopsided(t, "off")
	s.Run(5 * time.Minute)
	leading := sim.Get[api.Energy](s, "energy")
	require.Positive(t, leading.Total.Watts)
	require.Positive(t, leading.Total.ModelledWh)

	s.Leader().StandBy("other:6627")
	standing := sim.Get[api.Energy](s, "energy")
	assert.InDelta(t, leading.Total.ModelledWh, standing.Total.ModelledWh, 1e-9, "what was counted stays")
	for _, use := range slices.Concat(standing.Nodes, standing.Topologies, []api.EnergyUse{standing.Total}) {
		assert.Zero(t, use.Watts, use.Name)
		assert.Empty(t, use.Source, use.Name)
	}
}
