//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

const quickScaling = "stormvane.metrics.interval.secs: 2\nstormvane.action.settle.secs: 4\n" +
	"stormvane.scale.quiet.secs: 0\nstormvane.relocate: \"off\"\n"

// drainsFast keeps a replaced topology from lingering for Storm's 30 s.
func drainsFast(conf lab.Conf) lab.Conf {
	return lab.Set(lab.Set(conf, "topology.message.timeout.secs", 10), "topology.max.spout.pending", 100)
}

// awaitStage waits until the family's last action is at one of the stages.
func (h *harness) awaitStage(name string, stages ...string) (action api.Action) {
	h.t.Helper()
	h.await(fmt.Sprint("an action on ", name, " to be ", stages), func() error {
		e, err := h.Explain(h.t.Context(), name)
		if err != nil || e.Action == nil || !slices.Contains(stages, e.Action.Stage) {
			return errors.Join(fmt.Errorf("it is %+v, and the advice %+v", e.Action, e.Scaling), err)
		}
		action = *e.Action
		return nil
	})
	return action
}

// onlyTopology is the name of the family's one topology, once no action is open.
func (h *harness) onlyTopology(family string) string {
	h.t.Helper()
	h.await("no action to be open", func() error {
		e, err := h.Explain(h.t.Context(), family)
		if err == nil && e.Action != nil && e.Action.CooldownUntil.IsZero() {
			err = fmt.Errorf("%+v is", e.Action)
		}
		return err
	})
	cluster, err := h.Cluster()
	require.NoError(h.t, err)
	require.Len(h.t, cluster.Topologies, 1, h.cli("history"))
	return cluster.Topologies[0]
}

func TestFullKafkaLagIsClearedAndNoRecordIsLostAcrossReplacements(t *testing.T) {
	const perSecond = 60
	ctx, sink := t.Context(), t.TempDir()
	// Nimbus would otherwise keep a killed topology's blobs for five minutes.
	h := measured(t, lab.Options{Nodes: nodes(1, 3), Conf: quickScaling + "nimbus.topology.blobstore.deletion.delay.ms: 1000\n"})
	require.NoError(t, h.StartKafka(ctx, "numbers", 2))
	h.submitWorkload(lab.Submission{
		Name: "orders", Workload: "Kafka", BlockMillis: map[string]int{"work": 10}, Jars: []string{emptyJar(t)},
		Conf: drainsFast(lab.Set(nil, "lab.sink", sink)),
	})
	h.Produce(perSecond)
	h.awaitMeasured("orders", scheduler.FromPlugin, nil)

	t.Log("an undisturbed handover")
	began := time.Now()
	assert.Contains(t, h.cli("replace", "orders", "--owner-agrees", "--apply", "--wait"), "has taken over")
	gap, repeats := lab.Continuity(h.awaitAllProcessed(sink), began)
	t.Logf("the longest gap was %v, with %d repeats", gap, repeats)
	assert.Less(t, repeats, 2*perSecond, "a second's worth for each of its two copies")
	require.Equal(t, "orders", h.onlyTopology("orders"))

	t.Log("the input doubles, and the optimizer is killed at each stage of the replacement")
	h.cli("scale", "orders", "--owner-agrees", "--apply")
	h.Produce(2 * perSecond)
	stages := []string{"ordered", "starting", "switching", "proving", "retiring", "checking"}
	for copies := range 2 {
		if copies > 0 {
			h.awaitStage("orders", "ordered", "starting")
		}
		for reached := 0; reached < slices.Index(stages, "retiring"); killOptimizer(h) {
			stage := h.awaitStage("orders", stages[reached+1:]...).Stage
			reached = slices.Index(stages, stage)
			t.Log("killed at", stage)
		}
	}
	h.awaitStage("orders", "kept")
	h.awaitMeasured("orders", scheduler.FromPlugin, func(e api.Explanation) error {
		if spout := e.Observation.Component("kafka"); spout.Lag == nil || *spout.Lag > perSecond {
			return fmt.Errorf("the spout has %+v", spout)
		}
		return within("the rate", e.Observation.Rate, 2*perSecond, 0.15)
	})
	h.cli("pause")
	h.awaitAllProcessed(sink)
	last := h.onlyTopology("orders")
	require.Equal(t, "orders", last)
	grown := h.awaitRunning(last)
	assert.Greater(t, grown.Executors()["work"], 1)
	assert.Contains(t, h.cli("history", last), "The admin ordered a copy", "the history of its forerunners")

	t.Log("a standby that never had the originals takes the lead")
	controller, err := nimbusclient.NewController(h.NimbusAddress(), 0)
	require.NoError(t, err)
	entries, err := h.History(ctx, "orders")
	require.NoError(t, err)
	for _, e := range entries.Entries {
		if e.TopologyID != "" && e.TopologyID != grown.ID {
			h.awaitCleanUp(controller, e.TopologyID)
		}
	}
	blobs, err := h.Dependencies(last)
	require.NoError(t, err)
	require.Equal(t, []bool{true}, slices.Collect(maps.Values(blobs)))
	standby, err := h.StartStandby(ctx)
	require.NoError(t, err)
	h.StopNimbus()
	// Supervisors know only this seed, which now sends them to the new leader.
	require.NoError(t, h.StartNimbus(ctx))
	h.awaitOutput("The autoscaler keeps orders up with its input", "status", "--data-dir", standby)
	h.awaitAllProcessed(sink)
}

func TestFullScalingWithoutThePluginAndACopyThatFails(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(1, 3), Conf: quickScaling + "stormvane.replace.patience.secs: 45\n"})
	h.submitWorkload(lab.Submission{
		Name: "chain", Workload: "FailingCopy", Executors: map[string]int{"b": 2}, Tasks: map[string]int{"b": 8},
		BlockMillis: map[string]int{"a": 1, "b": 20, "c": 1}, Conf: drainsFast(nil),
	})
	h.awaitRunning("chain")

	t.Log("eight tasks, two executors to four")
	h.awaitOutput("proposes b 2 → 4", "scale", "chain", "--target", "120")
	h.cli("scale", "chain", "--target", "120", "--apply")
	assert.Contains(t, h.awaitStage("chain", "kept").Reasons[0], "meets its target")
	before := h.awaitRunning("chain")
	assert.Equal(t, 4, before.Executors()["b"])
	h.cli("scale", "chain", "--forget", "--apply")

	t.Log("a copy whose spout fails when it is first activated")
	output, err := h.Stormvane(t.Context(), "replace", "chain", "-e", "b=12", "--apply")
	require.Error(t, err)
	assert.Contains(t, output, "--owner-agrees")
	output, err = h.Stormvane(t.Context(), "replace", "chain", "-e", "b=12", "--owner-agrees", "--apply", "--wait")
	require.Error(t, err)
	t.Log(output)
	assert.Contains(t, output, "Nimbus shows the original as active")
	assert.Equal(t, "chain", h.onlyTopology("chain"))
	h.requireUndisturbed(before)
}
