package httpapi

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/scheduler"
)

func (s *Server) serveHistory(w http.ResponseWriter, r *http.Request) {
	query, err := api.ParseHistoryQuery(r.URL.Query())
	if err != nil {
		reply(w, http.StatusBadRequest, api.Failure{Error: err.Error()})
		return
	}
	page, err := history.Page{}, errors.New("this optimizer has no data folder, and so no history")
	if s.History.Store != nil {
		page, err = s.History.Store.Entries(r.Context(), history.Query(query))
	}
	if err != nil {
		reply(w, http.StatusServiceUnavailable, api.Failure{Error: err.Error()})
		return
	}
	view := api.History{Entries: []api.Entry{}, More: page.More, Warning: strings.Join(s.History.Store.Problems(), " ")}
	for _, e := range page.Entries {
		view.Entries = append(view.Entries, api.Entry{
			Key: e.Key, Time: e.Time, Topology: e.Topology, TopologyID: e.TopologyID, CopyOf: e.CopyOf, Event: e.Event,
			State: api.State(e.State), ActionID: e.ActionID, From: e.From, To: e.To, Reasons: e.Reasons,
		})
	}
	reply(w, http.StatusOK, view)
}

func (s *Server) serveSnapshot(w http.ResponseWriter, r *http.Request) {
	number, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("round"), "0"))
	if err != nil {
		reply(w, http.StatusBadRequest, api.Failure{Error: "round is not a number"})
		return
	}
	round, refusal := s.keptRound(number)
	if refusal != nil {
		reply(w, http.StatusNotFound, api.Failure{Error: refusal.Text})
		return
	}
	content, err := snapshotfile.Encode(round.Snapshot)
	if err != nil {
		reply(w, http.StatusInternalServerError, api.Failure{Error: err.Error()})
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(content)
}

// keptRound is the last for number 0, and else a recent one that changed something.
func (s *Server) keptRound(number int) (*history.Round, *action.Refusal) {
	last := s.History.Journal.Last()
	if last == nil {
		return nil, noRound
	}
	var kept []int
	for _, r := range append(s.History.Journal.Changing(), last) {
		if r.Number == cmp.Or(number, last.Number) {
			return r, nil
		}
		kept = append(kept, r.Number)
	}
	return nil, action.Refuse(action.NotFound,
		"The round %d is not kept: only the latest and recent ones with a change are, %v.",
		number, slices.Compact(kept))
}

// shadow compares the plans of each topology's last change.
func (s *Server) shadow() (view api.Shadow) {
	r := s.History.Journal.Last()
	if r == nil || r.Request.Shadow == nil {
		return view
	}
	view.Of = r.Request.Shadow.Class
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		for _, e := range slices.Backward(s.History.Journal.Events(t.ID)) {
			if e.Shadow != nil {
				view.Comparisons = append(view.Comparisons, api.Comparison{
					Topology: t.Name, Time: e.Time, Crowded: e.Shadow.Crowded,
					Ours: layout(r.Snapshot, t, slices.Concat(e.Shadow.Staying, e.Decision.Start),
						e.Decision.Prediction),
					Theirs: layout(r.Snapshot, t, e.Shadow.Theirs, e.Shadow.TheirPrediction),
				})
				break
			}
		}
	}
	slices.SortFunc(view.Comparisons, func(a, b api.Comparison) int { return strings.Compare(a.Topology, b.Topology) })
	return view
}

func layout(
	s *scheduler.Snapshot, t *scheduler.Topology, workers []scheduler.Worker, p *scheduler.Prediction,
) api.Layout {
	const mostShown = 100
	l := api.Layout{WorkerCount: len(workers), HostCount: len(s.Hosts(workers)), Prediction: p}
	for _, w := range api.DescribeWorkers(s, t, workers[:min(mostShown, len(workers))]) {
		counted := api.CountedWorker{Address: w.Address(), Executors: map[string]int{}}
		for id, executors := range w.Executors {
			counted.Executors[id] = len(executors)
		}
		l.Workers = append(l.Workers, counted)
	}
	return l
}
