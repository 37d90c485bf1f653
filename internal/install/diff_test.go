package install

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHunkOfAnInsertionOrADeletionNamesTheLineBefore(t *testing.T) {
	o := setUp(t, "a: 1\nb: 2\nc: 3\nd: 4\n")
	assert.Contains(t, install(t, o).Diff, "\n@@ -4,0 +5 @@\n")
	assert.Contains(t, uninstall(t, o).Diff, "\n@@ -5 +4,0 @@\n")
}

func TestPatchAppliesTheDiff(t *testing.T) {
	if _, err := exec.LookPath("patch"); err != nil {
		t.Skip("patch is not installed")
	}
	const ras = "storm.scheduler: org.apache.storm.scheduler.resource.ResourceAwareScheduler\n"
	for _, conf := range []string{"", "a: 1\n", "a: 1\nb: 2\n", ras + "a: 1\n", "a: 1\n" + ras + "b: 2\nc: 3\n"} {
		o, patched := setUp(t, conf), filepath.Join(t.TempDir(), "storm.yaml")
		write(t, patched, conf)
		for _, change := range []func(*testing.T, Options) *Change{install, uninstall} {
			patch := exec.CommandContext(t.Context(), "patch", "--force", patched)
			patch.Stdin = strings.NewReader(change(t, o).Diff)
			output, err := patch.CombinedOutput()
			require.NoError(t, err, "%q: %s", conf, output)
			assert.NotContains(t, string(output), "offset")
			assert.Equal(t, read(t, o.Home.ConfFile), read(t, patched))
		}
	}
}
