package locate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/format/input"
)

func TestFlagsWinOverStormYAML(t *testing.T) {
	t.Setenv("STORM_HOME", "")
	t.Setenv("STORM_CONF_DIR", "")
	var l Location
	_, err := l.Library()
	assert.True(t, input.IsBad(err))

	l.StormHome, l.ConfFile = t.TempDir(), t.TempDir()+"/storm.yaml"
	require.NoError(t, os.WriteFile(l.ConfFile, []byte("storm.local.dir: local"), 0o600))
	library := func() string {
		library, err := l.Library()
		require.NoError(t, err)
		return string(library)
	}
	assert.Equal(t, l.StormHome+"/local/stormvane/profiles", library())
	l.DataDir = "data"
	assert.Equal(t, "data/profiles", library())
	l.LibraryDir = "absent"
	assert.Equal(t, "absent", library())
	_, err = l.ExistingLibrary()
	assert.True(t, input.IsBad(err))
}

func TestTheStormOnThePathIsFoundThroughALink(t *testing.T) {
	home, links := t.TempDir(), t.TempDir()
	for _, file := range []string{"bin/storm", "lib/storm-server-2.8.3.jar", "conf/storm.yaml"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, file)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(home, file), nil, 0o755))
	}
	t.Setenv("STORM_HOME", "")
	t.Setenv("STORM_CONF_DIR", "")
	t.Setenv("PATH", links)
	_, err := new(Location).Home()
	require.ErrorContains(t, err, "--storm-home")

	require.NoError(t, os.Symlink(home+"/bin/storm", links+"/storm"))
	found, err := new(Location).Home()
	require.NoError(t, err)
	assert.Equal(t, home+"/conf/storm.yaml", found.ConfFile)
}
