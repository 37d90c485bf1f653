package install

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/install/stormhome"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
)

const isolation = "org.apache.storm.scheduler.IsolationScheduler"

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o640))
}

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func shimJar(t *testing.T) string {
	var content bytes.Buffer
	jar := zip.NewWriter(&content)
	_, err := jar.Create("io/stormvane/StormvaneScheduler.class")
	require.NoError(t, err)
	require.NoError(t, jar.Close())
	return content.String()
}

func setUp(t *testing.T, conf string) Options {
	archive, dir := t.TempDir(), t.TempDir()
	o := Options{Home: stormhome.Home{Dir: dir, ConfFile: dir + "/conf/storm.yaml"}, Binary: archive + "/bin/stormvane"}
	write(t, o.Binary, "binary")
	write(t, archive+"/lib/stormvane-scheduler.jar", shimJar(t))
	write(t, dir+"/lib/storm-server-2.8.3.jar", "")
	write(t, o.Home.ConfFile, conf)
	return o
}

func install(t *testing.T, o Options) *Change {
	c, err := Install(o)
	require.NoError(t, err)
	require.NoError(t, c.Apply(time.Time{}))
	return c
}

func uninstall(t *testing.T, o Options) *Change {
	c, err := Uninstall(t.Context(), o.Home)
	require.NoError(t, err)
	require.NoError(t, c.Apply(time.Time{}))
	return c
}

func values(t *testing.T, o Options) map[string]string {
	f, err := stormyaml.Read(o.Home.ConfFile)
	require.NoError(t, err)
	return f.Values
}

func TestInstallAddsOneLineKeepsABackupAndCanRunTwice(t *testing.T) {
	o := setUp(t, "a: 1\n")
	c := install(t, o)
	assert.Equal(t, map[string]string{"a": "1", "storm.scheduler": stormhome.SchedulerClass}, values(t, o))
	assert.Equal(t, "a: 1\n", read(t, c.Backup))
	assert.Equal(t, "binary", read(t, o.Home.Dir+"/bin/stormvane"))
	assert.Equal(t, []string{o.Home.Jar()}, o.Home.JarsWith(stormhome.SchedulerClass))
	assert.True(t, c.RestartNimbus)
	assert.True(t, install(t, o).Empty())

	write(t, o.Binary, "newer")
	assert.False(t, install(t, o).RestartNimbus)
	o.Binary = o.Home.Dir + "/bin/stormvane"
	assert.True(t, install(t, o).Empty())
}

func TestUninstallKeepsLaterEditsAndEveryBackup(t *testing.T) {
	o := setUp(t, "a: 1\n")
	first := install(t, o)
	write(t, o.Home.ConfFile, read(t, o.Home.ConfFile)+"b: 2\n")
	second := uninstall(t, o)
	assert.Equal(t, "a: 1\nb: 2\n", read(t, o.Home.ConfFile))
	assert.NotEqual(t, first.Backup, second.Backup)
	assert.NoFileExists(t, o.Home.Jar())
	assert.NoFileExists(t, o.Home.Dir+"/bin/stormvane")
	assert.True(t, uninstall(t, o).Empty())
}

func TestUninstallUndoesLinesWrittenByHand(t *testing.T) {
	line := "storm.scheduler: " + stormhome.SchedulerClass + "\n"
	for conf, want := range map[string]string{line: "", line + "stormvane.shadow.of: a.B\n": "a.B", "storm.scheduler: c.D\n": "c.D"} {
		o := setUp(t, conf)
		uninstall(t, o)
		assert.Equal(t, want, values(t, o)["storm.scheduler"])
	}
}

func TestSchedulerWithRulesOfItsOwnIsReplacedOnlyByForce(t *testing.T) {
	for class, lost := range map[string]string{
		isolation: "isolation.scheduler.machines",
		"org.apache.storm.scheduler.multitenant.MultitenantScheduler": "pool of machines",
		"com.example.Tags": "custom scheduler",
	} {
		conf := "storm.scheduler: \"" + class + "\"\n"
		o := setUp(t, conf)
		_, err := Install(o)
		require.ErrorContains(t, err, lost)
		require.ErrorContains(t, err, "--shadow")
		o.Force = true
		assert.Contains(t, install(t, o).Notes[1], lost)
		uninstall(t, o)
		assert.Equal(t, conf, read(t, o.Home.ConfFile))
	}
}

func TestReplacingRASKeepsItsPackingItsAckersAndTheAdminsValidator(t *testing.T) {
	for _, validator := range []string{"", "com.example.Policy"} {
		conf := "storm.scheduler: org.apache.storm.scheduler.resource.ResourceAwareScheduler\n"
		if validator != "" {
			conf += "nimbus.topology.validator: " + validator + "\n"
		}
		o := setUp(t, conf)
		install(t, o)
		assert.Equal(t, "resources", values(t, o)["stormvane.packing"])
		assert.Equal(t, stormhome.ValidatorClass, values(t, o)["nimbus.topology.validator"])
		assert.Equal(t, validator, values(t, o)["stormvane.validator.of"])
		assert.True(t, install(t, o).Empty())
		uninstall(t, o)
		assert.Equal(t, conf, read(t, o.Home.ConfFile))
	}
}

func TestUninstallLeavesNoValidatorWhoseJarIsGone(t *testing.T) {
	line := "nimbus.topology.validator: " + stormhome.ValidatorClass + "\n"
	for conf, want := range map[string]string{line: "", line + "stormvane.validator.of: a.B\n": "a.B"} {
		o := setUp(t, conf)
		uninstall(t, o)
		assert.Equal(t, want, values(t, o)["nimbus.topology.validator"])
	}
}

func TestShadowModeEndsOnlyWhenAskedTo(t *testing.T) {
	conf := "storm.scheduler: " + isolation
	o := setUp(t, conf)
	for _, step := range []struct {
		mode     Mode
		shadowOf string
	}{{Shadow, isolation}, {AsBefore, isolation}, {Live, ""}, {AsBefore, ""}, {Shadow, isolation}} {
		o.Mode, o.Force = step.mode, step.mode == Live
		install(t, o)
		assert.Equal(t, step.shadowOf, values(t, o)["stormvane.shadow.of"])
	}
	o.Mode = Live
	_, err := Install(o)
	require.ErrorContains(t, err, "Replacing it loses")
	uninstall(t, o)
	assert.Equal(t, conf, read(t, o.Home.ConfFile))
}

func TestLinkedConfStaysALinkWithItsMode(t *testing.T) {
	o := setUp(t, "a: 1\n")
	target := o.Home.Dir + "/real.yaml"
	require.NoError(t, os.Rename(o.Home.ConfFile, target))
	require.NoError(t, os.Symlink(target, o.Home.ConfFile))
	backup := install(t, o).Backup
	assert.Contains(t, read(t, target), stormhome.SchedulerClass)
	for _, path := range []string{target, backup} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o007)
	}
}

func TestConfIsUntouchedWhenTheJarCannotBeWritten(t *testing.T) {
	o := setUp(t, "a: 1\n")
	write(t, o.Home.Dir+"/extlib-daemon", "a file where the folder should be")
	c, err := Install(o)
	require.NoError(t, err)
	require.Error(t, c.Apply(time.Time{}))
	assert.Equal(t, "a: 1\n", read(t, o.Home.ConfFile))
}

func TestInstallRefusesWhatWouldNotStart(t *testing.T) {
	for file, want := range map[string]string{"lib/storm-core-1.2.3.jar": "needs 2.6 or later", "extlib/copy.jar": "two copies"} {
		o := setUp(t, "")
		write(t, filepath.Join(o.Home.Dir, file), shimJar(t))
		_, err := Install(o)
		assert.ErrorContains(t, err, want)
	}
}

func TestAKeptSchedulerStaysThroughUpgradesAndComesBack(t *testing.T) {
	const isolation = "org.apache.storm.scheduler.IsolationScheduler"
	conf := "storm.scheduler: " + isolation + "\n"
	o := setUp(t, conf)
	for _, mode := range []Mode{Shadow, KeepScheduler, AsBefore} {
		o.Mode = mode
		install(t, o)
	}
	assert.Equal(t, map[string]string{stormhome.KeyScheduler: stormhome.SchedulerClass, "stormvane.placement.by": isolation}, values(t, o))
	o.Mode = Live
	_, err := Install(o)
	require.ErrorContains(t, err, "--keep-scheduler")
	uninstall(t, o)
	assert.Equal(t, conf, read(t, o.Home.ConfFile))
}
