package action_test

import (
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestCopyTakesOverBeyondTheTaskCeiling(t *testing.T) {
	for mode, calls := range map[string][]world.Call{
		"handover": {world.Copy, world.Deactivate, world.Activate, world.Kill},
		"overlap":  {world.Copy, world.Activate, world.Kill},
	} {
		s := sim.AtItsCeiling(t, mode)
		s.Until("kept")
		assert.Equal(t, slices.Repeat(calls, 2), s.Calls(), s.Trail())
		assert.True(t, s.Writes()[len(calls)-1].Drain)
		s.RequireOnly("t", nimbusclient.Active)
		assert.Zero(t, s.Last().Restarts)

		s.SetRate(900)
		s.Run(time.Hour)
		s.RequireOnly("t", nimbusclient.Active)
		assert.Contains(t, s.Advice(), "It keeps up")
	}
}

func TestCrashAfterAnyRoundOfAReplacementEndsWithOneCopy(t *testing.T) {
	for crashAfter := range 30 {
		s := sim.AtItsCeiling(t, "handover")
		s.Until("ordered")
		for range crashAfter {
			s.Step()
		}
		s.Crash()
		s.Run(10 * time.Minute)
		s.RequireOnly("t", nimbusclient.Active)
		require.Greater(t, s.Work(), 2)
	}
}

func TestOriginalGoesOnIfTheCopyFails(t *testing.T) {
	for _, mode := range []string{"handover", "overlap"} {
		s := sim.AtItsCeiling(t, mode)
		s.Faults.BrokenCopies = true
		s.Until("abandoned")
		s.RequireOnly("t", nimbusclient.Active)
		assert.Regexp(t, "crashed|processed no tuple", s.Trail())
		s.Run(15 * time.Minute)
		assert.NotContains(t, s.Trail(), "replace-2", "it waits longer after a failure")
	}
}

func TestCopyThatLosesItsRoomIsWithdrawn(t *testing.T) {
	s := sim.AtItsCeiling(t, "handover", func(c *world.Config) { c.Nodes = world.Nodes(1, 4, 2) })
	s.Faults.Unconfirmed = true
	s.Until("ordered")
	other := sim.Pipeline(1, 1)
	other.Name = "other"
	_, err := s.Submit(other)
	require.NoError(t, err)
	s.Until("abandoned")
	assert.Equal(t, []world.Call{world.Copy, world.Kill}, s.Calls())
	assert.Contains(t, s.Trail(), "no room beside the original")
	s.Run(30 * time.Minute)
	assert.Contains(t, s.Advice(), "full cluster: The cluster has no room for a copy")
	s.RequireOnly("t", nimbusclient.Active)
}

func TestAdminsWordHoldsInTheMiddleOfAReplacement(t *testing.T) {
	for _, stage := range []string{"ordered", "starting", "switching"} {
		s := sim.AtItsCeiling(t, "handover")
		s.Faults.Unconfirmed = true
		s.Until(stage)
		require.NoError(t, s.Admin().Deactivate(t.Context(), "t"))
		s.Run(10 * time.Minute)
		s.RequireOnly("t", nimbusclient.Inactive)
	}
	for _, stage := range []string{"starting", "switching", "proving"} {
		s := sim.AtItsCeiling(t, "handover")
		s.Until(stage)
		require.NoError(t, s.Admin().Kill(t.Context(), "t-sv1", false))
		s.Run(5 * time.Minute)
		s.RequireOnly("t", nimbusclient.Active)

		s = sim.AtItsCeiling(t, "handover")
		s.Until(stage)
		require.NoError(t, s.Admin().Kill(t.Context(), "t", false))
		s.Run(5 * time.Minute)
		assert.Empty(t, s.Topologies(), s.Trail())
	}
}

func TestCopyNeverTakesTheNameOfATopologyThatRuns(t *testing.T) {
	topology := sim.Pipeline(2, 2)
	topology.Conf["topology.stormvane.replace.consent"] = "true"
	s := sim.New(t, topology, 260)
	s.Add("t-sv1", sim.Conf{})
	s.Until("kept")
	assert.Equal(t, "t-sv2", s.Writes()[0].Copy.Name)
	s.RequireOnly("t", nimbusclient.Active)
}

func TestOriginalComesBackIfTheCopyCannotBeActivated(t *testing.T) {
	s := sim.AtItsCeiling(t, "handover")
	s.Faults.Refuse = func(w world.Write) error {
		if w.Call == world.Activate && w.Topology != "t" {
			return errors.New("no")
		}
		return nil
	}
	s.Until("abandoned")
	s.RequireOnly("t", nimbusclient.Active)
}

func TestStatefulTopologyIsNeverCopied(t *testing.T) {
	s := sim.AtItsCeiling(t, "handover")
	s.Faults.Obstacles = []string{"the bolt work keeps state"}
	s.Run(3 * time.Hour)
	assert.Empty(t, s.Writes())
	assert.NotContains(t, s.Trail(), "replace-2")
	assert.Contains(t, s.Advice(), "It cannot be copied, because the bolt work keeps state.")
	code, text := s.Call(http.MethodPost, "topologies/t/replace", api.ReplaceRequest{Apply: true})
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, text, "keeps state")
}

func TestAdminsReplacementNeedsTheOwnersWord(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 2), 100, func(c *world.Config) { c.Settings = nil })
	s.Run(time.Minute)
	request := api.ReplaceRequest{Apply: true, Workers: 2, Executors: map[string]int{"work": 5}}
	for reason, bad := range map[string]api.ReplaceRequest{
		"--owner-agrees": request, "but read, work": {Executors: map[string]int{"absent": 1}},
		"room for only": {Consent: true, Workers: 12, Executors: map[string]int{"work": 20}},
	} {
		code, text := s.Call(http.MethodPost, "topologies/t/replace", bad)
		assert.NotEqual(t, http.StatusOK, code)
		assert.Contains(t, text, reason)
	}
	request.Consent = true
	s.Post("topologies/t/replace", request)
	s.Run(30 * time.Minute)
	s.RequireOnly("t", nimbusclient.Active)
	assert.Equal(t, []int{5, 2}, []int{s.Work(), len(s.Current().Workers)})
}
