package optimizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestWarningsReachNimbussLog(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	cluster.Topologies[0].RequestedWorkers = 1
	cluster.Topologies[0].Components[0].Request.DeclaredMemory = true
	b.Warn("own")
	warnings := b.Ask(cluster, exchange.Request{Settings: map[string]string{"stormvane.pack": "x"}}).Warnings
	require.Len(t, warnings, 3)
	assert.Contains(t, warnings[1], "The nearest is stormvane.packing")
	assert.Contains(t, warnings[2], "as if for the ResourceAwareScheduler")
}

func TestSettingsThatAreNotHonouredAreNamed(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	cluster.Topologies[0].Settings = scheduler.TopologySettings{
		Unhonoured: []string{"topology.isolate.machines"}, OneComponentPerWorker: true,
	}
	assert.Equal(t, []string{
		"1 of 1 topologies (such as t) set topology.isolate.machines, which Stormvane does not honour.",
		"1 of 1 topologies (such as t) set topology.ras.one.component.per.worker, " +
			"which only resources packing honours.",
	}, b.Ask(cluster, exchange.Request{}).Warnings)
}
