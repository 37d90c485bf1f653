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
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func conditionsOf(nodes []api.Node) (all []api.Condition) {
	for _, n := range nodes {
		all = append(all, n.Condition)
	}
	return all
}

func TestBeforeAnyRoundNoRouteSaysThatATopologyIsGone(t *testing.T) {
	b := sim.NewBare(t)
	for _, route := range []string{"", "/graph", "/front", "/keys", "/tuning", "/measurement"} {
		_, text := b.Call(http.MethodGet, "topologies/t"+route, nil)
		assert.Contains(t, text, "round", route)
	}
	assert.Contains(t, b.Status().Stale, "no round yet")
}

func TestALostSupervisorIsNamedAndItsWorkersFillNoSlot(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	cluster.Topologies = []scheduler.Topology{ct.Chain("t", 2, 1, 1)}
	cluster.Topologies[0].Workers = []scheduler.Worker{ct.Worker("n1", 0, 1), ct.Worker("n2", 0, 2)}
	b.Ask(cluster, exchange.Request{})
	require.Equal(t, 2, b.Status().UsedSlots)

	without := *cluster
	without.Supervisors = slices.DeleteFunc(slices.Clone(cluster.Supervisors), func(s scheduler.Supervisor) bool { return s.ID == "n2" })
	b.Ask(&without, exchange.Request{})
	status := b.Status()
	assert.Equal(t, 1, status.UsedSlots)
	assert.Contains(t, status.Warnings[0], "lost the supervisor of n2")
	nodes := sim.Get[api.Cluster](b, "cluster").Nodes
	lost := nodes[slices.Index(conditionsOf(nodes), api.NodeLost)]
	assert.Equal(t, []api.Tenant{{Topology: "t", Workers: 1, Executors: 1}}, lost.Tenants)

	b.Ask(cluster, exchange.Request{})
	assert.Empty(t, b.Status().Warnings)
}

func TestWorkersThatStopReportingAreSilentAndNotSaturated(t *testing.T) {
	s := sim.Lopsided(t, "off")
	s.Run(5 * time.Minute)
	require.Equal(t, api.TopologySaturated, s.Explain().Health.State)

	s.Silence(2 * time.Minute)
	s.Run(time.Minute)
	assert.Equal(t, api.TopologySilent, s.Explain().Health.State)
	assert.Nil(t, s.Explain().Load)
	assert.Contains(t, s.Status().Warnings[0], "Workers of t have stopped reporting from n0, n1")
	assert.Equal(t, []api.Condition{api.NodeSilent, api.NodeSilent}, conditionsOf(sim.Get[api.Cluster](s, "cluster").Nodes))

	s.Run(3 * time.Minute)
	assert.Equal(t, api.TopologySaturated, s.Explain().Health.State)
	assert.Empty(t, s.Status().Warnings)
}

func TestWithoutRoundsEverythingIsStaleAndNoWorkerIsBlamedAfterwards(t *testing.T) {
	s := sim.Lopsided(t, "off")
	s.Run(5 * time.Minute)
	s.Skip(time.Minute)
	s.Leader().Step(t.Context())
	status := s.Status()
	assert.Contains(t, status.Stale, "has run no round since")
	assert.GreaterOrEqual(t, status.LastRound.AgeSecs, 60.0)
	assert.Equal(t, api.TopologyStale, status.Topologies[0].Health.State)
	assert.Equal(t, status.Stale, sim.Get[api.Proposals](s, "advice").Stale)
	assert.Equal(t, []api.Condition{api.NodeStale, api.NodeStale}, conditionsOf(sim.Get[api.Cluster](s, "cluster").Nodes))
	for range 10 {
		s.Step()
		require.Empty(t, s.Status().Warnings)
	}
}
