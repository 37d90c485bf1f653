package optimizer_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

func advising(c *world.Config) { c.Settings = conf{} }

func jumpTo(work int, target float64) api.ScaleRequest {
	return api.ScaleRequest{Apply: true, Target: target, Size: &scheduler.Size{Executors: map[string]int{"work": work}}}
}

func TestJumpIsOneRebalanceThatTheAutoscalerCorrectsIfNeedBe(t *testing.T) {
	for jump, rebalances := range map[int]int{8: 1, 3: 2} {
		s := newSim(t, pipeline(1, 24), 10_000, advising)
		s.run(5 * time.Minute)
		assert.Contains(t, s.post("topologies/t/scale", jumpTo(jump, 550)), `"jump":"rebalance"`)
		s.until("checking")
		assert.Equal(t, jump, s.work())
		s.run(time.Hour)
		assert.Equal(t, 8, s.work(), s.trail())
		assert.Len(t, s.calls(), rebalances, s.trail())
	}
}

func TestJumpThatDoesHarmGoesBack(t *testing.T) {
	s := newSim(t, pipeline(8, 24), 10_000, advising)
	s.run(5 * time.Minute)
	s.post("topologies/t/scale", jumpTo(2, 550))
	s.until("reverted")
	assert.Equal(t, 8, s.work())
}

func TestJumpBeyondTheTasksNeedsTheOwnersWordAndSetsNoGoalWithout(t *testing.T) {
	s := newSim(t, pipeline(1, 4), 10_000, advising)
	s.run(5 * time.Minute)
	request := jumpTo(8, 550)
	code, text := s.call(http.MethodPost, "topologies/t/scale", request)
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, text, "--owner-agrees")
	s.run(10 * time.Minute)
	assert.Empty(t, s.calls())

	request.Consent = true
	assert.Contains(t, s.post("topologies/t/scale", request), `"jump":"copy"`)
	s.until("kept")
	assert.Equal(t, 8, s.work())
}

func TestTrialIsKilledOnceNobodyWatchesIt(t *testing.T) {
	trial := pipeline(1, 1)
	trial.Name, trial.Conf["topology.stormvane.trial"] = scheduler.TrialPrefix+"x", "true"
	s := newSim(t, trial, 1000, advising)
	var text string
	for range 10 {
		s.run(30 * time.Second)
		_, text = s.call(http.MethodGet, "topologies/"+trial.Name+"/measurement", nil)
	}
	assert.Contains(t, text, `"blocked_micros"`)
	require.Empty(t, s.calls())
	s.run(2 * time.Minute)
	assert.Equal(t, []world.Call{world.Kill}, s.calls())
}
