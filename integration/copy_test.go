//go:build e2e

package integration

import (
	"archive/zip"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

func TestFullControllerHandsAKafkaTopologyOverToALargerCopy(t *testing.T) {
	const perSecond, partitions = 100, 2
	ctx, sink := t.Context(), t.TempDir()
	// Nimbus would otherwise keep a killed topology's blobs for five minutes.
	conf := quickControl + "nimbus.topology.blobstore.deletion.delay.ms: 1000\n"
	h := measured(t, lab.Options{Nodes: nodes(1, 3), Conf: conf})
	require.NoError(t, h.StartKafka(ctx, "numbers", partitions))
	controller, err := nimbusclient.NewController(h.NimbusAddress(), 0)
	require.NoError(t, err)
	h.submitWorkload(lab.Submission{
		Name: "old", Workload: "Kafka", Tasks: map[string]int{"work": 2}, BlockMillis: map[string]int{"work": 2},
		Jars: []string{emptyJar(t)}, Conf: lab.Set(nil, "lab.sink", sink),
	})

	t.Log("a rebalance reads back")
	h.Produce(perSecond)
	// A supervisor crashes if a worker's assignment changes while it is still fetching the topology.
	h.awaitRunning("old")
	require.NoError(t, controller.Rebalance(ctx, "old", nimbusclient.Resize{Executors: map[string]int{"work": 2}}))
	h.awaitTopology("old", "to have two executors of work", func(t lab.Topology) bool { return t.Executors()["work"] == 2 })
	old := h.awaitRunning("old")
	h.awaitMeasured("old", scheduler.FromPlugin, func(e api.Explanation) error {
		// Offsets are committed every 30 s, so the lag behind those would soon be more.
		spout := e.Observation.Component("kafka")
		if spout == nil || spout.Lag == nil || *spout.Lag >= perSecond || spout.Partitions != partitions || spout.InputRate == nil {
			return fmt.Errorf("no small lag, partitions and input in %+v", spout)
		}
		return within("the input rate", *spout.InputRate, perSecond, 0.1)
	})

	t.Log("the copy starts inactive, with more tasks")
	blueprint, err := controller.Inspect(ctx, old.ID)
	require.NoError(t, err)
	require.Equal(t, nimbusclient.Blueprint{MessageTimeout: 30 * time.Second}, blueprint)
	larger := nimbusclient.Copy{Name: "old-sv1", Workers: 1, Executors: map[string]int{"kafka": partitions + 1, "work": 4}, MaxSpoutPending: 500}
	for range 2 {
		require.NoError(t, controller.Copy(ctx, old.ID, larger))
	}
	copied := h.awaitPlaced(larger.Name, 1, "")
	require.Equal(t, map[string]int{"__acker": 1, "kafka": partitions + 1, "work": 4}, copied.Executors())
	require.Equal(t, nimbusclient.Inactive, copied.Status)
	h.await("the copy's executors to beat", func() error {
		counters, err := controller.Counters(ctx, copied.ID)
		if len(counters) == 0 || slices.ContainsFunc(counters, func(c nimbusclient.Counters) bool { return c.Uptime == 0 }) {
			return errors.Join(err, fmt.Errorf("they are %+v", counters))
		}
		return nil
	})

	t.Log("handover")
	began := time.Now()
	require.NoError(t, controller.Deactivate(ctx, "old"))
	// Spouts stop within a second, and commit as they do.
	time.Sleep(time.Second)
	require.NoError(t, controller.Activate(ctx, larger.Name))
	h.awaitRunning(larger.Name)
	originals, err := h.Dependencies("old")
	require.NoError(t, err)
	require.NoError(t, controller.Kill(ctx, "old", false))
	h.awaitCleanUp(controller, old.ID)
	gap, repeats := lab.Continuity(h.awaitAllProcessed(sink), began)
	t.Logf("the longest gap in first-time output was %v, and %d records were repeated at %d a second", gap, repeats, perSecond)
	blobs, err := h.Dependencies(larger.Name)
	require.NoError(t, err)
	require.Equal(t, []bool{true}, slices.Collect(maps.Values(blobs)))
	require.NotEqual(t, originals, blobs)

	h.requireStatefulIsRefused(controller)
}

func emptyJar(t *testing.T) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "extra.jar"))
	require.NoError(t, err)
	require.NoError(t, errors.Join(zip.NewWriter(file).Close(), file.Close()))
	return file.Name()
}

// awaitCleanUp waits until Nimbus has deleted the topology's conf, which it does after its dependency jars.
func (h *harness) awaitCleanUp(controller *nimbusclient.Controller, id string) {
	h.t.Helper()
	h.await("Nimbus to clean up after "+id, func() error {
		if _, err := controller.Inspect(h.t.Context(), id); !errors.Is(err, nimbusclient.ErrNoTopology) {
			return errors.Join(errors.New("it still has the conf"), err)
		}
		return nil
	})
}

func (h *harness) awaitAllProcessed(sink string) (records []lab.Processed) {
	h.t.Helper()
	produced, err := h.Produced()
	require.NoError(h.t, err)
	require.Positive(h.t, produced)
	h.await("every record to be processed", func() (err error) {
		records, err = lab.ReadSink(sink)
		if missing := lab.Missing(records, produced); err == nil && missing > 0 {
			err = fmt.Errorf("%d of %d were not", missing, produced)
		}
		return err
	})
	return records
}

func (h *harness) requireStatefulIsRefused(controller *nimbusclient.Controller) {
	h.t.Helper()
	ctx := h.t.Context()
	h.submitWorkload(lab.Submission{Name: "sums", Workload: "Stateful", Rate: 1})
	id := h.awaitPlaced("sums", 1, "").ID
	blueprint, err := controller.Inspect(ctx, id)
	require.NoError(h.t, err)
	require.Equal(h.t, []string{"the bolt sum keeps state"}, blueprint.Obstacles)
	require.ErrorContains(h.t, controller.Copy(ctx, id, nimbusclient.Copy{Name: "sums-sv1"}), "keeps state")

	require.NoError(h.t, h.RebalanceAfter("sums", 1, 600))
	require.ErrorIs(h.t, controller.Deactivate(ctx, "sums"), nimbusclient.ErrRebalancing)
}
