//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
	"github.com/stormvane/stormvane/scheduler"
)

func TestFullReportsComeFromAnotherNetworkBeforeAndAfterAFailover(t *testing.T) {
	network, err := lab.NewNetwork(t.Context())
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(network.Close)
	listenOn := func(host string) string { return fmt.Sprintf("stormvane.reports.address: \"%s:7628\"\n", host) }
	h := measured(t, lab.Options{Nodes: nodes(1, 1), Network: network, Conf: quickControl + listenOn(lab.NearHost)})
	h.submit("t", 1, nil)
	require.Equal(t, lab.FarHost, h.awaitMeasured("t", scheduler.FromPlugin, nil).Workers[0].Host)
	before := h.awaitRunning("t")

	t.Log("a second Nimbus has an identity of its own, whose bundle the running worker picks up")
	conf, err := h.LayOutStandby("storm.local.hostname: " + lab.NearStandbyHost + "\n" + listenOn(lab.NearStandbyHost))
	require.NoError(t, err)
	h.cli("install", "--conf", conf, "--apply")
	standby, err := h.StartStandby(t.Context())
	require.NoError(t, err)
	require.NoError(t, h.Unpack(t.Context(), standby))
	h.awaitOutput("will be used once this Nimbus leads", "status", "--data-dir", standby)

	h.StopNimbus()
	// Both Nimbuses are on one machine, so the seeds' port is this one's, which now sends supervisors to the new leader.
	require.NoError(t, h.StartNimbus(t.Context()))
	h.awaitMeasured("t", scheduler.FromPlugin, nil, "--data-dir", standby)
	h.requireUndisturbed(before)
}

func TestFullNeitherAFullDiskNorAFrozenCollectorNorADamagedStoreStopsAnything(t *testing.T) {
	h := newHarness(t, lab.Options{Nodes: nodes(1, 3), Conf: quickControl})
	require.NoError(t, os.MkdirAll(h.DataDir(), 0o700))
	if !sandbox.Isolated() || syscall.Mount("tmpfs", h.DataDir(), "tmpfs", 0, "size=2m,mode=700") != nil {
		t.Skip("this user may not mount a small file system")
	}
	t.Cleanup(func() { _ = syscall.Unmount(h.DataDir(), syscall.MNT_DETACH) })
	require.NoError(t, h.InstallPlugin(t.Context()))
	require.NoError(t, h.Start(t.Context()))
	h.submit("first", 1, nil)
	h.awaitMeasured("first", scheduler.FromPlugin, nil)
	first := h.awaitRunning("first")

	t.Log("full disk")
	filler := filepath.Join(h.DataDir(), "filler")
	require.ErrorIs(t, os.WriteFile(filler, make([]byte, 4<<20), 0o600), syscall.ENOSPC)
	h.submit("second", 1, nil)
	h.awaitPlaced("second", 1, "Placed by flow")
	h.awaitOutput("History and costs are not being saved", "status")
	require.Contains(t, h.cli("history"), "first: placed")
	require.NoError(t, os.Remove(filler))
	h.awaitOutput("second: placed (applied)", "history")

	t.Log("frozen collector")
	frozen := h.OptimizerPID()
	require.NoError(t, syscall.Kill(frozen, syscall.SIGSTOP))
	require.NoError(t, os.WriteFile(filepath.Join(h.DataDir(), "store.db"), make([]byte, 5000), 0o600))
	h.requireUndisturbed(first)

	t.Log("its successor finds the store damaged")
	h.await("a new optimizer", func() error {
		if pid := h.OptimizerPID(); pid == 0 || pid == frozen {
			return errors.New("there is none yet")
		}
		return nil
	})
	h.awaitOutput("The store was damaged", "status")
	h.submit("third", 1, nil)
	h.awaitOutput("third: placed (applied)", "history")
	h.awaitMeasured("first", scheduler.FromPlugin, nil)
	h.requireUndisturbed(first)
}
