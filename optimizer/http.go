package optimizer

import (
	"cmp"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/snapshotfile"
)

// Handler serves the HTTP API. Every route but /healthz needs the token, as a bearer token.
func (o *Optimizer) Handler(token string) http.Handler {
	guarded := http.NewServeMux()
	guarded.HandleFunc("GET /api/v1/status", o.serveStatus)
	guarded.HandleFunc("GET /api/v1/topologies/{topology}", o.serveExplanation)
	guarded.HandleFunc("GET /api/v1/snapshot", o.serveSnapshot)
	guarded.HandleFunc("POST /api/v1/drains/{host}", o.serveDrain)
	guarded.HandleFunc("DELETE /api/v1/drains/{host}", func(w http.ResponseWriter, r *http.Request) {
		drain, err := o.orders.undrain(r.PathValue("host"), o.options.Now())
		replyToChange(w, drain, err)
	})

	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	routes.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		if token == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			reply(w, http.StatusUnauthorized, api.Failure{Error: "send the content of api.token as a bearer token"})
			return
		}
		guarded.ServeHTTP(w, r)
	})
	return routes
}

func (o *Optimizer) serveStatus(w http.ResponseWriter, _ *http.Request) {
	status := o.journal.Status()
	status.Warnings = o.withOwnWarnings(status.Warnings)
	status.Drains = o.orders.drains(o.options.Now())
	reply(w, http.StatusOK, status)
}

func (o *Optimizer) serveExplanation(w http.ResponseWriter, r *http.Request) {
	explanation, err := o.journal.Explain(r.PathValue("topology"))
	if err != nil {
		reply(w, http.StatusNotFound, api.Failure{Error: err.Error()})
		return
	}
	reply(w, http.StatusOK, explanation)
}

func (o *Optimizer) serveSnapshot(w http.ResponseWriter, r *http.Request) {
	number, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("round"), "0"))
	if err != nil {
		reply(w, http.StatusBadRequest, api.Failure{Error: "round is not a number"})
		return
	}
	snapshot, err := o.journal.Snapshot(number)
	if err != nil {
		reply(w, http.StatusNotFound, api.Failure{Error: err.Error()})
		return
	}
	content, err := snapshotfile.Encode(snapshot)
	if err != nil {
		reply(w, http.StatusInternalServerError, api.Failure{Error: err.Error()})
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(content)
}

func (o *Optimizer) serveDrain(w http.ResponseWriter, r *http.Request) {
	const mostBytes = 4 << 10
	request := api.DrainRequest{Batch: api.DefaultDrainBatch, PauseSecs: api.DefaultDrainPauseSecs}
	body := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBytes))
	body.DisallowUnknownFields()
	err := body.Decode(&request)
	if err = cmp.Or(err, request.Validate()); err != nil {
		reply(w, http.StatusBadRequest, api.Failure{Error: "the body is not a drain request: " + err.Error()})
		return
	}
	drain, err := o.orders.drain(r.PathValue("host"), request, o.options.Now())
	replyToChange(w, drain, err)
}

func replyToChange(w http.ResponseWriter, drain api.Drain, err error) {
	switch {
	case err == nil:
		reply(w, http.StatusOK, drain)
	case errors.As(err, new(unknownHostError)):
		reply(w, http.StatusNotFound, api.Failure{Error: err.Error()})
	default:
		reply(w, http.StatusConflict, api.Failure{Error: err.Error()})
	}
}

func reply[View api.Status | api.Drain | api.Explanation | api.Failure](w http.ResponseWriter, code int, view View) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(view)
}
