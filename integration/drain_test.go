//go:build e2e

package integration

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

func slotsOn(topology lab.Topology, node int) (slots []string) {
	for slot := range topology.Workers {
		if strings.HasPrefix(slot, lab.Host(node)+":") {
			slots = append(slots, slot)
		}
	}
	return slots
}

func TestFullDrainMovesOneHostsWorkerAndOutlivesNimbus(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(3, 2)})
	h.submit("t", 3, lab.Set(nil, "topology.stormvane.distribution", "spread"))
	before := h.awaitRunning("t")
	host := lab.Host(0)
	require.Len(t, slotsOn(before.Topology, 0), 1)

	t.Log("the drain moves that worker alone")
	require.Contains(t, h.cli("drain", host), "would restart 1 of its 1 workers")
	require.Contains(t, h.cli("drain", host, "--apply", "--wait"), "drained by action drain-1, and Nimbus shows it empty")
	require.Contains(t, h.cli("explain", "t"), "Action drain-1.1 moves the worker in "+slotsOn(before.Topology, 0)[0])
	h.awaitRounds(3)
	after := h.awaitRunning("t")
	require.Empty(t, slotsOn(after.Topology, 0))
	for _, slot := range append(slotsOn(before.Topology, 1), slotsOn(before.Topology, 2)...) {
		_, port, _ := strings.Cut(slot, ":")
		require.Equal(t, before.Workers[slot], after.Workers[slot])
		require.Equal(t, before.pids[port], after.pids[port])
	}

	t.Log("a second host cannot be emptied")
	output, err := h.Stormvane(t.Context(), "drain", lab.Host(1), "--apply")
	require.Error(t, err)
	require.Contains(t, output, "1 slot short")

	t.Log("after a restart with no optimizer, the fallback still keeps off the host")
	require.NoError(t, os.Remove(h.binary()))
	h.restartNimbus()
	h.submit("late", 3, nil)
	require.Empty(t, slotsOn(h.awaitPlaced("late", 1, "Placed by the fallback"), 0))
	h.kill("late")

	t.Log("a standby refuses changes, and has the drain once it leads")
	h.cli("install", "--apply")
	standby, err := h.StartStandby(t.Context())
	require.NoError(t, err)
	h.await("the standby to name the leader", func() error {
		output, err := h.Stormvane(t.Context(), "undrain", host, "--apply", "--data-dir", standby)
		require.Error(t, err)
		if !strings.Contains(output, "The leader is 127.0.0.1:") {
			return err
		}
		return nil
	})
	h.requireUndisturbed(after)
	h.StopNimbus()
	// Supervisors know only this seed, which now sends them to the new leader.
	require.NoError(t, h.StartNimbus(t.Context()))
	h.awaitOutput(host+" is drained by action drain-1", "status", "--data-dir", standby)
	require.Contains(t, h.cli("undrain", host, "--apply", "--data-dir", standby), "takes new workers again")
	h.requireUndisturbed(after)
}

func TestFullReplacingRASKeepsItsAckersItsFiguresAndItsWorkers(t *testing.T) {
	options := lab.Options{Nodes: nodes(2, 4), Conf: "storm.scheduler: " + lab.SchedulerClass("RAS") + "\n"}
	options.Nodes[1].Tags = "gpu"
	h := newHarness(t, options)
	require.NoError(t, h.Start(t.Context()))
	h.submit("old", 1, nil)
	old := h.awaitRunning("old")

	require.Contains(t, h.cli("install", "--apply"), "Packing: resources.")
	h.restartNimbus()
	h.submit("new", 1, lab.Set(nil, "topology.stormvane.tags.required", "gpu"))
	placed := h.awaitPlaced("new", 2, "8 executors in 2 workers on 1 supervisor. Placed by flow.")
	require.Len(t, slotsOn(placed, 1), 2)
	require.InDelta(t, old.RequestedCPU, h.awaitRunning("new").RequestedCPU, 0)
	require.InDelta(t, 80, old.RequestedCPU, 0)
	h.requireUndisturbed(old)

	h.submit("huge", 1, lab.Set(lab.Set(nil, "topology.component.cpu.pcore.percent", 500), "topology.isolate.machines", 1))
	h.awaitPlaced("huge", 0, "needs 500% of CPU, and the largest gap is")
	h.awaitOutput("set topology.isolate.machines, which Stormvane does not honour", "doctor")
}
