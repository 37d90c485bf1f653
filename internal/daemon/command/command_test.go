package command

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/testkit/plugintest"
)

func TestHostBecomesAnArgumentThatNoShellReads(t *testing.T) {
	dir := t.TempDir()
	words, err := For([]string{"touch", filepath.Join(dir, "{host} $HOME; x")}, "node-1.example")
	require.NoError(t, err)
	require.NoError(t, Run(t.Context(), words, time.Minute))
	assert.FileExists(t, filepath.Join(dir, "node-1.example $HOME; x"))
	for _, host := range []string{"--all", "a b", "../x", ""} {
		_, err := For([]string{"off", "{host}"}, host)
		assert.ErrorContains(t, err, "no host name")
	}
}

func TestFailureHasItsCauseButNeitherWordsNorOutput(t *testing.T) {
	run := func(words ...string) error { return Run(t.Context(), words, time.Minute) }
	require.EqualError(t, run("sh", "-c", "seq 100000; echo no route >&2; exit 3"), "exit status 3")
	require.EqualError(t, run("/no/such/program"), "its program cannot be started: no such file or directory")
}

func TestCommandThatHangsIsKilledWithItsChildren(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pid")
	var pid int
	// On a busy machine, the shell may not get as far as its child in the first times.
	for timeout := 50 * time.Millisecond; pid == 0; timeout *= 2 {
		require.ErrorContains(t, Run(t.Context(), []string{"sh", "-c", `sleep 600 & echo $! >"$0"; wait`, file}, timeout), "did not end in")
		content, _ := os.ReadFile(file)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(content)))
	}
	assert.Eventually(t, func() bool { return !plugintest.Alive(pid) }, time.Minute, 10*time.Millisecond)
}
