package httpapi

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
)

func TestRoutesServedAreThoseDescribed(t *testing.T) {
	var description struct{ Paths map[string]map[string]any }
	require.NoError(t, json.Unmarshal(api.OpenAPI, &description))
	var described []string
	for path, methods := range description.Paths {
		for method := range methods {
			if strings.HasPrefix(path, "/api/") {
				described = append(described, strings.ToUpper(method)+" "+path)
			}
		}
	}
	assert.ElementsMatch(t, described, slices.Collect(maps.Keys(new(Server).routes())))
}
