package action_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestJumpIsOneRebalanceThatTheAutoscalerCorrectsIfNeedBe(t *testing.T) {
	for jump, rebalances := range map[int]int{8: 1, 3: 2} {
		s := sim.New(t, sim.Pipeline(1, 24), 10_000, sim.Advising)
		s.Run(5 * time.Minute)
		assert.Contains(t, s.Post("topologies/t/scale", sim.JumpTo(jump, 550)), `"jump":"rebalance"`)
		s.Until("checking")
		assert.Equal(t, jump, s.Work())
		s.Run(time.Hour)
		assert.Equal(t, 8, s.Work(), s.Trail())
		assert.Len(t, s.Calls(), rebalances, s.Trail())
	}
}

func TestJumpThatDoesHarmGoesBack(t *testing.T) {
	s := sim.New(t, sim.Pipeline(8, 24), 10_000, sim.Advising)
	s.Run(5 * time.Minute)
	s.Post("topologies/t/scale", sim.JumpTo(2, 550))
	s.Until("reverted")
	assert.Equal(t, 8, s.Work())
}

func TestJumpBeyondTheTasksNeedsTheOwnersWordAndSetsNoGoalWithout(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 4), 10_000, sim.Advising)
	s.Run(5 * time.Minute)
	request := sim.JumpTo(8, 550)
	code, text := s.Call(http.MethodPost, "topologies/t/scale", request)
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, text, "--owner-agrees")
	s.Run(10 * time.Minute)
	assert.Empty(t, s.Calls())

	request.Consent = true
	assert.Contains(t, s.Post("topologies/t/scale", request), `"jump":"copy"`)
	s.Until("kept")
	assert.Equal(t, 8, s.Work())
}

func TestJumpByCopyIsJudgedAndLeavesTheAutoscalerFree(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 2), 10_000, sim.Advising)
	s.Run(5 * time.Minute)
	request := sim.JumpTo(3, 550)
	request.Consent = true
	s.Post("topologies/t/scale", request)
	s.Run(time.Hour)
	assert.Contains(t, s.Trail(), "replace-1 checking")
	assert.Equal(t, 8, s.Work(), s.Advice())
}
