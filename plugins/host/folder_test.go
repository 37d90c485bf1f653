package host

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/testkit/plugintest"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

var discard = slog.New(slog.DiscardHandler)

func TestNewReplacedAndRemovedFilesCountWithoutARestart(t *testing.T) {
	r := newRig(t)
	require.NoError(t, os.Remove(r.dir))
	by, _ := r.place("mine")
	assert.Equal(t, flow.Name, by)

	path := r.install("mine")
	first := r.awaitState("mine", Running)
	processes := plugintest.Group(first.PID)
	by, _ = r.place("mine")
	assert.Equal(t, "mine", by)

	other, err := os.ReadFile(plugintest.Install(t, "../examples/rstorm", t.TempDir(), "rstorm"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, other, 0o700), "as cp does, while the old one runs")
	second := r.await("mine", func(s Status) bool { return s.SHA256 == fmt.Sprintf("%x", sha256.Sum256(other)) })
	_, reasons := r.place("mine")
	assert.Contains(t, reasons, "Strategy rstorm filled")
	r.awaitGone(processes)

	require.NoError(t, os.Remove(path))
	r.awaitGone([]int{second.PID})
	statuses, err := r.Statuses()
	require.NoError(t, err)
	assert.Empty(t, statuses)
}

func TestFileThatOthersCouldChangeIsRefusedUntilThatIsMended(t *testing.T) {
	r := newRig(t)
	path := r.install("mine")
	for _, c := range []struct {
		path   string
		mode   os.FileMode
		reason string
	}{
		{path, 0o770, "other users can write " + path},
		{path, 0o702, "other users can write " + path},
		{path, 0o600, "it is not executable"},
		{r.dir, 0o777, "other users can write " + r.dir},
		{filepath.Dir(r.dir), 0o777, "any user can replace what is in"},
	} {
		pid := r.awaitState("mine", Running).PID
		require.NoError(t, os.Chmod(c.path, c.mode))
		r.awaitState("mine", Refused)
		by, reasons := r.place("mine")
		assert.Equal(t, flow.Name, by)
		assert.Contains(t, reasons, "its file is refused, because "+c.reason)
		r.awaitGone([]int{pid})
		require.NoError(t, os.Chmod(c.path, 0o700))
	}
	if os.Chown(path, 12345, -1) == nil {
		assert.Contains(t, r.awaitState("mine", Refused).Problem, "belongs to user 12345")
	}
}

func TestLinkIsJudgedByWhereItLeads(t *testing.T) {
	r, elsewhere := newRig(t), plugintest.Dir(t)
	require.NoError(t, os.Symlink(plugintest.Install(t, plugintest.Misbehaving, elsewhere, "v2"), r.dir+"/mine"))
	r.awaitState("mine", Running)
	require.NoError(t, os.Chmod(elsewhere, 0o777))
	assert.Contains(t, r.awaitState("mine", Refused).Problem, elsewhere)
}

func TestChecksumFileMustMatch(t *testing.T) {
	r := newRig(t)
	path := r.install("mine")
	status := r.awaitState("mine", Running)
	assert.False(t, status.Checked)
	for content, reason := range map[string]string{strings.Repeat("0", 64): "mine.sha256 expects 0000", "soon": "holds no SHA-256 sum"} {
		require.NoError(t, os.WriteFile(path+".sha256", []byte(content), 0o600))
		r.await("mine", func(s Status) bool { return s.State == Refused && strings.Contains(s.Problem, reason) })
	}
	require.NoError(t, os.WriteFile(path+".sha256", []byte(status.SHA256+"  mine\n"), 0o600))
	assert.True(t, r.awaitState("mine", Running).Checked)
	require.NoError(t, os.Chmod(path+".sha256", 0o666))
	assert.Contains(t, r.awaitState("mine", Refused).Problem, "other users can write")
}

func FuzzChecksum(f *testing.F) {
	sum := strings.Repeat("aB", 32)
	for _, content := range []string{
		sum + "  mine\n", "SHA2-256(mine)= " + sum + "\r\n", "\ufeff" + sum + " *mine", "\xff\xfe" + strings.Join(strings.Split(sum, ""), "\x00") + "\x00",
	} {
		parsed, err := parseChecksum(content)
		require.NoError(f, err)
		require.Equal(f, strings.ToLower(sum), parsed)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if sum, err := parseChecksum(content); err == nil {
			assert.Regexp(t, "^[0-9a-f]{64}$", sum)
		}
	})
}

func TestOnlyAnInstalledNameChoosesAPlugin(t *testing.T) {
	r := newRig(t)
	outside := plugintest.Install(t, plugintest.Misbehaving, filepath.Dir(r.dir), "outside")
	r.install("mine.old")
	r.install(flow.Name)
	require.NoError(t, os.WriteFile(r.dir+"/README.md", nil, 0o600))
	assert.Contains(t, r.awaitState("mine.old", Refused).Problem, "rename the file")
	assert.Contains(t, r.awaitState(flow.Name, Refused).Problem, "belongs to a built-in")
	assert.Nil(t, r.plugin("README.md"))
	assert.Empty(t, r.folder.Names())
	for _, name := range []string{outside, "../outside", "mine.old"} {
		s := cluster("", "t")
		s.Topologies[0].Settings.Strategy = name
		d := r.round(s, timeout).Decisions[0]
		assert.Equal(t, flow.Name, d.Strategy)
		assert.Contains(t, d.Status, "Ignored topology.stormvane.strategy")
	}
}

func TestPluginGetsNeitherTheEnvironmentNorTheInput(t *testing.T) {
	t.Setenv("KEYSTORE_PASSWORD", "hunter2")
	r := newRig(t)
	r.install("nosy")
	r.awaitState("nosy", Running)
	_, reasons := r.place("nosy")
	assert.Contains(t, reasons, "STORMVANE_PLUGIN=1")
	assert.Contains(t, reasons, "input=/dev/null")
	assert.NotContains(t, reasons, "hunter2")
}
