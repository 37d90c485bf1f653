package stormhome

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVersionIsReadFromTheServersJar(t *testing.T) {
	for version, want := range map[string]struct{ tooOld, doubted bool }{
		"2.5.0": {true, true}, "2.8.3": {}, "2.10.0": {doubted: true},
	} {
		home := Home{Dir: t.TempDir()}
		require.NoError(t, os.Mkdir(home.Dir+"/lib", 0o755))
		require.NoError(t, os.WriteFile(home.Dir+"/lib/storm-server-"+version+".jar", nil, 0o600))
		assert.Equal(t, want.tooOld, home.Version().TooOld(), version)
		assert.Equal(t, want.doubted, home.Version().Doubt() != "", version)
	}
}

func TestJarsThatStorm3SharesAreOnBothClasspaths(t *testing.T) {
	home := Home{Dir: t.TempDir()}
	require.NoError(t, os.Mkdir(home.Dir+"/lib-common", 0o755))
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	_, err := archive.Create("my/Scheduler.class")
	require.NoError(t, errors.Join(err, archive.Close()))
	require.NoError(t, os.WriteFile(home.Dir+"/lib-common/mine.jar", jar.Bytes(), 0o600))
	assert.Equal(t, []string{home.Dir + "/lib-common/mine.jar"}, home.JarsWith("my.Scheduler"))
	assert.Contains(t, home.WorkerClasspath(), home.Dir+"/lib-common/*")
}
