//go:build e2e

package integration

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// The supervisors here start with our jar on their classpath, as the lab's daemons share one Storm home.
func TestNimbusAndWorkersOutliveEveryFaultOfTheOptimizer(t *testing.T) {
	h := newHarness(t, lab.Options{Nodes: nodes(2, 2)})
	h.cli("install", "--apply")

	t.Log("absent at start")
	require.NoError(t, os.Remove(h.binary()))
	require.NoError(t, h.Start(t.Context()))
	h.submit("steady", 2, nil)
	h.awaitPlaced("steady", 2, "Placed by the fallback, because the optimizer cannot be started")
	steady := h.awaitRunning("steady")
	h.cli("install", "--apply")
	h.awaitOutput("The fallback placed 8 executors in 2 workers", "explain", "steady")

	t.Log("killed")
	for range 3 {
		t.Log("back after", killOptimizer(h))
	}
	h.submit("after-kill", 1, nil)
	h.awaitPlaced("after-kill", 1, "Stormvane: ")
	h.requireUndisturbed(steady)

	t.Log("frozen")
	frozen := h.OptimizerPID()
	// With its binary away, no successor can answer in its place, however slow this machine is.
	require.NoError(t, os.Remove(h.binary()))
	require.NoError(t, syscall.Kill(frozen, syscall.SIGSTOP))
	h.submit("while-frozen", 1, nil)
	h.kill("after-kill")
	t.Log(h.awaitPlaced("while-frozen", 1, "Placed by the fallback").SchedulerStatus)
	h.kill("while-frozen")
	awaitGone(h, frozen)
	require.Contains(t, h.Log("nimbus"), "did not answer within stormvane.timeout.ms")
	h.cli("install", "--apply")
	h.awaitRounds(1)
	h.requireUndisturbed(steady)

	t.Log("invalid plans")
	setFault := func(fault string) {
		require.NoError(t, os.WriteFile(filepath.Join(h.Home, "bin", "fault"), []byte(fault), 0o600))
	}
	setFault("none")
	genuine := h.OptimizerPID()
	h.replaceBinary("./internal/cmd/faulty")
	awaitGone(h, genuine)
	h.awaitPlaced("steady", 2, "8 executors in 2 workers")
	for fault, status := range map[string]string{
		"occupied": "would take the occupied slot", "unknown": "unknown node", "twice": "] twice", "missing": "1 executors missing",
	} {
		setFault(fault)
		h.submit(fault, 1, nil)
		require.Contains(t, h.awaitPlaced(fault, 1, "Placed by the fallback").SchedulerStatus, status)
		h.kill(fault)
	}
	h.requireUndisturbed(steady)

	t.Log("Nimbus killed")
	optimizer := h.OptimizerPID()
	h.KillNimbus()
	awaitGone(h, optimizer)
}

// killOptimizer returns how long it took until another one answered.
func killOptimizer(h *harness) time.Duration {
	killed := time.Now()
	require.NoError(h.t, syscall.Kill(h.OptimizerPID(), syscall.SIGKILL))
	var started time.Time
	h.await("a new optimizer", func() error {
		status, err := h.status()
		if started = status.Started; err == nil && started.Before(killed) {
			err = errors.New("the old one still answers")
		}
		return err
	})
	require.Less(h.t, started.Sub(killed), 5*time.Second)
	return started.Sub(killed)
}
