//go:build e2e

package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/scheduler"
)

func TestFullIsolationHoldsThroughAResize(t *testing.T) {
	const isolating = "storm.scheduler: org.apache.storm.scheduler.IsolationScheduler\nisolation.scheduler.machines: {t: 1}\n"
	h := installed(t, lab.Options{Nodes: nodes(2, 3), Conf: quickScaling + isolating}, "--keep-scheduler")
	h.submitWorkload(lab.Submission{Name: "t", Rate: 20, Tasks: map[string]int{"count": 4}, Conf: drainsFast(nil)})
	h.awaitRunning("t")
	h.submit("other", 2, nil)
	h.awaitMeasured("t", scheduler.FromNimbus, nil)
	h.await("the resize to be taken", func() error { return h.Jump(t.Context(), "t", map[string]int{"count": 4}) })
	h.awaitStage("t", "kept")
	resized := h.awaitRunning("t")
	assert.Equal(t, 4, resized.Executors()["count"])
	other := h.awaitRunning("other")
	for node := range 2 {
		assert.False(t, len(slotsOn(resized.Topology, node)) > 0 && len(slotsOn(other.Topology, node)) > 0, "they share a host")
	}

	_, err := h.Stormvane(t.Context(), "drain", lab.Host(0), "--apply")
	require.ErrorContains(t, err, "IsolationScheduler places the workers")
	assert.NotContains(t, h.cli("doctor"), "does not honour")
}
