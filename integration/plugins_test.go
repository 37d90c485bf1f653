//go:build e2e

package integration

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/testkit/plugintest"
)

// placement returns the first event of a topology, once Nimbus shows it.
func (h *harness) placement(name string) api.Event {
	h.t.Helper()
	h.awaitOutput("(applied)", "explain", name)
	explanation, err := h.Explain(h.t.Context(), name)
	require.NoError(h.t, err)
	return explanation.History[0]
}

func TestGuideLeadsFromAnEmptyFolderToATopologyPlacedByThePlugin(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(2, 2)})
	h.awaitRounds(1)
	optimizer := h.OptimizerPID()
	guide, err := os.ReadFile("../docs/plugins.md")
	require.NoError(t, err)
	section, _, _ := strings.Cut(string(guide), "## What a strategy gets")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1)
	require.Len(t, blocks, 3)
	follow := func(script string) string {
		command := exec.CommandContext(t.Context(), "sh", "-ec", script)
		command.Dir = t.TempDir()
		command.Env = append(os.Environ(), "STORM_HOME="+h.Home, "STORM_CONF_DIR=", "PATH="+filepath.Dir(h.binary())+":"+os.Getenv("PATH"))
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	assert.Contains(t, follow(blocks[0][1]+blocks[1][1]), "The default strategy is mine")

	h.submit("first", 2, nil)
	first := h.awaitRunning("first")
	assert.Equal(t, "mine", h.placement("first").Strategy)
	assert.Contains(t, h.cli("explain", "first"), "Strategy mine gave each executor to the emptiest worker")
	assert.Regexp(t, `first +mine +2 +2 `, follow(blocks[2][1]))

	t.Log("another program takes its name")
	plugintest.Install(t, "../plugins/examples/rstorm", h.Home+"/bin/plugins", "mine")
	h.awaitOutput("as R-Storm does", "plugin", "list")
	h.submit("second", 1, nil)
	assert.Contains(t, fmt.Sprint(h.placement("second").Reasons), "Strategy rstorm filled")
	assert.Equal(t, optimizer, h.OptimizerPID())
	assert.Contains(t, h.cli("history"), "The admin made mine the default strategy.")

	t.Log("the choice outlives Nimbus")
	h.awaitRunning("second")
	h.restartNimbus()
	h.awaitOutput("Strategy mine,", "status")
	h.requireUndisturbed(first)
}

func TestFullNoPluginHurtsTheCluster(t *testing.T) {
	h := installed(t, lab.Options{Nodes: nodes(2, 2)})
	h.submit("steady", 1, nil)
	steady := h.awaitRunning("steady")
	var everyProcess []int
	install := func(name string) (pid int) {
		plugintest.Install(t, plugintest.Misbehaving, h.Home+"/bin/plugins", name)
		h.await(name+" to be started", func() error {
			status, err := h.status()
			i := slices.IndexFunc(status.Plugins, func(p api.Plugin) bool { return p.Name == name && p.State != api.PluginStarting })
			if i < 0 {
				return errors.Join(errors.New("it is not"), err)
			}
			pid = status.Plugins[i].PID
			return nil
		})
		everyProcess = append(everyProcess, plugintest.Group(pid)...)
		return pid
	}
	for _, c := range [][2]string{
		{"panic", "panic: out of ideas"}, {"crash", "panic: beyond recovery"}, {"exit", "exited with status 3"},
		{"hang", "did not answer within"}, {"freeze", "did not answer within"}, {"flood", "flooded its output"},
		{"wrong-version", "speaks version 99"}, {"twice", "it placed executors that"},
	} {
		name := c[0]
		install(name)
		h.submit(name, 1, lab.Set(nil, "topology.stormvane.strategy", name))
		h.awaitPlaced(name, 1, "Stormvane: ")
		event := h.placement(name)
		assert.Equal(t, "flow", event.Strategy)
		assert.Regexp(t, "Strategy "+name+" did not place it: .*"+c[1], h.cli("explain", name))
		h.kill(name)
	}
	status, err := h.status()
	require.NoError(t, err)
	// The shim falls back in any round that misses its deadline.
	assert.Zero(t, status.Fallbacks)

	t.Log("kill -9 of the optimizer, with one plugin frozen")
	frozen := install("good")
	require.NoError(t, syscall.Kill(frozen, syscall.SIGSTOP))
	for _, p := range status.Plugins {
		everyProcess = append(everyProcess, plugintest.Group(p.PID)...)
	}
	require.Greater(t, len(everyProcess), 3*8)
	killOptimizer(h)
	for _, pid := range everyProcess {
		awaitGone(h, pid)
	}
	h.requireUndisturbed(steady)
}
