package optimizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
)

func (o *Optimizer) serveScale(w http.ResponseWriter, r *http.Request) {
	if request := (api.ScaleRequest{}); readRequest(w, r, &request, bodyWithComponents) {
		scale, err := o.setGoal(r.Context(), r.PathValue("topology"), request)
		replyToChange(w, scale, err)
	}
}

func (o *Optimizer) serveReplace(w http.ResponseWriter, r *http.Request) {
	if request := (api.ReplaceRequest{}); readRequest(w, r, &request, bodyWithComponents) {
		replacement, err := o.replace(r.Context(), r.PathValue("topology"), request)
		replyToChange(w, replacement, err)
	}
}

func (o *Optimizer) serveStrategy(w http.ResponseWriter, r *http.Request) {
	choice, err := o.useStrategy(r.URL.Query().Get("name"), r.URL.Query().Get("apply") == "true")
	replyToChange(w, choice, err)
}

func (o *Optimizer) servePause(w http.ResponseWriter, r *http.Request) {
	pause, err := o.orders.pause(r.URL.Query().Get("topology"), r.Method == http.MethodPost, o.options.Now())
	replyToChange(w, pause, err)
}

func (o *Optimizer) serveHistory(w http.ResponseWriter, r *http.Request) {
	query, err := api.ParseHistoryQuery(r.URL.Query())
	if err != nil {
		reply(w, http.StatusBadRequest, api.Failure{Error: err.Error()})
		return
	}
	history, err := api.History{}, errors.New("this optimizer has no data folder, and so no history")
	if o.store != nil {
		history, err = o.store.History(r.Context(), query)
	}
	if err != nil {
		reply(w, http.StatusServiceUnavailable, api.Failure{Error: err.Error()})
		return
	}
	reply(w, http.StatusOK, history)
}

func (o *Optimizer) serveExplanation(w http.ResponseWriter, r *http.Request) {
	explanation, err := o.explain(r.PathValue("topology"))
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
	request := api.DrainRequest{Batch: api.DefaultDrainBatch, PauseSecs: api.DefaultDrainPauseSecs}
	if readRequest(w, r, &request, smallBody) {
		drain, err := o.orders.drain(r.PathValue("host"), request, o.options.Now())
		replyToChange(w, drain, err)
	}
}

// The most bytes in a request. Only a size names components, of which there can be hundreds.
const smallBody, bodyWithComponents = 4 << 10, 64 << 10

// readRequest replies by itself if the body is not a valid request.
func readRequest(w http.ResponseWriter, r *http.Request, into interface{ Validate() error }, mostBytes int64) bool {
	body := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostBytes))
	body.DisallowUnknownFields()
	err := body.Decode(into)
	if err = cmp.Or(err, into.Validate()); err != nil {
		reply(w, http.StatusBadRequest, api.Failure{Error: "the body is not a valid request: " + err.Error()})
	}
	return err == nil
}

func replyToChange[Reply api.View](w http.ResponseWriter, view Reply, err error) {
	switch {
	case err == nil:
		reply(w, http.StatusOK, view)
	case errors.As(err, new(notFoundError)):
		reply(w, http.StatusNotFound, api.Failure{Error: err.Error()})
	default:
		reply(w, http.StatusConflict, api.Failure{Error: err.Error()})
	}
}

func reply[Reply api.View](w http.ResponseWriter, code int, view Reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(view)
}
