package optimizer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

func withoutAckers(executors, tasks int) world.Topology {
	topology := pipeline(executors, tasks)
	topology.NoAckers, topology.Workers = true, 2
	return topology
}

func (s *sim) drainFirstWorker() {
	s.run(time.Minute)
	s.post("drains/"+s.Current().Workers[0].Supervisor, api.DrainRequest{Apply: true, Batch: 1})
}

// runStoppingWorkersOnlyAtRest fails if one stops before the topology has been inactive for its message timeout.
func (s *sim) runStoppingWorkersOnlyAtRest(d time.Duration) {
	s.t.Helper()
	for end := s.Elapsed() + d; s.Elapsed() < end; {
		restarts := s.Last().Restarts
		s.step()
		if s.Last().Restarts == restarts {
			continue
		}
		var stopped *world.Write
		for _, w := range s.Writes() {
			if w.Call == world.Deactivate {
				stopped = &w
			} else if w.Call == world.Activate {
				stopped = nil
			}
		}
		require.NotNil(s.t, stopped, "a worker stopped while the spouts ran")
		require.Greater(s.t, s.Elapsed()-stopped.At, 30*time.Second)
	}
}

func TestDrainStopsTheSpoutsWhereNothingReplaysTuples(t *testing.T) {
	noIDs := withoutAckers(2, 2)
	noIDs.NoAckers, noIDs.NoMessageIDs = false, true
	for _, topology := range []world.Topology{withoutAckers(2, 2), noIDs} {
		s := newSim(t, topology, 100, advising)
		s.drainFirstWorker()
		s.runStoppingWorkersOnlyAtRest(10 * time.Minute)
		assert.Equal(t, 1, s.Last().Restarts)
		assert.Equal(t, []world.Call{world.Deactivate, world.Activate}, s.calls())
		assert.NotContains(t, s.Record(), "spout_stops")
	}
}

func TestSpoutsGoOnAfterACrashAtAnyRound(t *testing.T) {
	for crashAfter := range 16 {
		s := newSim(t, withoutAckers(2, 2), 100, advising)
		s.drainFirstWorker()
		s.runStoppingWorkersOnlyAtRest(time.Duration(1+crashAfter) * 10 * time.Second)
		s.Crash()
		s.runStoppingWorkersOnlyAtRest(10 * time.Minute)
		assert.Equal(t, 1, s.Last().Restarts)
		s.requireOnly("t", nimbusclient.Active)
	}
}

func TestTopologyThatItsOwnerDeactivatedStaysSoAfterADrain(t *testing.T) {
	s := newSim(t, withoutAckers(2, 2), 100, advising)
	require.NoError(t, s.Admin().Deactivate(t.Context(), "t"))
	s.drainFirstWorker()
	s.run(10 * time.Minute)
	assert.Equal(t, 1, s.Last().Restarts)
	assert.Empty(t, s.Writes())
}

func TestResizeWithoutAckersWaitsForEmptyQueues(t *testing.T) {
	s := newSim(t, withoutAckers(2, 8), 260)
	s.runStoppingWorkersOnlyAtRest(20 * time.Minute)
	assert.Equal(t, []world.Call{world.Deactivate, world.Rebalance, world.Activate}, s.calls()[:3], s.trail())
	assert.Contains(t, s.trail(), "kept")
}

func TestPolicyGivesUpIfTheQueuesDoNotEmpty(t *testing.T) {
	s := newSim(t, withoutAckers(2, 8), 260)
	s.Faults.StuckQueues = true
	s.until("abandoned")
	s.run(2 * time.Minute)
	assert.Contains(t, s.trail(), "Its queues were not seen to empty")
	assert.Equal(t, []world.Call{world.Deactivate, world.Activate}, s.calls())
	assert.Zero(t, s.Last().Restarts)
}

func TestOriginalWithoutAckersIsKilledOnlyOnceItsQueuesAreEmpty(t *testing.T) {
	for _, mode := range []string{"handover", "overlap"} {
		topology := withoutAckers(2, 2)
		topology.Conf = conf{"topology.stormvane.replace.consent": "true", "topology.stormvane.replace.mode": mode}
		s := newSim(t, topology, 260)
		s.Faults.StuckQueues = true
		s.until("retiring")
		s.run(10 * time.Minute)
		assert.NotContains(t, s.calls(), world.Kill)
		assert.Equal(t, nimbusclient.Inactive, s.Topologies()[0].Status)
		s.Faults.StuckQueues = false
		s.until("kept")
		s.requireOnly("t-sv1", nimbusclient.Active)
	}
}
