package optimizer_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers are the folders of optimizer/internal. Each may import only those before it.
var layers = []string{"knob", "state", "telemetry", "history", "action", "policy", "httpapi", "world"}

func layerOf(path string) int {
	_, below, _ := strings.Cut(path, "/optimizer/internal/")
	folder, _, _ := strings.Cut(below, "/")
	return slices.Index(layers, folder)
}

func TestImportsPointOneWay(t *testing.T) {
	const format = `{{.ImportPath}} {{join .Imports " "}}`
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", format, "./internal/...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		own := paths[0]
		require.GreaterOrEqual(t, layerOf(own), 0, "%s belongs to no layer", own)
		for _, other := range paths[1:] {
			assert.LessOrEqual(t, layerOf(other), layerOf(own), "%s imports %s", own, other)
			if strings.HasSuffix(other, "/stormvane/internal/api") {
				assert.Equal(t, "httpapi", layers[layerOf(own)], "%s knows the API's types", own)
			}
			if strings.Contains(own, "/policy/") {
				assert.NotContains(t, other, "/policy/", "%s imports another policy", own)
			}
		}
	}
}
