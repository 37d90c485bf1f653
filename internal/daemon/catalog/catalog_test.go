package catalog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/plugins/conformance"
)

func TestPluginMayNotTakeABuiltInsName(t *testing.T) {
	folder := Folder("", nil)
	require.NoError(t, folder.CheckName("mine"))
	for _, name := range append(Strategies(), Scalers()...) {
		assert.Error(t, folder.CheckName(name), name)
	}
}

func TestCheckTakesOnlyAnExecutableFile(t *testing.T) {
	for _, path := range []string{t.TempDir(), t.TempDir() + "/absent", "catalog.go"} {
		_, err := Check(t.Context(), path, time.Second, conformance.Options{}, nil)
		assert.True(t, input.IsBad(err), path)
	}
}
