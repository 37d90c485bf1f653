package action_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestNothingMovesWhileTheRecordCannotBeWritten(t *testing.T) {
	s := sim.Dealt(t, 6)
	s.Drain("n0", `{"apply": true}`)
	s.Faults.LoseWrites = true
	assert.Empty(t, s.Rounds(10))
	assert.Empty(t, s.Status().Drains, "the order has lapsed")
}

func TestNewerOrDamagedRecordIsHonouredAsFarAsItCanBeAndNeverWrittenOver(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 99, "drains": [{"host": "n2", "batch": "new"}]}`: "upgrade Stormvane",
		`{"version": 1, "drains": [{"host": "n2", "batch": "bad"}]}`:  "is damaged",
	} {
		s := sim.Dealt(t, 2)
		s.OnRequest = func(r *exchange.Request) { r.Record = content }
		added := addOneWorker(s)
		s.Rounds(3)
		assert.Empty(t, s.Record(), "nothing was written")
		assert.NotEqual(t, "n2", added.Current().Workers[0].Supervisor)
		_, text := s.Call(http.MethodPost, "drains/n0", `{"apply": true}`)
		assert.Contains(t, text, want)
	}
}

func TestActionWaitsForTheRecordAndOutlivesALostPlan(t *testing.T) {
	s := sim.Lopsided(t, "act", sim.BriefSearches)
	s.Faults.LoseWrites = true
	require.Empty(t, s.Rounds(60))
	s.Faults.LoseWrites = false
	s.Until("ordered")
	s.LosePlans = true
	require.Len(t, s.Step(), 2)
	s.LosePlans = false
	assert.Equal(t, bothWorkers, s.Until("kept"))
}

func TestUndrainOutlivesAStaleReading(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 1), 10, sim.Advising)
	s.Step()
	s.Post("drains/n2", api.DrainRequest{Apply: true, Batch: 1})
	s.Step()
	s.Faults.StaleRecord, s.Faults.EarlierShim = true, true
	code, text := s.Call(http.MethodDelete, "drains/n2", nil)
	require.Equal(t, http.StatusOK, code, text)
	s.Step()
	s.Faults.StaleRecord = false
	s.Run(time.Minute)
	assert.Empty(t, sim.Get[api.Status](s, "status").Drains)
}

func TestJumpIsRefusedWhileAnotherActionIsOnItsWay(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 24), 260)
	s.Faults.LoseWrites = true
	s.Run(4 * time.Minute)
	code, text := s.Call(http.MethodPost, "topologies/t/scale", sim.JumpTo(20, 1500))
	assert.Equal(t, http.StatusConflict, code, text)
}

func TestOrderIsDroppedWhenItsGroundsAreGone(t *testing.T) {
	for reason, arrange := range map[string]func(*sim.Sim){
		"paused before it began": func(s *sim.Sim) { s.Call(http.MethodPost, "pause", nil) },
		"no longer act":          func(s *sim.Sim) { s.Set("stormvane.relocate", "advise") },
		"cannot be carried out": func(s *sim.Sim) {
			s.OnRequest = func(r *exchange.Request) { r.Supervisors[1].Blacklisted = true }
		},
		"never undone": func(s *sim.Sim) {
			require.NoError(t, s.Admin().Rebalance(t.Context(), "t", nimbusclient.Resize{}))
		},
	} {
		s := sim.Lopsided(t, "act", sim.BriefSearches)
		s.Until("ordered")
		arrange(s)
		assert.Empty(t, s.Until("abandoned"), reason)
		assert.Contains(t, s.Record(), reason)
	}
}
