package action_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestStandbyRefusesChangesAndNamesTheLeader(t *testing.T) {
	s := sim.Dealt(t, 3)
	s.Skip(time.Minute)
	s.Leader().StandBy("other:6627")
	for _, method := range []string{http.MethodPost, http.MethodDelete} {
		code, text := s.Call(method, "drains/n0", `{"apply": true}`)
		assert.Equal(t, http.StatusConflict, code)
		assert.Contains(t, text, "The leader is other:6627")
	}
}

func TestDeposedOptimizerDoesNothingMore(t *testing.T) {
	s := sim.Lopsided(t, "act")
	var report *exchange.Report
	s.OnReport = func(r *exchange.Report) { report = r }
	for len(s.Status().Actions) == 0 {
		s.Step()
	}
	s.Skip(10 * time.Minute)
	s.Leader().Step(t.Context())
	s.Leader().Collect(report)
	assert.EqualValues(t, 1, s.Status().Reports.OnStandby)
	code, _ := s.Call(http.MethodPost, "pause", nil)
	assert.Equal(t, http.StatusConflict, code)
	assert.NotContains(t, s.Metrics(), "stormvane_topology_workers")
	s.Step()
	assert.Empty(t, s.Record(), "what it meant to do before is void when it leads again")
}

func TestOneLongGapDoesNotLengthenTheLease(t *testing.T) {
	s := sim.Dealt(t, 3)
	s.Step()
	for _, want := range []int{http.StatusConflict, http.StatusOK} {
		s.Skip(time.Minute)
		s.Step()
		s.Skip(30 * time.Second) // With the step, the round is 40 s ago.
		code, text := s.Call(http.MethodPost, "drains/n0", "{}")
		assert.Equal(t, want, code, text)
	}
}

func TestExLeaderTakesNoOrderOnceItKnowsOfAnother(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 1), 10, sim.Advising)
	s.Run(time.Minute)
	s.Failover(true)
	response := sim.Send(t, s.Standby(), http.MethodPost, "/api/v1/pause", nil)
	assert.Equal(t, http.StatusConflict, response.Code)
}
