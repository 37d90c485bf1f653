//go:build e2e

package integration

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

func TestFullScalingUsesSpareTasksWhichOnlySafeBoltsGet(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(2, 3), Conf: quickScaling + "stormvane.autoscale: act\n"})
	h.awaitRounds(1)
	h.submitWorkload(lab.Submission{
		Name: "chain", Workload: "Blocking", Rate: 65, Executors: map[string]int{"b": 2},
		BlockMillis: map[string]int{"b": 20}, Conf: lab.Set(drainsFast(nil), "topology.workers", 3),
	})
	before := h.awaitRunning("chain")
	explained := h.awaitOutput("It keeps up", "explain", "chain")
	assert.Contains(t, explained, "b got spare tasks at submission, so a rebalance can take it from 2 executors to 8.")
	assert.Contains(t, explained, "No spare tasks for a, c: a bolt with one task may count on being alone.")

	t.Log("a rebalance leaves the worker without that bolt running")
	require.NoError(t, h.Jump(t.Context(), "chain", map[string]int{"b": 4}))
	h.awaitStage("chain", "checking", "kept")
	h.cli("pause")
	after := h.awaitRunning("chain")
	assert.Equal(t, []string{before.ID, "ACTIVE"}, []string{after.ID, after.Status})
	assert.Equal(t, 4, after.Executors()["b"])
	survivors := 0
	for slot, executors := range before.Workers {
		if !slices.Contains(slices.Collect(maps.Values(executors)), "b") {
			_, port, _ := strings.Cut(slot, ":")
			assert.Equal(t, before.pids[port], after.pids[port])
			survivors++
		}
	}
	assert.Equal(t, 1, survivors)

	for workload, cause := range map[string]string{"Stateful": "has stateful bolts", "Trident": "Trident keeps its state"} {
		executors := map[string]int{"sum": 2, "parse": 2, "score": 2}
		h.submitWorkload(lab.Submission{Name: workload, Workload: workload, Rate: 1, Executors: executors})
		h.awaitPlaced(workload, 1, "")
		assert.NotContains(t, h.awaitOutput(cause, "explain", workload), "got spare tasks")
		h.awaitRounds(2)
		e, err := h.Explain(t.Context(), workload)
		require.NoError(t, err)
		require.Len(t, e.Workers, 1)
		for id, all := range e.Workers[0].Executors {
			assert.Equal(t, 1, all[0].Tasks(), id)
		}
	}
}
