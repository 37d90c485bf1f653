package state

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

// The release at 7bb5e0c wrote each file in testdata, in the simulator. A name starts with the version.
func TestRecordsOfTheFirstReleaseOpenWhole(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		stored, err := os.ReadFile(path)
		require.NoError(t, err)
		r, err := Decode(string(stored))
		require.NoError(t, err)
		assert.Equal(t, filepath.Base(path)[:1], fmt.Sprint(r.Version))
		assert.JSONEq(t, fmt.Sprintf(`{"version":%d`, Version)+string(stored[len(`{"version":1`):]), r.Encode(), path)
	}
}

func TestCopiesOfTheFirstReleaseAreStillKnown(t *testing.T) {
	original := scheduler.Topology{ID: "t-1-1767225600", Name: "t"}
	for name, running := range map[string][]scheduler.Topology{
		"1-long-after-a-copy": {{ID: "t-sv1-2-1767225670", Name: "t-sv1"}},
		"2-proving-a-copy":    {{ID: "t-sv1-2-1767225770", Name: "t-sv1"}, original},
		"2-goal-of-a-copy":    {{ID: "t-sv1-2-1767225770", Name: "t-sv1"}},
	} {
		stored, err := os.ReadFile("testdata/" + name + ".json")
		require.NoError(t, err)
		r, err := Decode(string(stored))
		require.NoError(t, err)
		s := &scheduler.Snapshot{Topologies: running}
		assert.True(t, r.Migrate(s))
		r.Identify(s)
		assert.Equal(t, "t", running[0].CopyOf, name)
		assert.Nil(t, s.Rival(&running[0]), name)
	}
}
