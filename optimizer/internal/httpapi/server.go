// Package httpapi serves the API, the dashboard and /metrics. It alone turns the optimizer's state into API types,
// and the admin's requests into proposals.
package httpapi

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/httpapi/metrics"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/policy/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/policy/tune"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Sources are what a server answers from. Plugins may be nil, and DataDir empty.
type Sources struct {
	Path       *action.Path
	Board      *policy.Board
	Autoscaler *autoscale.Policy
	Tuner      *tune.Policy
	Telemetry  *telemetry.Telemetry
	History    *history.History
	Plugins    PluginHost
	BuiltIn    scheduler.Round
	DataDir    string
	Now        func() time.Time
	// Guarded runs work whose panic must not end the process.
	Guarded func(work func())
}

// Server is safe for use from several goroutines.
type Server struct {
	Sources
	started time.Time
	rounds  prometheus.Histogram
	fronts  fronts

	mutex    sync.Mutex
	warnings []string
}

// NewServer listens nowhere by itself.
func NewServer(sources Sources) *Server {
	s := &Server{Sources: sources, started: sources.Now(), rounds: metrics.NewRounds()}
	s.fronts.known = map[string]api.Front{}
	return s
}

// CountRound notes how long one took.
func (s *Server) CountRound(took time.Duration) { s.rounds.Observe(took.Seconds()) }

// Warn adds a problem of the process itself.
func (s *Server) Warn(warning string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.warnings = append(s.warnings, warning)
}

// Warnings puts those of the process, its plugins and its store before a round's.
func (s *Server) Warnings(ofRound []string) []string {
	others := pluginWarnings(s.plugins(false))
	if s.History.Store != nil {
		others = append(others, s.History.Store.Problems()...)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Concat(s.warnings, others, ofRound)
}

// command proposes what the admin asks for or, without apply, only checks it.
func (s *Server) command(v action.View, apply bool, p action.Proposal, reason string, args ...any) *action.Refusal {
	p.Origin, p.Time, p.Reasons = action.ByCommand, v.Now, []string{fmt.Sprintf(reason, args...)}
	if apply {
		return s.Path.Propose(v, p)
	}
	return s.Path.Check(v, p)
}

// running finds a topology while this Nimbus leads.
func (s *Server) running(nameOrID string) (action.View, *scheduler.Topology, *action.Refusal) {
	v, refusal := s.Path.View()
	if refusal != nil {
		return v, nil, refusal
	}
	t := v.Snapshot.Find(nameOrID)
	if t == nil {
		return v, nil, action.NoTopology(nameOrID)
	}
	return v, t, nil
}

func (s *Server) exposed() metrics.State {
	v, _ := s.Path.View()
	return metrics.State{
		Status: s.status(), Energy: s.energy(), Measurements: v.Measurements, Now: v.Now,
		StoreWorks: s.History.Store != nil && s.History.Store.Working(),
		Events:     s.History.Counts(), Polls: s.Telemetry.Intake().Polls,
	}
}
