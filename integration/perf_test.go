//go:build e2e

package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

func TestFullStormPerfTopologiesArePlacedAndRun(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(2, 3)})
	submissions := []lab.Submission{
		{Name: "null", Workload: lab.PerfNull, Executors: map[string]int{"constSpout": 2, "nullBolt": 3}},
		{Name: "id", Workload: lab.PerfIDNull, Executors: map[string]int{"constSpout": 1, "idBolt": 2, "nullBolt": 3}},
		{Name: "wc", Workload: lab.PerfWordCount, Executors: map[string]int{"spout": 2, "splitter": 1, "counter": 3}},
	}
	for _, s := range submissions {
		s.Conf = lab.Set(lab.SharedCPUConf(), "topology.workers", 2)
		// Few tuples leave the CPU to the workers that are still starting, and every one of them is counted.
		lab.Set(lab.Set(s.Conf, "topology.max.spout.pending", 1), "topology.stats.sample.rate", 1)
		h.await("a leader to take "+s.Name, func() error { return h.Submit(s) })
	}
	for _, s := range submissions {
		executors := h.awaitPlaced(s.Name, 2, "Placed by flow").Executors()
		require.Subset(t, executors, s.Executors)
		h.awaitRunning(s.Name)
	}
}
