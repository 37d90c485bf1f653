package action_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestDrainMovesOnlyTheHostsWorkersABatchAtATime(t *testing.T) {
	s := sim.Dealt(t, 6)
	others := slices.DeleteFunc(s.Current().Workers, func(w scheduler.Worker) bool { return w.Supervisor == "n0" })
	assert.Len(t, s.Drain("n0", `{}`).Moves, 2)
	assert.Empty(t, s.Rounds(3), "without apply, nothing happens")

	s.Drain("n0", `{"apply": true, "batch": 1, "pause_secs": 25}`)
	assert.Equal(t, []string{"drain-1.1"}, s.Rounds(6))
	assert.Equal(t, []string{"drain-1.2"}, s.Step())
	assert.Empty(t, s.Rounds(9))
	assert.Equal(t, map[string]int{"n1": 3, "n2": 3}, s.WorkersOn())
	assert.Subset(t, s.Current().Workers, others)
	assert.Equal(t, api.DrainEmpty, s.Status().Drains[0].State)
	assert.Contains(t, s.Explain().History[0].Reasons[0], "Action drain-1.1 moves the worker in n0:6700")
}

func TestDrainOfAFullClusterIsRefusedUnlessForced(t *testing.T) {
	s := sim.Dealt(t, 12)
	assert.Equal(t, "The other hosts are 4 slots short.", s.Drain("n0", `{"apply": true}`).Refusal)
	s.Step()
	assert.Empty(t, s.Record())

	s.Drain("n0", `{"apply": true, "force": true}`)
	assert.Empty(t, s.Rounds(4))
	assert.Equal(t, api.DrainBlocked, s.Status().Drains[0].State)
}

func TestOnlyAForcedDrainMovesAPinnedTopology(t *testing.T) {
	s := sim.Dealt(t, 3)
	s.OnRequest = sim.Pin
	s.Step()
	assert.Contains(t, s.Drain("n0", `{"apply": true}`).Refusal, "pinned")
	assert.Empty(t, s.Rounds(4))
	s.Drain("n0", `{"apply": true, "force": true}`)
	assert.Equal(t, []string{"drain-1.1"}, s.Rounds(4))
}

func TestCrashAtAnyRoundNeitherRepeatsNorLosesAMove(t *testing.T) {
	s := sim.Dealt(t, 6)
	s.Drain("n0", `{"apply": true, "batch": 1, "pause_secs": 0}`)
	var actions []string
	for range 8 {
		actions = append(actions, s.Step()...)
		s.Crash()
	}
	assert.Equal(t, []string{"drain-1.1", "drain-1.2"}, actions)
}

func TestUndrainEndsTheMovesAndOpensTheHost(t *testing.T) {
	s := sim.Dealt(t, 6)
	s.Drain("n0", `{"apply": true, "batch": 1}`)
	assert.Len(t, s.Rounds(2), 1)
	code, _ := s.Call(http.MethodDelete, "drains/n0", nil)
	require.Equal(t, http.StatusOK, code)
	assert.Empty(t, s.Rounds(9))
	added := addOneWorker(s)
	s.Step()
	assert.Equal(t, "n0", added.Current().Workers[0].Supervisor)
}

func TestNothingMovesToAFlappingNodeUntilItIsStable(t *testing.T) {
	s := sim.Dealt(t, 2)
	s.Drain("n1", `{"apply": true}`)
	pinned, listed := true, 3
	s.OnRequest = func(r *exchange.Request) {
		own := &r.Topologies[0].Settings
		r.Supervisors, own.Pinned, own.MaxWorkersPerHost = r.Supervisors[:listed], pinned, 1
	}
	for minute := range 10 {
		pinned, listed = minute < 2, 2
		assert.Empty(t, s.Step())
		listed = 3
		assert.Empty(t, s.Rounds(5))
	}
	assert.Empty(t, s.Rounds(20))
	assert.Len(t, s.Rounds(10), 1)
	assert.Equal(t, map[string]int{"n0": 1, "n2": 1}, s.WorkersOn())
}

func TestSecondDrainTakesNoSlotThatTheFirstNeeds(t *testing.T) {
	topology := sim.Pipeline(2, 2)
	topology.Workers = 2
	s := sim.New(t, topology, 10, sim.Advising, func(c *world.Config) { c.Nodes = world.Nodes(3, 4, 1) })
	s.Run(time.Minute)
	used := map[string]bool{}
	for _, w := range s.Current().Workers {
		used[w.Supervisor] = true
	}
	first := s.Current().Workers[1].Supervisor
	s.Post("drains/"+first, api.DrainRequest{Apply: true, Batch: 1})
	for _, second := range []string{"n0", "n1", "n2"} {
		if second != first {
			assert.Contains(t, s.Post("drains/"+second, api.DrainRequest{Batch: 1}), "1 slot short", second)
		}
	}
}

func addOneWorker(s *sim.Sim) *world.Job {
	job, err := s.Submit(world.Topology{Name: "new", NoAckers: true, Components: []world.Component{{ID: "c0"}}})
	require.NoError(s.T, err)
	return job
}
