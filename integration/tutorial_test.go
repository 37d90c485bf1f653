//go:build e2e

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// tutorialStep is the prose before some commands, the commands, and what they print.
var tutorialStep = regexp.MustCompile("(?s)(.*?)```sh\n(.*?)```\\s*```\n(.*?)```")

func TestFullTutorialWorksAsWritten(t *testing.T) {
	text, err := os.ReadFile("../docs/tutorial.md")
	require.NoError(t, err)
	steps := tutorialStep.FindAllStringSubmatch(string(text), -1)
	require.Len(t, steps, strings.Count(string(text), "```sh"))
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	dir := t.TempDir()
	shell(t, dir, `"$1/scripts/dist" . "$2"`, checkout, runtime.GOARCH)

	// The reader's cluster has nothing of ours. Only the timers are short.
	h := newHarness(t, lab.Options{Nodes: nodes(2, 2), Conf: "stormvane.metrics.interval.secs: 2\nstormvane.action.settle.secs: 4\n"})
	require.NoError(t, h.Start(t.Context()))
	h.submitWorkload(lab.Submission{
		Name: "orders", Workload: "Blocking", Rate: 150, BlockMillis: map[string]int{"a": 1, "b": 10, "c": 2},
		Tasks: map[string]int{"b": 8}, Conf: drainsFast(nil),
	})
	before := h.awaitRunning("orders")

	for _, step := range steps {
		prose, commands, shown := step[1], step[2], asPattern(step[3], h.Home)
		if strings.Contains(prose, "Restart Nimbus") {
			h.restartNimbus()
		}
		run := func() error {
			command := exec.CommandContext(t.Context(), "sh", "-ec", commands)
			command.Dir, command.Env = dir, append(os.Environ(), "STORM_HOME="+h.Home, "STORM_CONF_DIR=")
			output, err := command.CombinedOutput()
			if err != nil || !shown.Match(output) {
				return fmt.Errorf("%sprinted this (%w):\n%s\nThe tutorial shows:\n%s", commands, err, output, step[3])
			}
			return nil
		}
		if strings.Contains(commands, "--apply") {
			require.NoError(t, run())
		} else {
			h.await("what the tutorial shows", run)
		}
	}
	h.requireUndisturbed(before)
}

// asPattern lets figures, ids and spacing differ, and … stand for anything.
func asPattern(shown, home string) *regexp.Regexp {
	pattern := regexp.QuoteMeta(strings.TrimSpace(shown))
	pattern = regexp.MustCompile(`[0-9a-f]{16}|\d+(\\\.\d+)*`).ReplaceAllLiteralString(pattern, `[\da-f.]+`)
	pattern = regexp.MustCompile(`\s*…\s*`).ReplaceAllLiteralString(pattern, `(?s:.*)`)
	pattern = regexp.MustCompile(`\s+`).ReplaceAllLiteralString(pattern, `\s+`)
	return regexp.MustCompile(`^\s*` + strings.ReplaceAll(pattern, "/opt/storm", regexp.QuoteMeta(home)) + `\s*$`)
}
