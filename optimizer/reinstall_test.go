package optimizer

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
)

func TestGoalsDoNotComeBackAtAReinstall(t *testing.T) {
	n := newNimbus(t, 3)
	code, text := n.call(http.MethodPost, "/api/v1/topologies/t/scale", `{"apply": true}`)
	require.Equal(t, http.StatusOK, code, text)
	n.steps(2)
	n.options.DataDir = t.TempDir()
	n.restartOptimizer()
	n.steps(2)
	require.Contains(t, n.record, "goal")

	mark := filepath.Join(n.options.DataDir, datadir.UninstalledFile)
	require.NoError(t, os.WriteFile(mark, []byte(n.now.Format(time.RFC3339)), 0o600))
	n.restartOptimizer()
	n.step()
	assert.NotContains(t, n.record, "goal")
}
