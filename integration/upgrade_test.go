//go:build e2e && upgrade

package integration

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/scheduler"
)

// beforeUpgrade is what the old release showed last.
type beforeUpgrade struct {
	status  api.Status
	history api.History
	energy  api.Energy
	input   []api.Reading
	running []running
	// copy is the name of the topology that took over from "orders".
	copy string
}

func TestUpgradeRestartsNoWorkerAndKeepsWhatTheOldReleaseKnew(t *testing.T) {
	old := os.Getenv("STORMVANE_OLD_RELEASE")
	require.NotEmpty(t, old, "run `make test-upgrade`, or name a built release with examples/rstorm in it")
	artifacts, err := lab.FindArtifacts()
	require.NoError(t, err)
	// The lab runs the commands of whichever release this link names.
	release := filepath.Join(t.TempDir(), "release")
	require.NoError(t, os.Symlink(old, release))
	conf := quickScaling + "stormvane.forecast.step.secs: 2\n"
	h := measured(t, lab.Options{Nodes: nodes(2, 4), Conf: conf, Release: release})

	t.Log("use the old release")
	before := useOldRelease(h, filepath.Join(old, "examples", "rstorm"))
	snapshot := filepath.Join(t.TempDir(), "round.json")
	h.cli("snapshot", snapshot, "--round", fmt.Sprint(h.placement("paused").Round))
	planned := h.plannedSlots(snapshot)

	t.Log("upgrade the optimizer under the old shim")
	require.NoError(t, os.Remove(release))
	require.NoError(t, os.Symlink(filepath.Dir(filepath.Dir(artifacts.Stormvane)), release))
	optimizer := h.OptimizerPID()
	h.cli("install", "--apply")
	awaitGone(h, optimizer)
	requireKept(h, before)
	requireSameFile(t, artifacts.Stormvane, fmt.Sprintf("/proc/%d/exe", h.OptimizerPID()))
	assert.ElementsMatch(t, planned, h.plannedSlots(snapshot))
	requirePlacedByOldPlugin(h, "second")

	t.Log("restart Nimbus with the new shim")
	requireSameFile(t, artifacts.Shim, filepath.Join(h.Home, "extlib-daemon", filepath.Base(artifacts.Shim)))
	h.StopNimbus()
	require.NoError(t, h.StartNimbus(t.Context()))
	requireKept(h, before)
	requirePlacedByOldPlugin(h, "third")

	t.Log("the old record takes new orders")
	assert.Contains(t, h.cli("undrain", lab.Host(0), "--apply"), "takes new workers again")
	for _, topology := range before.running {
		h.requireUndisturbed(topology)
	}
}

// useOldRelease leaves a drain, a chosen plugin, a paused topology, and a finished copy with a goal.
func useOldRelease(h *harness, plugin string) (before beforeUpgrade) {
	t, ctx := h.t, h.t.Context()
	program, err := os.ReadFile(plugin)
	require.NoError(t, err)
	plugins := filepath.Join(h.Home, "bin", "plugins")
	require.NoError(t, os.MkdirAll(plugins, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(plugins, ".rstorm"), program, 0o700))
	require.NoError(t, os.Rename(filepath.Join(plugins, ".rstorm"), filepath.Join(plugins, "rstorm")))
	h.awaitOutput("as R-Storm does", "plugin", "list")
	h.awaitRounds(2)
	h.cli("plugin", "use", "rstorm", "--apply")
	h.cli("drain", lab.Host(0), "--apply", "--wait")

	h.submit("paused", 1, nil)
	h.submitWorkload(lab.Submission{Name: "orders", Rate: 20, Conf: drainsFast(nil)})
	h.awaitMeasured("orders", scheduler.FromPlugin, nil)
	require.Contains(t, h.cli("replace", "orders", "--owner-agrees", "--apply", "--wait"), "has taken over")
	h.awaitStage("orders", "kept")
	before.copy = h.awaitMeasured("orders", scheduler.FromPlugin, nil).Name
	require.NotEqual(t, "orders", before.copy)
	h.cli("scale", "orders", "--apply")
	h.cli("pause", "paused")
	before.running = []running{h.awaitRunning("paused"), h.awaitRunning(before.copy)}
	before.input = h.awaitInput("paused")
	h.awaitRounds(3)

	before.status, err = h.status()
	require.NoError(t, err)
	before.history, err = h.History(ctx)
	require.NoError(t, err)
	before.energy = readAPI[api.Energy](h, "energy")
	require.Len(t, before.status.Drains, 1)
	require.Len(t, before.status.Goals, 1)
	require.Len(t, before.status.Pauses, 1)
	require.NotEmpty(t, before.history.Entries)
	require.Positive(t, before.energy.Hours)
	for _, file := range []string{"store.db", "series.json", "energy.json"} {
		require.FileExists(t, filepath.Join(h.DataDir(), file))
	}
	return before
}

func requireKept(h *harness, before beforeUpgrade) {
	t, ctx := h.t, h.t.Context()
	h.awaitRounds(3)
	for _, topology := range before.running {
		// The workers still have the old metrics jar.
		h.awaitMeasured(topology.name, scheduler.FromPlugin, nil)
		h.requireUndisturbed(topology)
	}

	status, err := h.status()
	require.NoError(t, err)
	assert.Equal(t, before.status.Drains, status.Drains)
	assert.Equal(t, before.status.Goals, status.Goals)
	assert.Equal(t, before.status.Pauses, status.Pauses)
	assert.Equal(t, before.status.Choice, status.Choice)
	assert.Empty(t, status.Reports.Rejected)

	history, err := h.History(ctx, "--limit", "1000")
	require.NoError(t, err)
	assert.Empty(t, history.Warning)
	for _, entry := range before.history.Entries {
		assert.True(t, slices.ContainsFunc(history.Entries, func(e api.Entry) bool {
			return e.Key == entry.Key && e.Event == entry.Event && slices.Equal(e.Reasons, entry.Reasons)
		}), "the history lacks %+v", entry)
	}
	// The copy is still known as one: it answers to its first name, and has its original's history.
	explanation, err := h.Explain(ctx, "orders")
	require.NoError(t, err)
	assert.Equal(t, before.copy, explanation.Name)
	assert.Contains(t, h.cli("history", before.copy), "The admin ordered a copy")

	energy := readAPI[api.Energy](h, "energy")
	assert.WithinDuration(t, before.energy.Since, energy.Since, 0)
	assert.GreaterOrEqual(t, energy.Hours, before.energy.Hours)
	assert.Subset(t, h.awaitInput("paused"), before.input)
	damaged, err := filepath.Glob(filepath.Join(h.DataDir(), "*.damaged"))
	require.NoError(t, err)
	assert.Empty(t, damaged)
}

// awaitInput waits for a few steps of the topology's series, which a new optimizer shows only once it has added one.
func (h *harness) awaitInput(name string) (input []api.Reading) {
	h.await("a series of the input of "+name, func() error {
		input = readAPI[api.Graph](h, "topologies/"+name+"/graph").Input
		if len(input) < 3 {
			return errors.New("it is too short")
		}
		return nil
	})
	return input
}

func requirePlacedByOldPlugin(h *harness, name string) {
	h.submit(name, 1, nil)
	placed := h.awaitPlaced(name, 1, "Placed by rstorm.")
	assert.Empty(h.t, slotsOn(placed, 0), "the host is drained")
	h.awaitRunning(name)
}

func requireSameFile(t *testing.T, want, got string) {
	wanted, err := os.ReadFile(want)
	require.NoError(t, err)
	content, err := os.ReadFile(got)
	require.NoError(t, err)
	require.True(t, slices.Equal(wanted, content), "%s differs from %s", got, want)
}

// plannedSlots replays a snapshot.
func (h *harness) plannedSlots(snapshot string) (slots []scheduler.Slot) {
	var plan scheduler.Plan
	require.NoError(h.t, json.Unmarshal([]byte(h.cli("plan", snapshot, "--json")), &plan))
	for _, decision := range plan.Decisions {
		for _, worker := range decision.Start {
			slots = append(slots, worker.Slot)
		}
	}
	require.NotEmpty(h.t, slots)
	return slots
}

// readAPI gets a route under /api/v1 from the lab's optimizer.
func readAPI[Reply api.View](h *harness, route string) (reply Reply) {
	client, err := api.Connect(datadir.Dir(h.DataDir()))
	require.NoError(h.t, err)
	base, token, _ := strings.Cut(client.DashboardURL(), "/#token=")
	request, err := http.NewRequestWithContext(h.t.Context(), http.MethodGet, base+"/api/v1/"+route, nil)
	require.NoError(h.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(h.t, err)
	defer func() { _ = response.Body.Close() }()
	require.Equal(h.t, http.StatusOK, response.StatusCode, route)
	require.NoError(h.t, json.NewDecoder(response.Body).Decode(&reply))
	return reply
}
