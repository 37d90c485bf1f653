// Package dashboard serves the web pages. They hold no data, and read all of it from the API with the admin's token.
package dashboard

import (
	"embed"
	"net/http"
	"strings"
)

//go:embed assets
var assets embed.FS

// policy allows nothing from elsewhere and no frame around the page, and has the browser refuse to parse any string as
// HTML.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Register adds the page at / and its files under /assets.
func Register(routes *http.ServeMux) {
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serve(w, r, "assets/index.html") })
	routes.HandleFunc("GET /assets/", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/") {
			http.NotFound(w, r)
			return
		}
		serve(w, r, strings.TrimPrefix(r.URL.Path, "/"))
	})
}

func serve(w http.ResponseWriter, r *http.Request, name string) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Referrer-Policy", "no-referrer")
	// Embedded files have no date, and an upgrade must not mix two releases' scripts.
	w.Header().Set("Cache-Control", "no-cache")
	http.ServeFileFS(w, r, assets, name)
}
