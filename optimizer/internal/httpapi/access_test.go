package httpapi_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func send(b *sim.Bare, method, path string, header http.Header) *httptest.ResponseRecorder {
	request, response := httptest.NewRequestWithContext(b.T.Context(), method, path, nil), httptest.NewRecorder()
	request.Header = header
	b.Handler("secret").ServeHTTP(response, request)
	return response
}

func TestOnlyHealthNeedsNoToken(t *testing.T) {
	b := sim.NewBare(t)
	get := func(path, token string) int {
		return send(b, http.MethodGet, path, http.Header{"Authorization": {"Bearer " + token}}).Code
	}
	assert.Equal(t, http.StatusOK, get("/healthz", ""))
	for _, path := range []string{"/api/v1/status", "/api/v1/topologies/t", "/api/v1/snapshot"} {
		assert.Equal(t, http.StatusUnauthorized, get(path, "guess"))
	}
	assert.Equal(t, http.StatusOK, get("/api/v1/status", "secret"))
	assert.Equal(t, http.StatusNotFound, get("/api/v1/snapshot", "secret"))
}

func TestEveryDescribedRouteIsGuarded(t *testing.T) {
	var description struct{ Paths map[string]map[string]any }
	b := sim.NewBare(t)
	served := send(b, http.MethodGet, "/openapi.json", http.Header{})
	require.NoError(t, json.Unmarshal(served.Body.Bytes(), &description))
	require.NotEmpty(t, description.Paths)
	for path, methods := range description.Paths {
		for method := range methods {
			method = strings.ToUpper(method)
			code := func(header http.Header) int { return send(b, method, path, header).Code }
			if !strings.HasPrefix(path, "/api/") {
				assert.Equal(t, http.StatusOK, code(http.Header{}), path)
				continue
			}
			assert.Equal(t, http.StatusUnauthorized, code(http.Header{"Cookie": {"token=secret"}}), path)
			if method == http.MethodGet {
				continue
			}
			for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "http://other.test"} {
				header := http.Header{"Authorization": {"Bearer secret"}, name: {value}}
				assert.Equal(t, http.StatusForbidden, code(header), path)
			}
		}
	}
}

func TestPageNeedsNoToken(t *testing.T) {
	for _, path := range []string{"/", "/assets/app.js"} {
		assert.Equal(t, http.StatusOK, send(sim.NewBare(t), http.MethodGet, path, http.Header{}).Code, path)
	}
}
