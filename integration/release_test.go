//go:build e2e

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

func shell(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// outside is a folder that another user can read.
func outside(t *testing.T) string {
	dir, err := os.MkdirTemp("", "stormvane-release-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

func TestFullReleaseServesAUserWhoIsNotRoot(t *testing.T) {
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	t.Run("archive", func(t *testing.T) {
		dir := outside(t)
		shell(t, dir, `"$1/scripts/dist" . "$2"; sha256sum -c SHA256SUMS; tar -xzf stormvane-*-linux-"$2".tar.gz`, checkout, runtime.GOARCH)
		for _, file := range []string{"LICENSE", "docs/installing.md", "docs/openapi.json", "ops/stormvane.service", "completions/stormvane.bash"} {
			assert.FileExists(t, filepath.Join(dir, "stormvane", file))
		}
		installScheduleAndUninstall(t, filepath.Join(dir, "stormvane"))
	})
	t.Run("clone", func(t *testing.T) {
		if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
			t.Skip("this is no git repository: ", err)
		}
		dir := outside(t)
		shell(t, dir, `umask 022; git clone -q "file://$1" clone; make -C clone build`, checkout)
		installScheduleAndUninstall(t, filepath.Join(dir, "clone", "dist", "stormvane"))
	})
}

func installScheduleAndUninstall(t *testing.T, release string) {
	h := newHarness(t, lab.Options{Nodes: nodes(1, 1), Release: release, Unprivileged: true})
	before, err := os.ReadFile(h.ConfFile())
	require.NoError(t, err)
	h.cli("install", "--apply")
	require.NotContains(t, h.cli("doctor"), "fail")
	require.NoError(t, h.Start(t.Context()))
	h.awaitRounds(1)
	h.submit("t", 1, nil)
	h.awaitPlaced("t", 1, "Placed by flow.")
	running := h.awaitRunning("t")
	assert.Contains(t, h.cli("dashboard"), h.Addresses()[2][1]+"/#token=")
	assert.Regexp(t, `^t\n:4\n`, h.cli("__complete", "explain", ""))
	assert.Regexp(t, `^`+lab.Host(0)+`\n:4\n`, h.cli("__complete", "drain", ""))

	h.cli("uninstall", "--apply")
	after, err := os.ReadFile(h.ConfFile())
	require.NoError(t, err)
	assert.Equal(t, string(before), string(after))
	assert.NoFileExists(t, h.binary())
	h.restartNimbus()
	h.requireUndisturbed(running)
	assert.Zero(t, h.OptimizerPID())
}
