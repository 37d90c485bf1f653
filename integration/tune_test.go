//go:build e2e

package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

// spinningWorkers have Storm's own waits, which leave something to tune.
const spinningWorkers = `stormvane.metrics.interval.secs: 1
stormvane.action.settle.secs: 4
stormvane.relocate: "off"
stormvane.tune.ceiling: act
supervisor.localizer.update.blob.interval.secs: 2
topology.bolt.wait.progressive.level2.count: 1000
topology.bolt.wait.progressive.level3.sleep.millis: 1
topology.spout.wait.progressive.level3.sleep.millis: 1
`

func (h *harness) awaitTuning(what string, done func(api.Tuning) bool, flags ...string) (tuning api.Tuning) {
	h.t.Helper()
	check := func() error {
		e, err := h.Explain(h.t.Context(), "t", flags...)
		if err != nil || e.Tuning == nil {
			return errors.Join(errors.New("nothing is known of its tuning"), err)
		}
		tuning = *e.Tuning
		if !done(tuning) {
			return fmt.Errorf("it is %+v, at %+v", tuning, tuning.Action)
		}
		return nil
	}
	// A search has several trials, and may take longer than the lab waits for one thing.
	if lab.Await(h.t.Context(), "t "+what, check) != nil {
		h.await("t "+what, check)
	}
	return tuning
}

func isTuned(t api.Tuning) bool { return t.State == api.Tuned }

func inTrial(t api.Tuning) bool { return t.Action != nil && t.Action.Stage == "checking" }

// confOf leaves out the keys without a value, which Storm takes as it does those that are absent.
func (h *harness) confOf(name string) map[string]json.RawMessage {
	h.t.Helper()
	nimbus, err := nimbusclient.NewNimbus(nimbusclient.NimbusOptions{Seeds: []string{h.NimbusAddress()}})
	require.NoError(h.t, err)
	topology, err := h.Topology(name)
	require.NoError(h.t, err)
	conf, err := nimbus.Conf(h.t.Context(), topology.ID)
	require.NoError(h.t, err)
	maps.DeleteFunc(conf, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return conf
}

func TestFullTuningLosesNoTupleOutlastsTheOptimizerAndIsRestored(t *testing.T) {
	h := measured(t, lab.Options{Nodes: nodes(2, 2), Conf: spinningWorkers})
	conf := lab.Set(lab.Set(nil, "topology.workers", 2), "topology.acker.executors", 0)
	s, err := h.Witnessed(lab.Submission{
		Name: "t", Workload: "KindPlain", Rate: 200, Executors: map[string]int{"parse": 2, "work": 2},
		Conf: lab.Set(conf, "topology.message.timeout.secs", 3),
	})
	require.NoError(t, err)
	h.submitWorkload(s)
	id := h.awaitMeasured("t", scheduler.FromPlugin, nil).ID
	before, owners := h.WorkerPIDs(id), h.confOf("t")
	assert.Contains(t, h.awaitOutput("THE NEXT TRIAL", "tune", "t"), "It restarts each worker once")
	require.Equal(t, before, h.WorkerPIDs(id))

	h.cli("tune", "t", "--apply")
	h.awaitTuning("to be in a trial", inTrial)
	require.NoError(t, syscall.Kill(h.OptimizerPID(), syscall.SIGKILL))
	tuned := h.awaitTuning("to be tuned", isTuned)
	assert.Contains(t, tuned.Conf, `topology.bolt.wait.strategy: "io.stormvane.AdaptiveWait"`)
	h.awaitOutput("Trials: 1. Restarts: 1.", "history", "t")

	assert.Contains(t, h.cli("tune", "t", "--restore", "--apply", "--wait"), "t has its owner's values")
	restored := h.confOf("t")
	require.ElementsMatch(t, slices.Collect(maps.Keys(owners)), slices.Collect(maps.Keys(restored)))
	for key, value := range owners {
		assert.JSONEq(t, string(value), string(restored[key]), key)
	}
	h.awaitTopology("t", "to be active", func(t lab.Topology) bool { return t.Status == nimbusclient.Active })
	h.awaitProcessedBut(0)
}

func (h *harness) awaitProcessedBut(unsent float64) {
	h.t.Helper()
	require.NoError(h.t, h.Deactivate("t"))
	h.await("every tuple to be processed", func() error {
		counts := h.Testimony("t")
		if counts.Processed > counts.Emitted || counts.Processed < counts.Emitted-unsent {
			return fmt.Errorf("%.0f of %.0f are", counts.Processed, counts.Emitted)
		}
		return nil
	})
}

func TestFullTuningShortensTheQueuesOfATopologyWithoutAckers(t *testing.T) {
	h := measured(t, lab.Options{Nodes: nodes(2, 2), Conf: spinningWorkers})
	conf := lab.Set(lab.Set(lab.Set(nil, "topology.workers", 2), "topology.acker.executors", 0), "topology.message.timeout.secs", 3)
	// Storm's own buffer would take a minute to run empty before the restart.
	s, err := h.Witnessed(lab.Submission{
		Name: "t", Workload: "KindPlain", Rate: 2000, BlockMillis: map[string]int{"work": 2},
		Conf: lab.Set(conf, "topology.executor.receive.buffer.size", 1024),
	})
	require.NoError(t, err)
	h.submitWorkload(s)
	assert.Contains(t, h.awaitOutput("nothing limits its queues", "tune", "t"), "stepwise backpressure")

	h.cli("tune", "t", "--apply")
	h.awaitTuning("to be in a trial", inTrial)
	e := h.awaitRuntime("t", "the spout to be held back", func(of func(string) scheduler.RuntimeLoad) bool {
		counts := h.Testimony("t")
		return of("work").Loaded > 0.8 && of("parse").Throttled > 0.8 && counts.Emitted-counts.Processed < 100
	})
	assert.True(t, e.Observation.Saturated())
	// Storm does not send the last tuple of a spout that is deactivated while it is held back: at the restart, and now.
	h.awaitProcessedBut(2)
}

func TestFullTuningOutlastsAFailoverAndIsRemembered(t *testing.T) {
	seeds := fmt.Sprintf("nimbus.seeds: [127.0.0.1, %s]\n", lab.StandbyHost)
	h := measured(t, lab.Options{Nodes: nodes(1, 2), Conf: spinningWorkers + seeds})
	conf, err := h.LayOutStandby(fmt.Sprintf("stormvane.reports.address: \"%s:%d\"\n", lab.StandbyHost, lab.FreePort()))
	require.NoError(t, err)
	h.cli("install", "--conf", conf, "--apply")
	s := lab.Submission{
		Name: "t", Workload: "KindPlain", Executors: map[string]int{"work": 2}, BlockMillis: map[string]int{"work": 2},
		Conf: lab.Set(lab.Set(nil, "topology.stormvane.tune", "act"), "topology.max.spout.pending", 400),
	}
	h.submitWorkload(s)
	h.awaitRunning("t")
	h.cli("pause")
	standby, err := h.StartStandby(t.Context())
	require.NoError(t, err)
	require.NoError(t, h.Unpack(t.Context(), standby))
	there := []string{"--data-dir", standby}
	h.cli("resume")
	h.awaitTuning("to be in a trial", inTrial)
	h.StopNimbus()
	require.NoError(t, h.StartNimbus(t.Context()))
	first := h.awaitTuning("to be tuned", isTuned, there...)
	assert.Greater(t, first.Search.After.Rate, 0.9*first.Search.Before.Rate)

	t.Log("its next submission has that setting from the start, and a window")
	h.kill("t")
	h.submitWorkload(s)
	started := h.awaitRunning("t")
	second := h.awaitTuning("to have a small window",
		func(t api.Tuning) bool { return t.Window > 0 && t.Window < 100 }, there...)
	assert.Subset(t, second.Conf, first.Conf)
	assert.Contains(t, second.Conf, `topology.bolt.wait.strategy: "io.stormvane.AdaptiveWait"`)
	h.requireUndisturbed(started)
}
