package optimizer

import (
	"crypto/subtle"
	"net/http"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/dashboard"
	"github.com/stormvane/stormvane/optimizer/internal/exposition"
)

// Handler serves the dashboard and the HTTP API. The routes under /api need the token, as a bearer token.
func (o *Optimizer) Handler(token string) http.Handler {
	guarded := http.NewServeMux()
	for pattern, handler := range o.routes() {
		guarded.Handle(pattern, handler)
	}
	// Another site's page has no token to send. This is a second lock, for a proxy that adds one.
	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusForbidden, api.Failure{Error: "another site's page may change nothing"})
	}))
	protected := sameOrigin.Handler(guarded)

	routes := http.NewServeMux()
	dashboard.Register(routes)
	routes.Handle("GET /metrics", exposition.Handler(o.counters, o.exposed))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	routes.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(api.OpenAPI)
	})
	routes.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if token == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			reply(w, http.StatusUnauthorized, api.Failure{Error: "send the content of api.token as a bearer token"})
			return
		}
		protected.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		routes.ServeHTTP(w, r)
	})
}

// routes is by pattern. A test keeps them equal to those in [api.OpenAPI].
func (o *Optimizer) routes() map[string]http.HandlerFunc {
	const topology = "/api/v1/topologies/{topology}"
	return map[string]http.HandlerFunc{
		"GET /api/v1/status":   viewOf(o.status),
		"GET /api/v1/cluster":  viewOf(o.describeCluster),
		"GET /api/v1/nodes":    viewOf(o.describeConsolidation),
		"GET /api/v1/energy":   viewOf(o.describeEnergy),
		"GET /api/v1/shadow":   viewOf(o.journal.Shadow),
		"GET /api/v1/plugins":  viewOf(func() api.Plugins { return o.plugins(true) }),
		"GET /api/v1/history":  o.serveHistory,
		"GET /api/v1/snapshot": o.serveSnapshot,

		"GET " + topology:                  o.serveExplanation,
		"GET " + topology + "/graph":       about("topology", o.describeGraph),
		"GET " + topology + "/front":       about("topology", o.describeFront),
		"GET " + topology + "/measurement": about("topology", o.measurement),
		"POST " + topology + "/scale":      o.serveScale,
		"POST " + topology + "/replace":    o.serveReplace,

		"GET /api/v1/advice":               viewOf(o.describeProposals),
		"POST /api/v1/advice/{id}/approve": about("id", o.approve),
		"POST /api/v1/advice/{id}/dismiss": about("id", o.dismiss),
		"POST /api/v1/drains/{host}":       o.serveDrain,
		"DELETE /api/v1/drains/{host}":     about("host", func(host string) (api.Drain, error) { return o.orders.undrain(host, o.options.Now()) }),
		"POST /api/v1/pause":               o.servePause,
		"DELETE /api/v1/pause":             o.servePause,
		"POST /api/v1/strategy":            o.serveStrategy,
	}
}

func viewOf[Reply api.View](describe func() Reply) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, describe()) }
}

// about serves what takes one value from the path.
func about[Reply api.View](wildcard string, serve func(string) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		view, err := serve(r.PathValue(wildcard))
		replyToChange(w, view, err)
	}
}
