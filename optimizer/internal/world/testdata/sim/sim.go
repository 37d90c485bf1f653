// Package sim is what the optimizer's tests share: the simulated world in a few scenes, and a client of the API.
package sim

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

// Conf holds settings.
type Conf = map[string]string

// Ever outlasts every test.
const Ever = 1000 * 24 * time.Hour

// Sim is a world with one topology, t. Its methods fail the test where the world's return an error.
type Sim struct {
	*world.World
	*world.Job
	Client
	// Steps holds every step of an action that the record has shown, once.
	Steps []string
	// LosePlans is a shim that has given up on each round.
	LosePlans bool
	// Dir is the data folder, in the scenes that have one.
	Dir string

	stopped []string
	decoded string
}

// New has three nodes of four cores and four slots, and an autoscaler that acts.
func New(t *testing.T, topology world.Topology, rate float64, adjust ...func(*world.Config)) *Sim {
	config := world.Config{
		Nodes: world.Nodes(3, 4, 4), Restart: 10 * time.Second, Settings: Conf{"stormvane.autoscale": "act"},
	}
	for _, f := range adjust {
		f(&config)
	}
	s := &Sim{World: world.New(config)}
	s.Client, s.OnReply = Client{T: t, handler: s.Handler}, s.noteStops
	var err error
	s.Job, err = s.Submit(topology)
	require.NoError(t, err)
	s.SetRate(rate)
	return s
}

func (s *Sim) noteStops(reply *exchange.Reply) {
	for _, d := range reply.Plan.Decisions {
		for _, stop := range d.Stop {
			if stop.ActionID != "" && d.Outcome != scheduler.Repacked {
				require.Contains(s.T, s.Record(), `"`+stop.ActionID+`"`, "an action starts once the record holds it")
			}
			s.stopped = append(s.stopped, stop.ActionID)
		}
	}
	if s.LosePlans {
		*reply = exchange.Reply{Plan: &scheduler.Plan{}}
	}
}

// Step returns an action id for each worker that the plan stops. So do Rounds, Run and Until.
func (s *Sim) Step() (stopped []string) {
	s.stopped = nil
	require.NoError(s.T, s.World.Step(s.T.Context()))
	if s.Record() != s.decoded {
		s.decoded = s.Record()
		s.noteSteps()
	}
	return s.stopped
}

func (s *Sim) noteSteps() {
	rec, err := state.Decode(s.Record())
	require.NoError(s.T, err)
	for _, a := range rec.Actions {
		for _, step := range a.Steps {
			text := fmt.Sprintf("%s %s: %s", a.ActionID, step.Stage, strings.Join(step.Reasons, " "))
			if !slices.Contains(s.Steps, text) {
				s.Steps = append(s.Steps, text)
			}
		}
	}
}

// Rounds takes so many steps.
func (s *Sim) Rounds(count int) (stopped []string) {
	for range count {
		stopped = append(stopped, s.Step()...)
	}
	return stopped
}

// Run steps for that long.
func (s *Sim) Run(d time.Duration) (stopped []string) {
	for end := s.Elapsed() + d; s.Elapsed() < end; {
		stopped = append(stopped, s.Step()...)
	}
	return stopped
}

// Until runs up to the round that puts the stage into the record.
func (s *Sim) Until(stage string) (stopped []string) {
	s.T.Helper()
	known, end := len(s.Steps), s.Elapsed()+2*time.Hour
	for !strings.Contains(strings.Join(s.Steps[known:], "\n"), " "+stage+": ") {
		if s.Elapsed() >= end {
			require.FailNow(s.T, "no action reached the stage "+stage,
				"%s\n%s\n%+v", s.Trail(), s.Advice(), s.Explain().Advice)
		}
		stopped = append(stopped, s.Step()...)
	}
	return stopped
}

// Trail is the Steps, a line each.
func (s *Sim) Trail() string { return strings.Join(s.Steps, "\n") }

// Work counts the executors of a [Pipeline]'s bolt.
func (s *Sim) Work() int { return s.Current().Executors["work"] }

// WorkersOn counts those of t by supervisor.
func (s *Sim) WorkersOn() map[string]int { return ct.WorkersOn(s.Current().Workers) }

// Runs says whether t has all these workers.
func (s *Sim) Runs(workers []scheduler.Worker) bool {
	return (&scheduler.Topology{Workers: s.Current().Workers}).Runs(workers)
}

// Calls lists the kinds of the optimizer's writes to Nimbus.
func (s *Sim) Calls() (calls []world.Call) {
	for _, w := range s.Writes() {
		calls = append(calls, w.Call)
	}
	return calls
}

// RequireOnly fails unless one topology is left of t and its copies.
func (s *Sim) RequireOnly(name, status string) {
	s.T.Helper()
	left := s.Topologies()
	require.Len(s.T, left, 1, s.Trail())
	require.Equal(s.T, []string{name, status}, []string{left[0].Name, left[0].Status}, s.Trail())
}

// Speed scales that of all nodes.
func (s *Sim) Speed(factor float64) {
	for _, n := range s.Nodes() {
		s.Slow(n.Name, 1/factor)
	}
}

// CrashLoop has t's first worker crash in each of four steps.
func (s *Sim) CrashLoop() {
	for range 4 {
		s.CrashWorker("t", 0)
		s.Step()
	}
}

// Measure runs for that long, and after each step hands on what a telemetry of its own has made of the reports.
func (s *Sim) Measure(d time.Duration, each func(*scheduler.Snapshot, *telemetry.Measurements, *settings.Control)) {
	var own telemetry.Telemetry
	var snapshot *scheduler.Snapshot
	control := settings.DefaultControl()
	s.OnRequest = func(r *exchange.Request) {
		snapshot = &scheduler.Snapshot{Supervisors: slices.Clone(r.Supervisors), Topologies: slices.Clone(r.Topologies)}
		own.Track(snapshot, control, s.Now())
	}
	s.OnReport = func(r *exchange.Report) { own.Take(r, s.Now()) }
	for end := s.Elapsed() + d; s.Elapsed() < end; {
		s.Step()
		each(snapshot, own.Observe(s.Now()), &control)
	}
	s.OnRequest, s.OnReport = nil, nil
}
