package statefile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNewerFileIsNeverWrittenAndADamagedOneIsSetAside(t *testing.T) {
	for content, keptAs := range map[string]string{`{"version": 2, "state": "new"}`: "", `{"version": 1, "sta`: ".damaged"} {
		f := File[[]int]{Path: filepath.Join(t.TempDir(), "f.json"), Version: 1}
		require.NoError(t, os.WriteFile(f.Path, []byte(content), 0o600))
		_, err := f.Load()
		require.Error(t, err)
		require.NoError(t, f.Save([]int{1}))
		kept, _ := os.ReadFile(f.Path + keptAs)
		assert.Equal(t, content, string(kept))
	}
}
