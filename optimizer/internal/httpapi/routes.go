package httpapi

import (
	"cmp"
	"crypto/subtle"
	"encoding/json"
	"net/http"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/httpapi/dashboard"
	"github.com/stormvane/stormvane/optimizer/internal/httpapi/metrics"
)

// Handler serves the dashboard and the HTTP API. The routes under /api need the token, as a bearer token.
func (s *Server) Handler(token string) http.Handler {
	guarded := http.NewServeMux()
	for pattern, handler := range s.routes() {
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
	routes.Handle("GET /metrics", metrics.Handler(s.rounds, s.exposed))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	routes.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(api.OpenAPI)
	})
	routes.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		sent := r.Header.Get("Authorization")
		if token == "" || subtle.ConstantTimeCompare([]byte(sent), []byte("Bearer "+token)) != 1 {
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
func (s *Server) routes() map[string]http.HandlerFunc {
	const topology = "/api/v1/topologies/{topology}"
	usualDrain := api.DrainRequest{Batch: api.DefaultDrainBatch, PauseSecs: api.DefaultDrainPauseSecs}
	return map[string]http.HandlerFunc{
		"GET /api/v1/status":   show(s.status),
		"GET /api/v1/cluster":  show(s.cluster),
		"GET /api/v1/nodes":    show(s.consolidation),
		"GET /api/v1/energy":   show(s.energy),
		"GET /api/v1/shadow":   show(s.shadow),
		"GET /api/v1/plugins":  show(func() api.Plugins { return s.plugins(true) }),
		"GET /api/v1/history":  s.serveHistory,
		"GET /api/v1/snapshot": s.serveSnapshot,

		"GET " + topology:                  about("topology", s.explain),
		"GET " + topology + "/graph":       about("topology", s.graph),
		"GET " + topology + "/front":       about("topology", s.front),
		"GET " + topology + "/keys":        about("topology", s.keyedInputs),
		"GET " + topology + "/measurement": about("topology", s.measurement),
		"POST " + topology + "/scale":      withBody(api.ScaleRequest{}, s.scale),
		"GET " + topology + "/tuning":      about("topology", s.tuning),
		"POST " + topology + "/tune":       withBody(api.TuneRequest{}, s.tune),
		"POST " + topology + "/replace":    withBody(api.ReplaceRequest{}, s.replace),

		"GET /api/v1/advice":               show(s.advice),
		"POST /api/v1/advice/{id}/approve": about("id", s.approve),
		"POST /api/v1/advice/{id}/dismiss": about("id", s.dismiss),
		"POST /api/v1/drains/{host}":       withBody(usualDrain, s.drain),
		"DELETE /api/v1/drains/{host}":     about("host", s.undrain),
		"POST /api/v1/pause":               serve(s.pause),
		"DELETE /api/v1/pause":             serve(s.pause),
		"POST /api/v1/strategy":            serve(s.useStrategy),
	}
}

func serve[Reply api.View](answer func(*http.Request) (Reply, *action.Refusal)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		view, refusal := answer(r)
		switch {
		case refusal == nil:
			reply(w, http.StatusOK, view)
		case refusal.Code == action.NotFound:
			reply(w, http.StatusNotFound, api.Failure{Error: refusal.Text, Code: string(refusal.Code)})
		default:
			reply(w, http.StatusConflict, api.Failure{Error: refusal.Text, Code: string(refusal.Code)})
		}
	}
}

func show[Reply api.View](describe func() Reply) http.HandlerFunc {
	return serve(func(*http.Request) (Reply, *action.Refusal) { return describe(), nil })
}

// about serves what takes one value from the path.
func about[Reply api.View](wildcard string, answer func(string) (Reply, *action.Refusal)) http.HandlerFunc {
	return serve(func(r *http.Request) (Reply, *action.Refusal) { return answer(r.PathValue(wildcard)) })
}

// withBody reads that over the defaults.
func withBody[Body interface{ Validate() error }, Reply api.View](
	defaults Body, answer func(*http.Request, Body) (Reply, *action.Refusal),
) http.HandlerFunc {
	// A size names components, of which there can be hundreds.
	const mostBytes = 64 << 10
	return func(w http.ResponseWriter, r *http.Request) {
		body, decoder := defaults, json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBytes))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&body)
		err = cmp.Or(err, body.Validate())
		if err != nil {
			reply(w, http.StatusBadRequest, api.Failure{Error: "the body is not a valid request: " + err.Error()})
			return
		}
		serve(func(r *http.Request) (Reply, *action.Refusal) { return answer(r, body) })(w, r)
	}
}

func reply[Reply api.View](w http.ResponseWriter, code int, view Reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(view)
}
