//go:build e2e

package integration

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/proc"
)

func descendants(pid int) []int {
	var all []int
	for _, child := range proc.Children(pid) {
		all = append(append(all, child), descendants(child)...)
	}
	return all
}

func TestFullKeptDemoShowsAGainAndLeavesNoProcess(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "demo")
	require.NoError(t, exec.CommandContext(t.Context(), "go", "build", "-o", binary, "./internal/cmd/demo").Run())
	demo := exec.CommandContext(t.Context(), binary, "-keep")
	demo.Env, demo.Stderr = append(os.Environ(), "STORMVANE_SANDBOX="), os.Stderr
	stdout, err := demo.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, demo.Start())

	var output, home string
	for lines := bufio.NewScanner(stdout); home == "" && lines.Scan(); {
		output += lines.Text() + "\n"
		_, home, _ = strings.Cut(lines.Text(), "export STORM_HOME=")
	}
	require.Regexp(t, `(?s)word-count +running.*THE NEXT TRIAL.*before .*after .*Nimbus \(Thrift\)`, output)
	require.NotContains(t, output, "That is 1.0 times")
	require.Regexp(t, `That is [1-9][\d.]* times the work from each core`, output)
	status, err := exec.CommandContext(t.Context(), filepath.Join(home, "bin", "stormvane"), "status", "--storm-home", home).CombinedOutput()
	require.NoError(t, err, "%s", status)
	require.Contains(t, string(status), "word-count")

	processes := descendants(demo.Process.Pid)
	require.Greater(t, len(processes), 8)
	require.NoError(t, demo.Process.Signal(os.Interrupt))
	require.NoError(t, demo.Wait())
	for _, pid := range processes {
		require.False(t, proc.Alive(pid))
	}
	require.NoDirExists(t, home)
}
