package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/httpapi/dashboard"
)

func TestPageIsServedFromTheBinaryUnderAStrictPolicy(t *testing.T) {
	routes := http.NewServeMux()
	dashboard.Register(routes)
	get := func(path string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		routes.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil))
		return response
	}
	for path, media := range map[string]string{
		"/": "text/html", "/assets/app.js": "text/javascript", "/assets/style.css": "text/css",
	} {
		header := get(path).Header()
		assert.Contains(t, header.Get("Content-Type"), media)
		assert.Regexp(t, `^default-src 'none';.* frame-ancestors 'none'`, header.Get("Content-Security-Policy"))
	}
	assert.Equal(t, http.StatusNotFound, get("/assets/").Code)
}
