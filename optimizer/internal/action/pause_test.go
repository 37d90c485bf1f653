package action_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestPauseHoldsADrainUntilResume(t *testing.T) {
	s := sim.Dealt(t, 6)
	for path, cause := range map[string]string{"pause": "Nothing is paused", "pause?topology=t": "is not paused"} {
		code, text := s.Call(http.MethodDelete, path, nil)
		assert.Equal(t, http.StatusNotFound, code)
		assert.Contains(t, text, cause)
	}
	code, _ := s.Call(http.MethodPost, "pause?topology=absent", nil)
	assert.Equal(t, http.StatusNotFound, code)

	s.Drain("n0", `{"apply":true}`)
	s.Step()
	s.Call(http.MethodPost, "pause", nil)
	assert.True(t, s.Status().Pauses[0].Pending)
	assert.Empty(t, s.Rounds(20), "the pause holds at once, even for moves that the record has")
	assert.True(t, s.Status().Drains[0].Paused)
	_, text := s.Call(http.MethodDelete, "pause?topology=t", nil)
	assert.Contains(t, text, "ends only as a whole")
	s.Call(http.MethodDelete, "pause", nil)
	assert.Len(t, s.Rounds(20), 2)
	assert.NotContains(t, s.Record(), "pauses")
}

func TestPausedRollbackEndsAndBlocksNoOtherTopology(t *testing.T) {
	s := sim.New(t, sim.Pipeline(8, 24), 10_000, sim.Advising)
	s.Set("stormvane.autoscale.ceiling", "act")
	s.Run(5 * time.Minute)
	s.Post("topologies/t/scale", sim.JumpTo(2, 550))
	s.Until("reverting")
	s.Post("pause?topology=t", nil)
	other := s.Add("other", sim.Conf{"topology.stormvane.autoscale": "act"})
	other.SetRate(260)
	s.Run(time.Hour)
	assert.Greater(t, other.Current().Executors["work"], 2, s.Trail())
}
