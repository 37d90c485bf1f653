//go:build e2e

package integration

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/scheduler"
)

// interrupt runs the installed command line, and sends it the signal once it has printed the text.
func (h *harness) interrupt(signal syscall.Signal, text string, args ...string) (output string) {
	h.t.Helper()
	command := exec.CommandContext(h.t.Context(), h.binary(), args...)
	command.Env = append(os.Environ(), "STORM_HOME="+h.Home, "STORM_CONF_DIR=")
	progress, err := command.StderrPipe()
	require.NoError(h.t, errors.Join(err, command.Start()))
	sent := false
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if output += lines.Text() + "\n"; !sent && strings.Contains(lines.Text(), text) {
			sent = command.Process.Signal(signal) == nil
		}
	}
	require.Error(h.t, command.Wait())
	require.True(h.t, sent, output)
	return output
}

func (h *harness) trials() []string {
	cluster, err := h.Cluster()
	require.NoError(h.t, err)
	return slices.DeleteFunc(cluster.Topologies, func(name string) bool { return !strings.HasPrefix(name, scheduler.TrialPrefix) })
}

func TestFullProfilesFromAJarPredictAndJump(t *testing.T) {
	const class = "io.stormvane.internal.lab.BlockingBolt"
	h := measured(t, lab.Options{Nodes: nodes(1, 4), Conf: quickScaling + "stormvane.scale.max.workers: 1\n"})
	h.awaitRounds(1)
	library := profiles.Library(filepath.Join(h.DataDir(), "profiles"))
	chain := lab.Submission{
		Name: "chain", Workload: "Blocking", Rate: 100_000, BlockMillis: map[string]int{"a": 5, "b": 20, "c": 10},
		Tasks: map[string]int{"a": 16, "b": 16, "c": 16}, Conf: drainsFast(lab.Set(nil, "lab.sink", t.TempDir())),
	}
	profile := func(flags ...string) []string {
		grid := []string{"profile", "run", "b", "--workers", "1", "--spout-executors", "1", "--bolt-executors", "1,2", "--readings", "2"}
		return slices.Concat(grid, []string{"--read", "numbers"}, flags, h.Program(chain))
	}
	assert.Contains(t, h.cli(profile()...), "These run for real, with all that they read and write: a, b, numbers.")
	assert.Empty(t, h.trials())

	t.Log("an interruption, and the rest")
	assert.Contains(t, h.interrupt(syscall.SIGINT, "bolt executors 2: not every", profile("--apply")...), "The same command goes on from there")
	assert.Empty(t, h.trials())
	resumed := h.cli(profile("--apply")...)
	assert.NotContains(t, resumed, "[1/2]")
	assert.Empty(t, h.trials())
	rows, err := library.Rows(class)
	require.NoError(t, err)
	rows = profiles.Closest(rows, "chain", "b")
	require.Len(t, rows, 2, resumed)
	for i, row := range rows {
		assert.InEpsilon(t, 20_000, row.CPUMicros+row.BlockedMicros, 0.25)
		assert.InEpsilon(t, 50*(i+1), row.Acked, 0.35)
		assert.InDelta(t, 1, row.Streams[0].OutPerIn, 0.1)
	}

	t.Log("a bolt of a running topology, fed from a file, and a profiler that dies")
	h.submitWorkload(chain)
	h.awaitRunning("chain")
	tuples := filepath.Join(t.TempDir(), "numbers.jsonl")
	require.NoError(t, os.WriteFile(tuples, []byte(`{"number": 1}`+"\n"), 0o644))
	fed := []string{"profile", "run", "c", "--topology", "chain", "--tuples", tuples, "--workers=1", "--spout-executors=1", "--bolt-executors=1,2"}
	assert.Contains(t, h.cli(fed...), "with all that they read and write: c.")
	h.interrupt(syscall.SIGKILL, "bolt executors 2: not every", append(fed, "--readings", "1", "--apply")...)
	assert.Len(t, h.trials(), 1)
	rows, err = library.Rows(class)
	require.NoError(t, err)
	assert.InEpsilon(t, 10_000, profiles.Closest(rows, "chain", "c")[0].BlockedMicros, 0.25)

	t.Log("the hybrid")
	h.awaitOutput("chain: a, b, c, numbers.", "profile", "harvest")
	var answer struct {
		prediction.Answer
		Use []string
	}
	require.NoError(t, json.Unmarshal([]byte(h.cli("predict", "chain", "--target", "130", "--apply", "--json")), &answer))
	assert.InEpsilon(t, 50, answer.Present.Rate, 0.25)
	assert.InDelta(t, 5, answer.Best.Executors["b"], 1)
	assert.Contains(t, answer.Use[0], fmt.Sprint("storm rebalance chain -n 1 -e a=", answer.Best.Executors["a"]))
	assert.Contains(t, strings.Join(h.awaitStage("chain", "kept").Reasons, " "), "which meets its target")
	assert.Contains(t, h.cli("history", "chain"), "from where the autoscaler goes on")

	h.awaitOutput("has not asked about it", "history")
	h.await("the forgotten trial to be gone", func() error {
		if left := h.trials(); len(left) > 0 {
			return fmt.Errorf("%v runs", left)
		}
		return nil
	})
}
