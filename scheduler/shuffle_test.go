package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// lopsided has the spout beside one of four bolts, which each wait 100 µs for a tuple.
func lopsided() scheduler.Topology {
	topology := ct.Chain("t", 2, 1, 4)
	topology.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2), ct.Worker("n1", 0, 3, 4, 5)}
	topology.Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{
		"c0": {CPUMicros: 1}, "c1": {CPUMicros: 1, BlockedMicros: 99},
	}}
	return topology
}

func TestShuffleLeavesItsWorkerOnlyIfTheQueuesThereCanFill(t *testing.T) {
	const one, all = 10_000, 40_000
	for name, c := range map[string]struct {
		change func(*scheduler.Topology)
		rate   float64
	}{
		"with no pending limit, they fill":       {func(*scheduler.Topology) {}, all},
		"a pending limit keeps them from it":     {func(t *scheduler.Topology) { t.Settings.MaxSpoutPending = 1000 }, one},
		"unless it is larger than they are":      {func(t *scheduler.Topology) { t.Settings.MaxSpoutPending = 200_000 }, all},
		"tuples would time out in a queue first": {slowBolts, one / 100},
	} {
		topology := lopsided()
		c.change(&topology)
		predicted := decide(t, ct.Cluster(2, 1), topology).Prediction
		assert.InEpsilon(t, c.rate, predicted.Rate, 0.01, name)
		assert.Contains(t, predicted.Starved, "No tuples reach 3 of the 4 executors of c1", name)
	}
}

func slowBolts(t *scheduler.Topology) {
	t.Costs.Components["c1"] = scheduler.ComponentCost{CPUMicros: 1, BlockedMicros: 9999}
}

func TestShuffleThatIgnoresLoadReachesEveryReceiver(t *testing.T) {
	topology := lopsided()
	topology.Settings.UniformShuffle, topology.Settings.MaxSpoutPending = true, 1000
	predicted := decide(t, ct.Cluster(2, 1), topology).Prediction
	assert.InEpsilon(t, 40_000, predicted.Rate, 0.01)
	assert.Empty(t, predicted.Starved)
}
