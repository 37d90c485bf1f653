package optimizer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

const ms = time.Millisecond

type conf = map[string]string

// sim is one topology, t, on a simulated 3×4 cluster whose autoscaler acts.
type sim struct {
	*world.World
	*world.Job
	t *testing.T
	// steps holds every step of an action that the record has shown, once.
	steps []string
}

// pipeline has a spout, and a bolt named work that blocks for 10 ms: 100 tuples a second for each executor.
func pipeline(executors, tasks int) world.Topology {
	return world.Topology{
		Name: "t", Workers: 1, Pending: 500, Delay: 5 * ms, Source: world.Source{Partitions: 6},
		Conf: conf{maxWorkers: "64"},
		Components: world.Chain(
			world.Component{ID: "read", CPU: 20 * time.Microsecond},
			world.Component{ID: "work", Executors: executors, Tasks: tasks, CPU: ms / 10, Blocked: 10*ms - ms/10},
		),
	}
}

func newSim(t *testing.T, topology world.Topology, rate float64, adjust ...func(*world.Config)) *sim {
	config := world.Config{Nodes: world.Nodes(3, 4, 4), Restart: 10 * time.Second, Settings: conf{"stormvane.autoscale": "act"}}
	for _, f := range adjust {
		f(&config)
	}
	s := &sim{World: world.New(config), t: t}
	var err error
	s.Job, err = s.Submit(topology)
	require.NoError(t, err)
	s.SetRate(rate)
	return s
}

func (s *sim) step() {
	require.NoError(s.t, s.Step(s.t.Context()))
	rec, err := state.Decode(s.Record())
	require.NoError(s.t, err)
	for _, a := range rec.Actions {
		for _, step := range a.Steps {
			if text := fmt.Sprintf("%s %s: %s", a.ActionID, step.Stage, strings.Join(step.Reasons, " ")); !slices.Contains(s.steps, text) {
				s.steps = append(s.steps, text)
			}
		}
	}
}

func (s *sim) run(d time.Duration) {
	for end := s.Elapsed() + d; s.Elapsed() < end; {
		s.step()
	}
}

// until runs up to the round that puts the stage into the record.
func (s *sim) until(stage string) {
	s.t.Helper()
	for known, end := len(s.steps), s.Elapsed()+2*time.Hour; !strings.Contains(strings.Join(s.steps[known:], "\n"), " "+stage+": "); s.step() {
		require.Less(s.t, s.Elapsed(), end, "no action reached the stage %s\n%s\n%s", stage, s.trail(), s.advice())
	}
}

func (s *sim) trail() string { return strings.Join(s.steps, "\n") }

func (s *sim) work() int { return s.Current().Executors["work"] }

func (s *sim) calls() (calls []world.Call) {
	for _, w := range s.Writes() {
		calls = append(calls, w.Call)
	}
	return calls
}

func (s *sim) call(method, path string, body any) (int, string) {
	content, _ := json.Marshal(body)
	request := httptest.NewRequestWithContext(s.t.Context(), method, "/api/v1/"+path, bytes.NewReader(content))
	request.Header.Set("Authorization", "Bearer "+world.Token)
	response := httptest.NewRecorder()
	s.Handler().ServeHTTP(response, request)
	return response.Code, response.Body.String()
}

func (s *sim) post(path string, body any) string {
	s.t.Helper()
	code, text := s.call(http.MethodPost, path, body)
	require.Equal(s.t, http.StatusOK, code, text)
	return text
}

func (s *sim) scaling() api.Scaling {
	var e api.Explanation
	_, text := s.call(http.MethodGet, "topologies/t", nil)
	if require.NoError(s.t, json.Unmarshal([]byte(text), &e)); e.Scaling == nil {
		return api.Scaling{}
	}
	return *e.Scaling
}

// advice is the findings and the reasons, a line each.
func (s *sim) advice() string {
	var lines []string
	for _, f := range s.scaling().Findings {
		lines = append(lines, string(f.Cause)+": "+f.Text)
	}
	return strings.Join(append(lines, s.scaling().Reasons...), "\n")
}
