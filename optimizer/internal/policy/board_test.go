package policy_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestApprovedMoveHappensOnceAndHarmIsUndone(t *testing.T) {
	for _, c := range []struct {
		policy, end string
		speed, gain float64
		stops       int
	}{{"relocate", "kept", 1, 1, 2}, {"relocate", "reverted", 0.2, 1, 4}, {"consolidate", "kept", 1, 0, 1}} {
		s := sim.Lopsided(t, "advise", sim.BriefSearches)
		s.Run(10 * time.Minute)
		all := sim.Get[api.Proposals](s, "advice").Proposals
		p := all[slices.IndexFunc(all, func(p api.Proposal) bool { return p.Policy == c.policy })]
		assert.InDelta(t, c.gain, p.Gain, 0.1)
		approve := func(want int) string {
			code, text := s.Call(http.MethodPost, "advice/"+p.ID+"/approve", nil)
			require.Equal(t, want, code, text)
			return text
		}
		s.Call(http.MethodPost, "pause", nil)
		assert.Contains(t, approve(http.StatusConflict), "stormvane resume")
		s.Call(http.MethodDelete, "pause", nil)
		assert.Contains(t, approve(http.StatusOK), "The admin approved")
		assert.Contains(t, approve(http.StatusNotFound), "nothing was done")
		stopped := s.Until("checking")
		s.Crash()
		s.Speed(c.speed)
		assert.Len(t, append(stopped, s.Until(c.end)...), c.stops)
		assert.Empty(t, s.Run(time.Hour), "its mode is still advise")
	}
}

func TestDismissalOutlivesACrashAndLapsesAfterADay(t *testing.T) {
	s := sim.Lopsided(t, "advise", sim.BriefSearches)
	proposal := func() api.Proposal { return sim.Get[api.Proposals](s, "advice").Proposals[0] }
	s.Run(10 * time.Minute)
	code, text := s.Call(http.MethodPost, "advice/"+proposal().ID+"/dismiss", nil)
	require.Equal(t, http.StatusOK, code, text)
	s.Run(time.Minute)
	s.Crash()
	assert.Empty(t, s.Run(10*time.Minute))
	assert.NotZero(t, proposal().DismissedUntil)
	s.Skip(24 * time.Hour)
	s.Run(10 * time.Minute)
	assert.Zero(t, proposal().DismissedUntil)
	assert.NotContains(t, s.Record(), "dismissals")
}

func TestApprovedResizeIsOneActionAndLeavesTheModeAsItIs(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 16), 300, func(c *world.Config) {
		c.Settings = sim.Conf{"stormvane.consolidate": "off"}
	})
	s.Run(15 * time.Minute)
	proposals := sim.Get[api.Proposals](s, "advice").Proposals
	require.Len(t, proposals, 1)
	assert.Positive(t, proposals[0].Gain)
	s.Post("advice/"+proposals[0].ID+"/approve", nil)
	s.Until("kept")
	size := s.Work()
	assert.Greater(t, size, 3)
	s.SetRate(1400)
	s.Run(time.Hour)
	assert.Equal(t, size, s.Work())
	assert.Len(t, sim.Get[api.Proposals](s, "advice").Proposals, 1)
}

func TestReleaseIsAdvisedButNeedsTheModeThatWouldWakeTheHost(t *testing.T) {
	s := sim.Quiet(t, sim.Conf{"stormvane.consolidate": "advise"})
	s.Run(time.Hour)
	p := sim.Get[api.Proposals](s, "advice").Proposals[0]
	assert.Contains(t, p.Benefit, "100 W")
	code, text := s.Call(http.MethodPost, "advice/"+p.ID+"/approve", nil)
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, text, "stormvane.consolidate: act")

	s.Set("stormvane.consolidate", "act")
	s.Run(4 * time.Hour)
	conditions := map[api.Condition]int{}
	for _, n := range sim.Get[api.Cluster](s, "cluster").Nodes {
		conditions[n.Condition]++
	}
	assert.Equal(t, map[api.Condition]int{api.NodeReleased: 3, api.NodeWorking: 1}, conditions)
}

func TestApprovalIsRefusedOrCarriedOutThoughAWriteIsInFlight(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 8), 260, sim.Advising)
	s.Set("stormvane.autoscale.ceiling", "act")
	other := s.Add("other", sim.Conf{"topology.stormvane.autoscale": "act"})
	other.SetRate(10)
	s.Run(10 * time.Minute)
	other.SetRate(260)
	s.Until("ordered")
	for _, p := range sim.Get[api.Proposals](s, "advice").Proposals {
		if p.Topology == "t" {
			code, _ := s.Call(http.MethodPost, "advice/"+p.ID+"/approve", nil)
			s.Run(20 * time.Minute)
			assert.Equal(t, code == http.StatusOK, s.Work() > 2, s.Trail())
			return
		}
	}
	require.Fail(t, "there is no advice")
}
