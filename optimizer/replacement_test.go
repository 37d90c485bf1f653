package optimizer_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

// atItsCeiling needs more executors than it has tasks, and has its owner's word.
func atItsCeiling(t *testing.T, mode string, adjust ...func(*world.Config)) *sim {
	topology := pipeline(2, 2)
	topology.Conf = conf{"topology.stormvane.replace.consent": "true", "topology.stormvane.replace.mode": mode}
	return newSim(t, topology, 260, adjust...)
}

func (s *sim) requireOnly(name, status string) {
	s.t.Helper()
	require.Len(s.t, s.Topologies(), 1, s.trail())
	require.Equal(s.t, []string{name, status}, []string{s.Topologies()[0].Name, s.Topologies()[0].Status}, s.trail())
}

func TestCopyTakesOverBeyondTheTaskCeiling(t *testing.T) {
	for mode, calls := range map[string][]world.Call{
		"handover": {world.Copy, world.Deactivate, world.Activate, world.Kill}, "overlap": {world.Copy, world.Activate, world.Kill},
	} {
		s := atItsCeiling(t, mode)
		s.until("kept")
		assert.Equal(t, calls, s.calls(), s.trail())
		assert.True(t, s.Writes()[len(calls)-1].Drain)
		s.requireOnly("t-sv1", nimbusclient.Active)
		assert.Zero(t, s.Last().Restarts)

		s.SetRate(900)
		s.run(time.Hour)
		s.requireOnly("t-sv2", nimbusclient.Active)
		assert.Contains(t, s.advice(), "It keeps up", "under its first name")
	}
}

func TestCrashAfterAnyRoundOfAReplacementEndsWithOneCopy(t *testing.T) {
	for crashAfter := range 20 {
		s := atItsCeiling(t, "handover")
		s.until("ordered")
		for range crashAfter {
			s.step()
		}
		s.Crash()
		s.run(10 * time.Minute)
		s.requireOnly("t-sv1", nimbusclient.Active)
	}
}

func TestOriginalGoesOnIfTheCopyFails(t *testing.T) {
	for _, mode := range []string{"handover", "overlap"} {
		s := atItsCeiling(t, mode)
		s.Faults.BrokenCopies = true
		s.until("abandoned")
		s.requireOnly("t", nimbusclient.Active)
		assert.Regexp(t, "crashed|processed no tuple", s.trail())
		s.run(15 * time.Minute)
		assert.NotContains(t, s.trail(), "replace-2", "it waits longer after a failure")
	}
}

func TestCopyThatLosesItsRoomIsWithdrawn(t *testing.T) {
	s := atItsCeiling(t, "handover", func(c *world.Config) { c.Nodes = world.Nodes(1, 4, 2) })
	s.until("ordered")
	other := pipeline(1, 1)
	other.Name = "other"
	_, err := s.Submit(other)
	require.NoError(t, err)
	s.until("abandoned")
	assert.Equal(t, []world.Call{world.Copy, world.Kill}, s.calls())
	assert.Contains(t, s.trail(), "no room beside the original")
	s.run(30 * time.Minute)
	assert.Contains(t, s.advice(), "full cluster: The cluster has no room for a copy")
	s.requireOnly("t", nimbusclient.Active)
}

func TestAdminsWordHoldsInTheMiddleOfAReplacement(t *testing.T) {
	for _, stage := range []string{"ordered", "starting", "switching"} {
		s := atItsCeiling(t, "handover")
		s.until(stage)
		require.NoError(t, s.Admin().Deactivate(t.Context(), "t"))
		s.run(10 * time.Minute)
		s.requireOnly("t", nimbusclient.Inactive)
	}
	for _, stage := range []string{"starting", "switching", "proving"} {
		s := atItsCeiling(t, "handover")
		s.until(stage)
		require.NoError(t, s.Admin().Kill(t.Context(), "t-sv1", false))
		s.run(5 * time.Minute)
		s.requireOnly("t", nimbusclient.Active)

		s = atItsCeiling(t, "handover")
		s.until(stage)
		require.NoError(t, s.Admin().Kill(t.Context(), "t", false))
		s.run(5 * time.Minute)
		assert.Empty(t, s.Topologies(), s.trail())
	}
}

func TestCopyNeverTakesTheNameOfATopologyThatRuns(t *testing.T) {
	topology := pipeline(2, 2)
	topology.Conf["topology.stormvane.replace.consent"] = "true"
	s := newSim(t, topology, 260)
	s.submit("t-sv1", conf{})
	s.until("kept")
	s.requireOnly("t-sv2", nimbusclient.Active)
}

func TestOriginalComesBackIfTheCopyCannotBeActivated(t *testing.T) {
	s := atItsCeiling(t, "handover")
	s.Faults.Refuse = func(w world.Write) error {
		if w.Call == world.Activate && w.Topology != "t" {
			return errors.New("no")
		}
		return nil
	}
	s.until("abandoned")
	s.requireOnly("t", nimbusclient.Active)
}

func TestStatefulTopologyIsNeverCopied(t *testing.T) {
	s := atItsCeiling(t, "handover")
	s.Faults.Obstacles = []string{"the bolt work keeps state"}
	s.run(3 * time.Hour)
	assert.Empty(t, s.Writes())
	assert.NotContains(t, s.trail(), "replace-2")
	assert.Contains(t, s.advice(), "It cannot be copied, because the bolt work keeps state.")
	code, text := s.call(http.MethodPost, "topologies/t/replace", api.ReplaceRequest{Apply: true})
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, text, "keeps state")
}

func TestAdminsReplacementNeedsTheOwnersWord(t *testing.T) {
	s := newSim(t, pipeline(2, 2), 100, func(c *world.Config) { c.Settings = nil })
	s.run(time.Minute)
	request := api.ReplaceRequest{Apply: true, Workers: 2, Executors: map[string]int{"work": 5}}
	for reason, bad := range map[string]api.ReplaceRequest{
		"--owner-agrees": request, "but read, work": {Executors: map[string]int{"absent": 1}},
		"room for only": {Consent: true, Workers: 12, Executors: map[string]int{"work": 20}},
	} {
		code, text := s.call(http.MethodPost, "topologies/t/replace", bad)
		assert.NotEqual(t, http.StatusOK, code)
		assert.Contains(t, text, reason)
	}
	request.Consent = true
	s.post("topologies/t/replace", request)
	s.run(30 * time.Minute)
	s.requireOnly("t-sv1", nimbusclient.Active)
	assert.Equal(t, []int{5, 2}, []int{s.work(), len(s.Current().Workers)})
}

func TestDoublingGoesByFailures(t *testing.T) {
	topology := pipeline(2, 2)
	topology.Pending, topology.Conf = 7000, conf{"topology.stormvane.replace.consent": "true", "topology.stormvane.scale.policy": "doubling"}
	topology.Conf[maxWorkers] = "64"
	s := newSim(t, topology, 300)
	s.until("kept")
	assert.Equal(t, []int{4, 2}, []int{s.work(), len(s.Current().Workers)})
	s.run(3 * time.Hour)
	size := s.work()
	s.SetRate(50)
	s.until("kept")
	assert.Equal(t, size/2, s.work(), s.trail())
}
