package action_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestRoundsThatFailGiveNoLease(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 8), 260)
	s.Faults.Unconfirmed = true
	s.Until("ordered")
	s.OnRequest = func(r *exchange.Request) { r.Supervisors = append(r.Supervisors, r.Supervisors[0]) }
	for range 50 {
		require.Error(t, s.World.Step(t.Context()))
		s.Skip(10 * time.Second)
	}
	s.Leader().Step(t.Context())
	assert.Empty(t, s.Writes())
}

func TestFailuresOnBothSidesOfAStaleRecordAreNotInARow(t *testing.T) {
	s := sim.AtItsCeiling(t, "handover", func(c *world.Config) { c.Restart = time.Minute })
	s.Until("starting")
	for _, faults := range []world.Faults{{}, {Unanswered: true}} {
		s.Faults = faults
		s.Step()
	}
	s.Faults = world.Faults{StaleRecord: true}
	s.Run(70 * time.Second)
	s.Faults = world.Faults{Unanswered: true}
	s.Step()
	s.Faults = world.Faults{}
	s.Until("kept")
	s.RequireOnly("t", nimbusclient.Active)
}

func TestCallsThatKeepFailingEndTheAction(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 8), 260)
	s.Faults.Refuse = func(world.Write) error { return errors.New("no") }
	s.Until("abandoned")
	assert.Contains(t, s.Trail(), "Nimbus did not take it: no.")
}

func TestTrialIsKilledInShadowModeButNotForTheTimeOfAnotherLeader(t *testing.T) {
	trial := sim.Pipeline(1, 1)
	trial.Name, trial.Conf["topology.stormvane.trial"] = scheduler.TrialPrefix+"x", "true"
	s := sim.New(t, trial, 1000, sim.Advising)
	for range 3 {
		for range 12 {
			s.Step()
			s.Call(http.MethodGet, "topologies/"+trial.Name+"/measurement", nil)
		}
		s.Failover(true)
	}
	require.Empty(t, s.Calls())
	s.OnRequest = func(r *exchange.Request) { r.Shadow = &exchange.Shadow{Class: "Other"} }
	s.Run(2 * time.Minute)
	assert.Equal(t, []world.Call{world.Kill}, s.Calls())
}

func TestJumpIsRefusedWhereQueuesCannotBeSeenToEmpty(t *testing.T) {
	topology := sim.Pipeline(2, 8)
	topology.NoAckers = true
	s := sim.New(t, topology, 100, sim.Advising)
	s.Silence(sim.Ever)
	s.Run(time.Minute)
	code, text := s.Call(http.MethodPost, "topologies/t/scale", sim.JumpTo(6, 0))
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, text, "only the metrics plugin can show")
}
