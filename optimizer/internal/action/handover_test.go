package action_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestOneLateTimeoutWithdrawsNoCopy(t *testing.T) {
	s := sim.AtItsCeiling(t, "handover", func(c *world.Config) { c.Restart = 2 * time.Minute })
	s.Until("starting")
	s.Run(80 * time.Second)
	s.Faults.Unanswered = true
	s.Step()
	s.Faults.Unanswered = false
	s.Until("kept")
	s.RequireOnly("t", nimbusclient.Active)
}

func TestLeaderThatComesBackInAHandoverLeavesOneTopologyActive(t *testing.T) {
	s := sim.AtItsCeiling(t, "handover")
	s.Until("switching")
	s.Failover(false)
	for !slices.Contains(s.Calls(), world.Deactivate) {
		s.Step()
		s.Faults.Refuse = func(w world.Write) error {
			if w.Call == world.Activate {
				return assert.AnError
			}
			return nil
		}
	}
	s.Failover(false)
	s.Faults.Refuse = nil
	s.Run(5 * time.Minute)
	require.Len(t, s.Topologies(), 1)
	assert.Equal(t, nimbusclient.Active, s.Current().Status, s.Trail())
}
