package history_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

// halved has a topology of six executors and two workers, of which the first is left, on a supervisor of one slot.
func halved() (cluster *scheduler.Snapshot, before []scheduler.Worker) {
	cluster, before = ct.Cluster(1, 1), []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3), ct.Worker("n1", 0, 4, 5, 6)}
	topology := ct.Chain("t", 2, 2, 4)
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 0)
	topology.Workers = before[:1]
	cluster.Topologies = []scheduler.Topology{topology}
	return cluster, before
}

func TestLossOfUnknownWorkersIsRepackedAfterOneRoundAndGoesIntoTheHistory(t *testing.T) {
	b := sim.NewBare(t)
	cluster, _ := halved()
	for _, outcome := range []scheduler.Outcome{scheduler.Waiting, scheduler.Repacked, scheduler.Unchanged} {
		plan := b.Ask(cluster, exchange.Request{}).Plan
		require.Equal(t, outcome, plan.Decisions[0].Outcome)
		cluster = cluster.After(plan)
	}
	entries := b.History("").Entries
	require.Len(t, entries, 1)
	assert.Equal(t, "repacked", entries[0].Event)
	assert.Equal(t, "repack-t", entries[0].ActionID)
	assert.Equal(t, api.Applied, entries[0].State)
}

func TestHistoryNamesTheLostAndTheRepackedWorkerOnceEach(t *testing.T) {
	b := sim.NewBare(t)
	cluster, before := halved()
	cluster.Topologies[0].Previous = before
	b.Ask(cluster.After(b.Ask(cluster, exchange.Request{}).Plan), exchange.Request{})
	entries := b.History("").Entries
	require.Len(t, entries, 1)
	assert.ElementsMatch(t, []string{"n0:6700", "n1:6700"}, entries[0].From)
}

func TestHistoryNamesTheHostOfASupervisorThatIsGone(t *testing.T) {
	b := sim.NewBare(t)
	cluster, before := halved()
	topology := &cluster.Topologies[0]
	cluster.Supervisors, topology.Workers = ct.Cluster(2, 4).Supervisors, before
	cluster.Supervisors[0].Host = "lost.example"
	b.Ask(cluster, exchange.Request{})
	cluster.Supervisors, topology.Previous, topology.Workers = cluster.Supervisors[1:], before, before[1:]
	b.Ask(cluster.After(b.Ask(cluster, exchange.Request{}).Plan), exchange.Request{})
	entries := b.History("host=lost.example").Entries
	require.Len(t, entries, 1)
	assert.Equal(t, [][]string{{"lost.example:6700"}, {"n1:6701"}}, [][]string{entries[0].From, entries[0].To})
}
