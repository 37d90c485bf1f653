package policy_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func resizeAdvice(s *sim.Sim) api.Proposal {
	all := sim.Get[api.Proposals](s, "advice").Proposals
	i := slices.IndexFunc(all, func(p api.Proposal) bool { return p.Policy == "autoscale" })
	require.GreaterOrEqual(s.T, i, 0)
	return all[i]
}

func TestAdviceHoldsStillBetweenTwoSizesAndFollowsARealChange(t *testing.T) {
	s := sim.New(t, sim.Pipeline(8, 32), 760, sim.Advising)
	s.Run(10 * time.Minute)
	ids := map[string]bool{}
	for turn := range 20 {
		s.SetRate([]float64{740, 795}[turn%2])
		s.Run(50 * time.Second)
		ids[resizeAdvice(s).ID] = true
	}
	assert.Len(t, ids, 1)

	s.SetRate(400)
	s.Run(90 * time.Second)
	for _, p := range sim.Get[api.Proposals](s, "advice").Proposals {
		assert.False(t, ids[p.ID], "it is not kept once its grounds have gone")
	}
}

func TestTheGainOfAResizeIsOneThatTheInputAllows(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 8), 167, sim.Advising)
	s.Run(10 * time.Minute)
	assert.InDelta(t, 0.67, resizeAdvice(s).Gain, 0.05)

	unknown := sim.Pipeline(1, 8)
	unknown.Source = world.Source{Drops: true}
	s = sim.New(t, unknown, 167, sim.Advising)
	s.Run(10 * time.Minute)
	assert.Zero(t, resizeAdvice(s).Gain)
	assert.Contains(t, resizeAdvice(s).Benefit, "is unknown")
}
