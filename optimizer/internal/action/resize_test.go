package action_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestAdminsRebalanceIsNeverUndoneEvenIfNoOptimizerSawIt(t *testing.T) {
	s := sim.New(t, sim.Pipeline(3, 16), 200)
	s.Run(10 * time.Minute)
	admins := nimbusclient.Resize{Executors: map[string]int{"work": 12}}
	require.NoError(t, s.Admin().Rebalance(t.Context(), "t", admins))
	s.Crash()
	s.Run(3 * time.Hour)
	assert.Empty(t, s.Writes())
	assert.Contains(t, s.Advice(), "Somebody else set its size")
	s.Post("topologies/t/scale", api.ScaleRequest{Apply: true})
	s.Run(2 * time.Hour)
	assert.Equal(t, 3, s.Work())
}

func TestInactiveTopologyIsNeitherShrunkNorRebalanced(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 8), 300)
	s.Faults.Unconfirmed = true
	s.Until("ordered")
	require.NoError(t, s.Admin().Deactivate(t.Context(), "t"))
	s.Run(3 * time.Hour)
	assert.Empty(t, s.Writes())
	assert.Contains(t, s.Trail(), "abandoned: The topology is inactive, and that is never undone.")
	assert.Equal(t, nimbusclient.Inactive, s.Current().Status)
}

func TestRebalanceIsReadBackOrReportedAsFailed(t *testing.T) {
	for reason, faults := range map[string]world.Faults{
		"checking: Nimbus shows the new size: work 2 → 4":                     {},
		"abandoned: Nimbus took the rebalance, but does not show work 2 → 4.": {IgnoreRebalances: true},
		"abandoned: Nimbus did not take it: no": {
			Refuse: func(world.Write) error { return errors.New("no") },
		},
	} {
		s := sim.New(t, sim.Pipeline(2, 8), 1e6)
		s.Faults = faults
		s.Step()
		s.Post("topologies/t/scale", api.ScaleRequest{Target: 270, Apply: true})
		s.Run(15 * time.Minute)
		assert.Contains(t, s.Trail(), reason)
		assert.LessOrEqual(t, len(s.Writes()), 1)
	}
}

func TestCrashAfterAnyRoundNeitherRepeatsNorLosesARebalance(t *testing.T) {
	for crashAfter := range 6 {
		s := sim.New(t, sim.Pipeline(2, 8), 260)
		s.Until("ordered")
		for range crashAfter {
			s.Step()
		}
		s.Crash()
		s.Run(10 * time.Minute)
		assert.Equal(t, []world.Call{world.Rebalance}, s.Calls(), s.Trail())
		assert.Contains(t, s.Trail(), "scale-1 kept")
	}
}

func TestChangeThatDidHarmIsUndone(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 8), 300)
	s.Until("checking")
	for _, node := range []string{"n0", "n1", "n2"} {
		s.Slow(node, 5)
	}
	s.Until("reverted")
	assert.Equal(t, 2, s.Work())
	assert.Contains(t, s.Trail(), "not for lack of input")
	s.Run(45 * time.Minute)
	assert.Len(t, s.Writes(), 2)
}

func TestActionsOnSeveralTopologiesKeepToTheirLimit(t *testing.T) {
	for most, want := range map[string]int{"1": 1, "2": 2} {
		s := sim.New(t, sim.Pipeline(2, 8), 300, func(c *world.Config) {
			c.Settings["stormvane.action.max.open"] = most
		})
		for _, name := range []string{"u", "v"} {
			other := sim.Pipeline(2, 8)
			other.Name = name
			job, err := s.Submit(other)
			require.NoError(t, err)
			job.SetRate(300)
		}
		s.Until("ordered")
		s.Run(2 * time.Minute)
		assert.Len(t, s.Writes(), want)
		s.Run(20 * time.Minute)
		assert.Len(t, s.Writes(), 3)
	}
}
