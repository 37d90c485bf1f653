package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/replay"
	"github.com/stormvane/stormvane/internal/testkit/plugintest"
)

func TestNewPluginBuildsOnItsOwnAndPassesItsTestAndTheCheck(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a folder", "mine")
	status, output := stormvane(t, "plugin", "new", "mine", dir)
	require.Zero(t, status, output)
	for _, args := range [][]string{{"vet"}, {"test"}, {"build", "-o", "mine"}} {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "GOFLAGS=-mod=readonly")
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	status, output = stormvane(t, "plugin", "check", dir+"/mine", "--timeout", "1m")
	assert.Zero(t, status)
	assert.Contains(t, output, "Passed 500 cases")

	require.NoError(t, os.WriteFile(dir+"/strategy.go", []byte("my work"), 0o600))
	status, output = stormvane(t, "plugin", "new", "mine", dir)
	assert.Equal(t, 2, status)
	assert.Contains(t, output, "name a new or empty folder")
	content, _ := os.ReadFile(dir + "/strategy.go")
	assert.Equal(t, "my work", string(content))
}

func TestCheckPrintsTheSmallestFailingCaseAndPlanReplaysIt(t *testing.T) {
	for name, problem := range map[string]string{"twice": "its plan is invalid", "exit": "it exited with status 3"} {
		dir, saved := plugintest.Dir(t), t.TempDir()+"/case.json"
		status, output := stormvane(t, "plugin", "check", plugintest.Install(t, plugintest.Misbehaving, dir, name), "--save", saved, "--timeout", "1m")
		assert.Equal(t, 1, status)
		assert.Contains(t, output, problem)
		assert.Regexp(t, `smallest failing case.*\n  node 0: .*\n  topology .*\n    \w+: .*executors \[\d+-\d+\].*\n(Its answer|stormvane:)`, output)
		status, output = stormvane(t, "plan", saved, "--plugin-dir", dir, "--strategy", name)
		assert.Zero(t, status)
		assert.Contains(t, output, "Strategy "+name+" did not place it")
	}
}

func TestCompareShowsBuiltInsAndPluginsSideBySide(t *testing.T) {
	dir := plugintest.Dir(t)
	for _, name := range []string{"good", "error", "no-kind"} {
		plugintest.Install(t, plugintest.Misbehaving, dir, name)
	}
	status, output := stormvane(t, "plan", example, "--compare", "--plugin-dir", dir, "--json")
	require.Zero(t, status, output)
	var c replay.Comparison
	require.NoError(t, json.Unmarshal([]byte(output), &c))
	placedBy := map[string]string{}
	for _, one := range c.Strategies {
		placedBy[one.Name] = one.Plan.Decisions[1].Strategy
	}
	assert.Equal(t, map[string]string{"bat": "bat", "error": "flow", "flow": "flow", "good": "good", "idp": "idp"}, placedBy)
	_, output = stormvane(t, "plan", example, "--compare", "--plugin-dir", dir)
	assert.Regexp(t, `word-count +error \(by flow\) +3 `, output)
	assert.Contains(t, output, "word-count: Strategy error did not place it: it failed: the moon is full.")
}

func TestPluginsAreListedWithAndWithoutAnOptimizer(t *testing.T) {
	home := stormHome(t, "storm.scheduler: io.stormvane.StormvaneScheduler\nstormvane.strategy: good\n")
	plugins := home + "/bin/plugins"
	plugintest.Install(t, plugintest.Misbehaving, plugins, "good")
	require.NoError(t, os.Chmod(plugintest.Install(t, plugintest.Misbehaving, plugins, "open"), 0o777))
	_, output := stormvane(t, "plugin", "list", "--storm-home", home)
	assert.Regexp(t, `good +strategy, scaler +ready .* A plugin for tests`, output)
	assert.Contains(t, output, "- open: other users can write")
	_, output = stormvane(t, "doctor", "--storm-home", home)
	assert.NotContains(t, output, "Ignored stormvane.strategy")

	data := t.TempDir()
	serving(t, data, "--http-address", "127.0.0.1:0", "--plugin-dir", plugins)
	require.Eventually(t, func() bool {
		_, output = stormvane(t, "plugin", "list", "--data-dir", data)
		return regexp.MustCompile(`good +strategy, scaler +running`).MatchString(output)
	}, time.Minute, 10*time.Millisecond)
	_, output = stormvane(t, "status", "--data-dir", data)
	assert.Contains(t, output, "Warning: Plugin open is refused")
}

func TestPluginCommandsNameBadInput(t *testing.T) {
	stillborn := plugintest.Install(t, plugintest.Misbehaving, t.TempDir(), "stillborn")
	for _, c := range []struct {
		args   []string
		status int
		output string
	}{
		{[]string{"plugin"}, 2, "say one of list"},
		{[]string{"plugin", "lst"}, 2, "unknown command"},
		{[]string{"plugin", "new", "../x", t.TempDir()}, 2, "letters, digits"},
		{[]string{"plugin", "new", "flow", t.TempDir()}, 2, "belongs to a built-in"},
		{[]string{"plugin", "new", "x", example}, 2, "not a directory"},
		{[]string{"plugin", "check", "absent"}, 2, "absent"},
		{[]string{"plugin", "check", example}, 2, "is not an executable file"},
		{[]string{"plugin", "check", stillborn}, 1, "no licence"},
		{[]string{"plugin", "list", "--plugin-dir", "absent"}, 2, "absent"},
		{[]string{"plugin", "use", "flow"}, 2, "--storm-home"},
		{[]string{"plan", example, "--compare", "--strategy", "bat"}, 2, "leave out --strategy"},
	} {
		status, output := stormvane(t, c.args...)
		assert.Equal(t, c.status, status, c.args)
		assert.Contains(t, output, c.output)
	}
}
