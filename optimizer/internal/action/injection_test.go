package action_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

// stormy is a cluster on which every policy acts, with all that its record has ever held.
type stormy struct {
	*world.World
	t *rapid.T
	// copied grows by copies, and unacked by rebalances.
	copied, unacked *world.Job
	log             bytes.Buffer
	// actions holds the last sight of each, and moves the ids of the drains'.
	actions map[string]state.Action
	moves   map[string]bool
	// accepted holds when each resize that the admin ordered was, until a crash takes the answer with it.
	accepted   []time.Time
	hasStandby bool
}

func newStormy(t *rapid.T) *stormy {
	s := &stormy{t: t, actions: map[string]state.Action{}, moves: map[string]bool{}}
	s.World = world.New(world.Config{
		Nodes: world.Nodes(4, 4, 3), Restart: 10 * time.Second, Wake: time.Minute,
		Settings: map[string]string{
			"stormvane.autoscale": "act", "stormvane.relocate": "act", "stormvane.consolidate": "act",
			"stormvane.action.settle.secs": "20", "stormvane.action.cooldown.secs": "20", "stormvane.action.max.open": "2",
			"stormvane.scale.quiet.secs": "0", "stormvane.forecast.step.secs": "30",
			"stormvane.node.release.command": world.ReleaseCommand, "stormvane.node.wake.command": world.WakeCommand,
		},
		Options: func(o *optimizer.Options) { o.Log = slog.New(slog.NewTextHandler(&s.log, nil)) },
	})
	submit := func(name string, tasks int) *world.Job {
		mode := rapid.SampledFrom([]string{"handover", "overlap"}).Draw(t, "mode")
		job, err := s.Submit(world.Topology{
			Name: name, Workers: 2, Pending: 500, NoAckers: name == "unacked", Source: world.Source{Partitions: 2},
			Conf: map[string]string{"topology.stormvane.replace.consent": "true", "topology.stormvane.replace.mode": mode},
			Components: world.Chain(
				world.Component{ID: "read"},
				world.Component{ID: "work", Executors: 2, Tasks: tasks, Blocked: 10 * time.Millisecond},
			),
		})
		require.NoError(t, err)
		job.SetRate(260)
		return job
	}
	s.copied, s.unacked = submit("copied", 2), submit("unacked", 12)
	return s
}

func (s *stormy) step() {
	before, restarts := s.unacked.Topologies(), s.unacked.Last().Restarts
	require.NoError(s.t, s.Step(s.t.Context()), "no ex-leader acts, and no host is released with a worker")
	inactive := func(t world.State) bool { return t.Status != nimbusclient.Active }
	if s.unacked.Last().Restarts > restarts {
		require.True(s.t, slices.ContainsFunc(before, inactive), "without ackers, a worker stopped while spouts ran")
	}
	rec := s.record()
	for _, a := range rec.Actions {
		s.actions[a.ActionID] = a
	}
	for _, d := range rec.Drains {
		for _, m := range d.Moves {
			s.moves[m.ActionID] = true
		}
	}
}

func (s *stormy) record() state.Record {
	rec, err := state.Decode(s.Record())
	require.NoError(s.t, err)
	return rec
}

func (s *stormy) send(to http.Handler, method, path string, body any) bool {
	content, _ := json.Marshal(body)
	request := httptest.NewRequestWithContext(s.t.Context(), method, "/api/v1/"+path, bytes.NewReader(content))
	request.Header.Set("Authorization", "Bearer "+world.Token)
	response := httptest.NewRecorder()
	to.ServeHTTP(response, request)
	return response.Code == http.StatusOK
}

func (s *stormy) order() {
	to := s.Handler()
	if s.hasStandby && rapid.IntRange(0, 4).Draw(s.t, "to the standby") == 0 {
		to = s.Standby()
	}
	name := rapid.SampledFrom([]string{"copied", "unacked"}).Draw(s.t, "topology")
	work := map[string]int{"work": rapid.IntRange(1, 8).Draw(s.t, "executors")}
	method := rapid.SampledFrom([]string{http.MethodPost, http.MethodDelete}).Draw(s.t, "method")
	switch rapid.SampledFrom([]string{"pause", "drain", "replace", "jump"}).Draw(s.t, "order") {
	case "pause":
		s.send(to, method, "pause?topology="+name, nil)
	case "drain":
		host := fmt.Sprint("n", rapid.IntRange(0, 1).Draw(s.t, "host"))
		s.send(to, method, "drains/"+host, api.DrainRequest{Apply: true, Batch: 1})
	case "replace":
		if s.send(to, http.MethodPost, "topologies/"+name+"/replace", api.ReplaceRequest{Apply: true, Executors: work}) {
			s.accepted = append(s.accepted, s.Now())
		}
	default:
		request := api.ScaleRequest{Apply: true, Size: &scheduler.Size{Executors: work}}
		s.send(to, http.MethodPost, "topologies/"+name+"/scale", request)
	}
}

func (s *stormy) inject() {
	faults := &s.Faults
	switch event := rapid.IntRange(0, 19).Draw(s.t, "event"); event {
	case 0:
		s.Crash()
		s.accepted = nil
	case 1, 2:
		s.Failover(event == 1)
		s.hasStandby = true
	case 3, 4:
		faults.StaleRecord, faults.EarlierShim = true, event == 3
	case 5:
		faults.LoseWrites = true
	case 6:
		faults.Unanswered = true
	case 7:
		faults.Refuse = func(world.Write) error { return errors.New("refused") }
	case 8, 9, 10:
		s.order()
	default:
		*faults = world.Faults{}
	}
}

// calm ends all faults, and then lets nothing new begin.
func (s *stormy) calm() {
	s.Faults = world.Faults{}
	s.step()
	s.Set("stormvane.freeze", "00:00-24:00")
	for _, path := range []string{"pause?topology=copied", "pause?topology=unacked", "drains/n0", "drains/n1"} {
		s.send(s.Handler(), http.MethodDelete, path, nil)
	}
	isOpen := func(a state.Action) bool { return a.Open() }
	for steps := 0; steps < 10 || slices.ContainsFunc(s.record().Actions, isOpen) || s.record().SpoutStops != nil; steps++ {
		require.Less(s.t, steps, 400, s.Record())
		s.step()
	}
}

func (s *stormy) count(call world.Call) (count int) {
	for _, w := range s.Writes() {
		if w.Call == call {
			count++
		}
	}
	return count
}

func (s *stormy) requireEachActionEndedAndHappenedOnce() {
	var copies, rebalances, restarts int
	var began []time.Time
	for id, a := range s.actions {
		require.False(s.t, a.Open(), "%s left the record unfinished", id)
		began = append(began, a.Steps[0].Time)
		for _, step := range a.Steps {
			switch {
			case step.Stage != state.Ordered && step.Stage != state.Reverting:
			case step.Stage == state.Ordered && strings.HasPrefix(id, "replace"):
				copies++
			case a.Resize != nil:
				rebalances, restarts = rebalances+1, restarts+1
			default:
				restarts++
			}
		}
	}
	require.LessOrEqual(s.t, s.count(world.Copy), copies)
	require.LessOrEqual(s.t, s.count(world.Rebalance), rebalances)
	require.LessOrEqual(s.t, s.copied.Last().Restarts+s.unacked.Last().Restarts, restarts+len(s.moves))
	missing := slices.DeleteFunc(s.accepted, func(at time.Time) bool { return slices.ContainsFunc(began, at.Equal) })
	require.LessOrEqual(s.t, len(missing), strings.Count(s.log.String(), "cause=\"The admin ordered a copy"),
		"an order neither began nor lapsed")
}

func TestNoFaultLosesOrRepeatsAnActionOrLeavesATopologyStopped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStormy(t)
		for range rapid.IntRange(1, 12).Draw(t, "quiet steps") {
			s.step()
		}
		for range 80 {
			s.inject()
			s.step()
		}
		s.calm()
		s.requireEachActionEndedAndHappenedOnce()
		for _, job := range []*world.Job{s.copied, s.unacked} {
			require.Len(t, job.Topologies(), 1, s.Record())
			require.Equal(t, nimbusclient.Active, job.Current().Status, s.Record())
		}
	})
}
