package action_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func withoutAckers(tasks int) world.Topology {
	topology := sim.Pipeline(2, tasks)
	topology.NoAckers, topology.Workers = true, 2
	return topology
}

func drainFirstWorker(s *sim.Sim) {
	s.Run(time.Minute)
	s.Post("drains/"+s.Current().Workers[0].Supervisor, api.DrainRequest{Apply: true, Batch: 1})
}

// runStoppingWorkersOnlyAtRest fails if one stops before the topology has been inactive for its message timeout.
func runStoppingWorkersOnlyAtRest(s *sim.Sim, d time.Duration) {
	s.T.Helper()
	for end := s.Elapsed() + d; s.Elapsed() < end; {
		restarts := s.Last().Restarts
		s.Step()
		if s.Last().Restarts == restarts {
			continue
		}
		var stopped *world.Write
		for _, w := range s.Writes() {
			switch w.Call {
			case world.Deactivate:
				stopped = &w
			case world.Activate:
				stopped = nil
			}
		}
		require.NotNil(s.T, stopped, "a worker stopped while the spouts ran")
		require.Greater(s.T, s.Elapsed()-stopped.At, 30*time.Second)
	}
}

func TestDrainStopsTheSpoutsWhereNothingReplaysTuples(t *testing.T) {
	for _, hasAckers := range []bool{false, true} {
		topology := withoutAckers(2)
		topology.NoAckers = !hasAckers
		s := sim.New(t, topology, 100, sim.Advising)
		if hasAckers {
			s.OnReport = noMessageIDs
		}
		drainFirstWorker(s)
		runStoppingWorkersOnlyAtRest(s, 10*time.Minute)
		assert.Equal(t, 1, s.Last().Restarts)
		assert.Equal(t, []world.Call{world.Deactivate, world.Activate}, s.Calls())
		assert.NotContains(t, s.Record(), "spout_stops")
	}
}

func TestSpoutsGoOnAfterACrashAtAnyRound(t *testing.T) {
	for crashAfter := range 16 {
		s := sim.New(t, withoutAckers(2), 100, sim.Advising)
		drainFirstWorker(s)
		runStoppingWorkersOnlyAtRest(s, time.Duration(1+crashAfter)*10*time.Second)
		s.Crash()
		runStoppingWorkersOnlyAtRest(s, 10*time.Minute)
		assert.Equal(t, 1, s.Last().Restarts)
		s.RequireOnly("t", nimbusclient.Active)
	}
}

func TestTopologyThatItsOwnerDeactivatedStaysSoAfterADrain(t *testing.T) {
	s := sim.New(t, withoutAckers(2), 100, sim.Advising)
	require.NoError(t, s.Admin().Deactivate(t.Context(), "t"))
	drainFirstWorker(s)
	s.Run(10 * time.Minute)
	assert.Equal(t, 1, s.Last().Restarts)
	assert.Empty(t, s.Writes())
}

func TestResizeWithoutAckersWaitsForEmptyQueues(t *testing.T) {
	s := sim.New(t, withoutAckers(8), 260)
	runStoppingWorkersOnlyAtRest(s, 20*time.Minute)
	assert.Equal(t, []world.Call{world.Deactivate, world.Rebalance, world.Activate}, s.Calls()[:3], s.Trail())
	assert.Contains(t, s.Trail(), "kept")
}

func TestPolicyGivesUpIfTheQueuesDoNotEmpty(t *testing.T) {
	s := sim.New(t, withoutAckers(8), 260)
	s.OnReport = stuckQueues
	s.Until("abandoned")
	s.Run(2 * time.Minute)
	assert.Contains(t, s.Trail(), "Its queues were not seen to empty")
	assert.Equal(t, []world.Call{world.Deactivate, world.Activate}, s.Calls())
	assert.Zero(t, s.Last().Restarts)
}

func TestOriginalWithoutAckersIsKilledOnlyOnceItsQueuesAreEmpty(t *testing.T) {
	for _, mode := range []string{"handover", "overlap"} {
		topology := withoutAckers(2)
		topology.Conf = sim.Conf{"topology.stormvane.replace.consent": "true", "topology.stormvane.replace.mode": mode}
		s := sim.New(t, topology, 260)
		s.OnReport = stuckQueues
		s.Until("retiring")
		s.Run(10 * time.Minute)
		assert.NotContains(t, s.Calls(), world.Kill)
		assert.Equal(t, nimbusclient.Inactive, s.Topologies()[0].Status)
		s.OnReport = nil
		s.Until("kept")
		s.RequireOnly("t", nimbusclient.Active)
	}
}

func stuckQueues(r *exchange.Report) {
	for i := range r.Executors {
		r.Executors[i].QueueFill = new(0.1)
	}
}

func noMessageIDs(r *exchange.Report) {
	for i := range r.Executors {
		r.Executors[i].Acked, r.Executors[i].Failed = 0, 0
	}
}
