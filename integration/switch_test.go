//go:build e2e

package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/proc"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

func TestSwitchingUpgradingAndUninstallingRestartNoWorker(t *testing.T) {
	h := newHarness(t, lab.Options{Nodes: nodes(2, 2)})
	original, err := os.ReadFile(h.ConfFile())
	require.NoError(t, err)
	require.NoError(t, h.Start(t.Context()))
	h.submit("old", 2, nil)
	old := h.awaitRunning("old")
	require.Empty(t, old.SchedulerStatus)

	t.Log("install under a running cluster")
	require.Contains(t, h.cli("install", "--apply"), "Restart Nimbus")
	h.restartNimbus()
	h.awaitPlaced("old", 2, "Stormvane: 8 executors in 2 workers on 2 supervisors.")
	h.awaitRounds(3)
	h.requireUndisturbed(old)
	require.Contains(t, h.cli("doctor"), "2 of 2 supervisors (such as 127.0.0.")

	t.Log("replace the optimizer's binary")
	h.replaceBinary("-ldflags", "-X github.com/stormvane/stormvane/internal/daemon/version.Version=next", "../cmd/stormvane")
	h.awaitOutput("Optimizer next", "status")
	h.awaitRounds(3)
	h.requireUndisturbed(old)

	t.Log("place a topology, and replay that round offline")
	h.submit("new", 1, lab.Set(nil, "topology.stormvane.strategy", "bat"))
	h.awaitPlaced("new", 1, "Placed by bat.")
	requireReplay(h, "new")
	h.awaitRunning("new")
	h.kill("new")

	t.Log("uninstall, and kill Nimbus while its optimizer is frozen")
	optimizer := h.OptimizerPID()
	h.cli("uninstall", "--apply")
	require.NoError(t, syscall.Kill(optimizer, syscall.SIGSTOP))
	h.restartNimbus()
	awaitGone(h, optimizer)
	h.submit("newer", 1, nil)
	require.Empty(t, h.awaitPlaced("newer", 1, "").SchedulerStatus)
	h.requireUndisturbed(old)
	restored, err := os.ReadFile(h.ConfFile())
	require.NoError(t, err)
	require.Equal(t, string(original), string(restored))
}

func awaitGone(h *harness, pid int) {
	require.NotZero(h.t, pid)
	h.await("the optimizer to end", func() error {
		if proc.Alive(pid) {
			return errors.New("it is still there")
		}
		return nil
	})
}

func requireReplay(h *harness, name string) {
	var explanation api.Explanation
	require.NoError(h.t, json.Unmarshal([]byte(h.awaitOutput(`"state": "applied"`, "explain", name, "--json")), &explanation))
	file := filepath.Join(h.t.TempDir(), "round.json")
	h.cli("snapshot", file, "--round", fmt.Sprint(explanation.History[0].Round))
	var plan scheduler.Plan
	require.NoError(h.t, json.Unmarshal([]byte(h.cli("plan", file, "--json")), &plan))
	var replayed, live []scheduler.Slot
	for _, d := range plan.Decisions {
		for _, w := range d.Start {
			replayed = append(replayed, w.Slot)
		}
	}
	for _, w := range explanation.Workers {
		live = append(live, scheduler.Slot{Supervisor: w.Supervisor, Port: w.Port})
	}
	require.NotEmpty(h.t, live)
	require.ElementsMatch(h.t, live, replayed)
}
