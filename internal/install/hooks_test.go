package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/install/stormhome"
)

func setUpWithPlugin(t *testing.T, conf string) (o Options, dataDir string) {
	o = setUp(t, conf)
	write(t, filepath.Join(o.Binary, "../../lib", bundle.JarName), "plugin")
	return o, o.Home.Dir + "/storm-local/stormvane/"
}

func unpack(t *testing.T, dataDir, home string) {
	output, err := exec.CommandContext(t.Context(), "tar", "-xzf", dataDir+bundle.ArchiveFile, "-C", home).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestBundlesOfTwoHostsUnpackSideBySideAndHoldNoKey(t *testing.T) {
	supervisor := t.TempDir()
	for range 2 {
		o, dataDir := setUpWithPlugin(t, "stormvane.reports.address: 10.0.0.1:9999\n")
		install(t, o)
		assert.NotContains(t, values(t, o), stormhome.KeyHooks)
		assert.True(t, install(t, o).Empty(), "the identity stays")
		info, err := os.Stat(dataDir + bundle.KeyFile)
		require.NoError(t, err)
		assert.EqualValues(t, 0o600, info.Mode().Perm())
		unpack(t, dataDir, supervisor)
	}
	assert.Equal(t, "plugin", read(t, filepath.Join(supervisor, bundle.JarPath)))
	credentials, err := filepath.Glob(filepath.Join(supervisor, bundle.CredentialsFolder, "*"))
	require.NoError(t, err)
	require.Len(t, credentials, 2)
	assert.Regexp(t, `^version=1\nport=9999\ntoken=\w+\ncertificate=\S+\n$`, read(t, credentials[0]))
}

func TestHooksAreALaterStepThatKeepsTheAdminsOwn(t *testing.T) {
	const conf = "topology.auto.task.hooks:\n  - com.example.Hook # ours\nb: 2\n"
	o, _ := setUpWithPlugin(t, conf)
	o.Hooks = new(true)
	_, err := Install(o)
	require.ErrorContains(t, err, "Run install without --hooks")

	o.Hooks = nil
	install(t, o)
	o.Binary = o.Home.Dir + "/bin/stormvane"
	for _, on := range []bool{true, false, true} {
		o.Hooks = &on
		c := install(t, o)
		assert.True(t, c.RestartNimbus)
		assert.Empty(t, c.Write, "the installed binary finds the jar in the bundle")
		assert.Equal(t, map[bool]string{true: `["com.example.Hook","io.stormvane.MetricsHook"]`, false: `["com.example.Hook"]`}[on],
			values(t, o)[stormhome.KeyHooks])
	}
	assert.Equal(t, "0.0.0.0:7628", values(t, o)["stormvane.reports.address"])
	uninstall(t, o)
	assert.Equal(t, conf, read(t, o.Home.ConfFile))
}

func TestHooksThatAreNoListAreLeftAlone(t *testing.T) {
	o, _ := setUpWithPlugin(t, "topology.auto.task.hooks: com.example.Hook\n")
	install(t, o)
	o.Hooks = new(true)
	_, err := Install(o)
	require.ErrorContains(t, err, "is not a list of class names")
}

func TestUninstallKeepsTheJarWhileNimbusCannotSayWhoNeedsIt(t *testing.T) {
	o, dataDir := setUpWithPlugin(t, "nimbus.seeds: []\n")
	install(t, o)
	unpack(t, dataDir, o.Home.Dir)
	c := uninstall(t, o)
	assert.Contains(t, c.Notes[len(c.Notes)-1], "it is unknown whether a topology names its hook")
	assert.FileExists(t, filepath.Join(o.Home.Dir, bundle.JarPath))
}

func TestInstallByRootLeavesTheDataFolderToNimbus(t *testing.T) {
	o, dataDir := setUpWithPlugin(t, "")
	if os.Geteuid() != 0 || os.Chown(o.Home.Dir, 4321, 4321) != nil {
		t.Skip("only root can give files away")
	}
	install(t, o)
	for _, path := range []string{o.Home.Dir + "/storm-local", dataDir, dataDir + bundle.TokenFile} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.EqualValues(t, 4321, info.Sys().(*syscall.Stat_t).Uid, path)
	}
}
