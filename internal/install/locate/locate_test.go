package locate

import (
	"os"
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
