package scaffold

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestModuleNeedsOnlyWhatTheSDKDoesAndOverwritesNothing(t *testing.T) {
	sdk := fstest.MapFS{
		"go.mod": {Data: []byte("module github.com/stormvane/stormvane\ngo 1.26\nrequire google.golang.org/grpc v1.0.0\n" +
			"require modernc.org/sqlite v1.0.0\n")},
		"a/a_test.go": {},
	}
	dir := t.TempDir()
	_, err := Write(dir, "mine", sdk)
	require.NoError(t, err)
	module, err := os.ReadFile(dir + "/go.mod")
	require.NoError(t, err)
	assert.Contains(t, string(module), "grpc v1.0.0")
	assert.NotContains(t, string(module), "sqlite")
	assert.NoFileExists(t, dir+"/"+SDKDir+"/a/a_test.go")
	_, err = Write(dir, "mine", sdk)
	assert.ErrorIs(t, err, ErrOccupied)
}
