//go:build e2e

package integration

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// fillQueue gives the bolt work far more than it can do in the message timeout, and leaves a trickle of input.
func (h *harness) fillQueue(name string) {
	const queued, queueSize = 2500, 32768
	h.Produce(1000)
	h.awaitMeasured(name, scheduler.FromPlugin, func(e api.Explanation) error {
		fill := e.Observation.Component("work").Executors[0].QueueFill
		if fill == nil || *fill*queueSize < queued {
			return fmt.Errorf("its queue is %v full", fill)
		}
		return nil
	})
	h.Produce(20)
}

func TestFullWithoutAckersNoTupleIsLostAndOnlyTheCopyIsOne(t *testing.T) {
	sink := t.TempDir()
	h := measured(t, lab.Options{Nodes: nodes(2, 3), Conf: quickScaling})
	require.NoError(t, h.StartKafka(t.Context(), "numbers", 1))
	conf := lab.Set(drainsFast(lab.Set(nil, "lab.sink", sink)), "topology.acker.executors", 0)
	h.submitWorkload(lab.Submission{Name: "orders", Workload: "Kafka", BlockMillis: map[string]int{"work": 5}, Conf: conf})
	h.submitWorkload(lab.Submission{Name: "stormvane-trial-mine", Workload: "Waiting", Rate: 1})
	h.Produce(20)
	h.awaitMeasured("orders", scheduler.FromPlugin, nil)

	t.Log("a replacement")
	h.fillQueue("orders")
	h.Produce(300)
	h.cli("replace", "orders", "--owner-agrees", "--apply", "--wait")
	h.Produce(20)
	h.awaitAllProcessed(sink)

	t.Log("a drain")
	h.fillQueue("orders")
	for address := range h.awaitPlaced("orders", 1, "").Workers {
		host, _, _ := strings.Cut(address, ":")
		h.cli("drain", host, "--apply", "--wait")
	}
	h.awaitOutput("Its spouts go on", "history", "orders")
	h.awaitAllProcessed(sink)

	t.Log("names that only look like ours")
	h.submitWorkload(lab.Submission{Name: "orders-sv2", Workload: "Waiting", Rate: 1})
	h.awaitRunning("orders-sv2")
	h.cli("scale", "orders", "--apply")
	h.awaitMeasured("orders", scheduler.FromPlugin, func(e api.Explanation) error {
		if e.Scaling == nil || e.Scaling.Mode != scheduler.Act {
			return fmt.Errorf("its scaling is %+v", e.Scaling)
		}
		return nil
	})
	other, err := h.Explain(t.Context(), "orders-sv2")
	require.NoError(t, err)
	assert.Equal(t, scheduler.Advise, other.Scaling.Mode)
	cluster, err := h.Cluster()
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"orders", "orders-sv2", "stormvane-trial-mine"}, cluster.Topologies)

	t.Log("the owner's next deployment")
	h.kill("orders")
	h.submitWorkload(lab.Submission{Name: "orders", Workload: "Waiting", Rate: 1})
	h.awaitRunning("orders")
	history := h.cli("history", "orders")
	for _, step := range []string{"orders is gone, and orders-sv1 has", "orders-sv1 is gone, and orders has"} {
		assert.Contains(t, history, step)
	}
}
