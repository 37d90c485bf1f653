package optimizer_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

func TestJumpByCopyIsJudgedAndLeavesTheAutoscalerFree(t *testing.T) {
	s := newSim(t, pipeline(1, 2), 10_000, advising)
	s.run(5 * time.Minute)
	request := jumpTo(3, 550)
	request.Consent = true
	s.post("topologies/t/scale", request)
	s.run(time.Hour)
	assert.Contains(t, s.trail(), "replace-1 checking")
	assert.Equal(t, 8, s.work(), s.advice())
}

func TestJumpIsRefusedWhileAnotherActionIsOnItsWay(t *testing.T) {
	s := newSim(t, pipeline(2, 24), 260)
	s.Faults.LoseWrites = true
	s.run(4 * time.Minute)
	code, text := s.call(http.MethodPost, "topologies/t/scale", jumpTo(20, 1500))
	assert.Equal(t, http.StatusConflict, code, text)
}

func TestApprovalIsRefusedOrCarriedOutThoughAWriteIsInFlight(t *testing.T) {
	s := newSim(t, pipeline(2, 8), 260, advising, func(c *world.Config) { c.Settings["stormvane.autoscale.ceiling"] = "act" })
	other := s.submit("other", conf{"topology.stormvane.autoscale": "act"})
	other.SetRate(10)
	s.run(10 * time.Minute)
	other.SetRate(260)
	s.until("ordered")
	for _, p := range get[api.Proposals](s, "advice").Proposals {
		if p.Topology == "t" {
			code, _ := s.call(http.MethodPost, "advice/"+p.ID+"/approve", nil)
			s.run(20 * time.Minute)
			assert.Equal(t, code == http.StatusOK, s.work() > 2, s.trail())
			return
		}
	}
	require.Fail(t, "there is no advice")
}

func TestOneLateTimeoutWithdrawsNoCopy(t *testing.T) {
	s := atItsCeiling(t, "handover", func(c *world.Config) { c.Restart = 2 * time.Minute })
	s.until("starting")
	s.run(80 * time.Second)
	s.Faults.Unanswered = true
	s.step()
	s.Faults.Unanswered = false
	s.run(5 * time.Minute)
	s.requireOnly("t-sv1", nimbusclient.Active)
}

func TestLeaderThatComesBackInAHandoverLeavesOneTopologyActive(t *testing.T) {
	s := atItsCeiling(t, "handover")
	s.until("switching")
	s.Failover(false)
	for !strings.Contains(fmtCalls(s), "deactivate") {
		s.step()
		s.Faults.Refuse = func(w world.Write) error {
			if w.Call == world.Activate {
				return assert.AnError
			}
			return nil
		}
	}
	s.Failover(false)
	s.Faults.Refuse = nil
	s.run(5 * time.Minute)
	require.Len(t, s.Topologies(), 1)
	assert.Equal(t, nimbusclient.Active, s.Current().Status, s.trail())
}

func fmtCalls(s *sim) (text string) {
	for _, c := range s.calls() {
		text += " " + string(c)
	}
	return text
}

func TestUndrainOutlivesAStaleReading(t *testing.T) {
	s := newSim(t, pipeline(1, 1), 10, advising)
	s.step()
	s.post("drains/n2", api.DrainRequest{Apply: true, Batch: 1})
	s.step()
	s.Faults.StaleRecord, s.Faults.EarlierShim = true, true
	code, text := s.call(http.MethodDelete, "drains/n2", nil)
	require.Equal(t, http.StatusOK, code, text)
	s.step()
	s.Faults.StaleRecord = false
	s.run(time.Minute)
	assert.Empty(t, get[api.Status](s, "status").Drains)
}

func TestSecondDrainTakesNoSlotThatTheFirstNeeds(t *testing.T) {
	topology := pipeline(2, 2)
	topology.Workers = 2
	s := newSim(t, topology, 10, advising, func(c *world.Config) { c.Nodes = world.Nodes(3, 4, 1) })
	s.run(time.Minute)
	used := map[string]bool{}
	for _, w := range s.Current().Workers {
		used[w.Supervisor] = true
	}
	first := s.Current().Workers[1].Supervisor
	s.post("drains/"+first, api.DrainRequest{Apply: true, Batch: 1})
	for _, second := range []string{"n0", "n1", "n2"} {
		if second != first {
			assert.Contains(t, s.post("drains/"+second, api.DrainRequest{Batch: 1}), "1 slot short", second)
		}
	}
}

func TestPausedRollbackEndsAndBlocksNoOtherTopology(t *testing.T) {
	s := newSim(t, pipeline(8, 24), 10_000, advising, func(c *world.Config) { c.Settings["stormvane.autoscale.ceiling"] = "act" })
	s.run(5 * time.Minute)
	s.post("topologies/t/scale", jumpTo(2, 550))
	s.until("reverting")
	s.post("pause?topology=t", nil)
	other := s.submit("other", conf{"topology.stormvane.autoscale": "act"})
	other.SetRate(260)
	s.run(time.Hour)
	assert.Greater(t, other.Current().Executors["work"], 2, s.trail())
}

func TestExLeaderTakesNoOrderOnceItKnowsOfAnother(t *testing.T) {
	s := newSim(t, pipeline(1, 1), 10, advising)
	s.run(time.Minute)
	s.Failover(true)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/api/v1/pause", nil)
	request.Header.Set("Authorization", "Bearer "+world.Token)
	response := httptest.NewRecorder()
	s.Standby().ServeHTTP(response, request)
	assert.Equal(t, http.StatusConflict, response.Code)
}
