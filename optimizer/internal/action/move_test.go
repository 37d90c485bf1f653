package action_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

var bothWorkers = []string{"relocate-1", "relocate-1"}

func TestHarmIsUndoneAndNotTriedAgainSoon(t *testing.T) {
	s := sim.Lopsided(t, "act", sim.BriefSearches)
	before := s.Current().Workers
	s.Until("checking")
	s.Speed(0.3)
	assert.Equal(t, bothWorkers, s.Until("reverted"))
	s.Speed(1)
	assert.True(t, s.Runs(before))
	assert.Empty(t, s.Run(55*time.Minute))
	assert.Contains(t, s.LastReason(), "cooldown after action relocate-1")
	assert.Equal(t, []string{
		"relocate-1 ordered", "relocate-1 checking", "relocate-1 reverting", "relocate-1 reverted",
	}, s.Stages())
}

func TestNeitherLessInputNorSilenceSendsWorkersBack(t *testing.T) {
	for name, then := range map[string]func(*sim.Sim){
		"keeps up with its input": func(s *sim.Sim) { s.SetRate(100) },
		"outcome is unknown":      func(s *sim.Sim) { s.Silence(sim.Ever) },
	} {
		s := sim.Lopsided(t, "act", sim.BriefSearches)
		s.Until("checking")
		then(s)
		assert.Empty(t, s.Until("kept"), name)
		assert.Contains(t, s.Record(), name)
	}
}

func TestNewWorkersThatKeepCrashingGoBackAtOnce(t *testing.T) {
	s := sim.Lopsided(t, "act", sim.BriefSearches)
	s.Until("checking")
	s.CrashLoop()
	assert.Equal(t, bothWorkers, s.Until("reverted"))
	assert.Contains(t, s.Record(), "keep crashing on n0")
}

func TestCrashAfterAnyRoundNeitherLosesNorRepeatsAnAction(t *testing.T) {
	for _, harm := range []bool{false, true} {
		for crashAfter := range 30 {
			s := sim.Lopsided(t, "act", sim.BriefSearches)
			first := s.Current().Workers
			stopped := s.Until("ordered")
			for step := range 90 {
				if step == crashAfter {
					s.Crash()
				}
				s.Speed(1)
				if harm && !s.Runs(first) {
					s.Speed(0.3)
				}
				stopped = append(stopped, s.Step()...)
			}
			want := []string{"relocate-1 ordered", "relocate-1 checking", "relocate-1 kept"}
			if harm {
				want = append(want[:2], "relocate-1 reverting", "relocate-1 reverted")
			}
			require.Equal(t, want, s.Stages(), "crash after %d", crashAfter)
			require.Len(t, stopped, 2*(len(want)-2), "crash after %d", crashAfter)
		}
	}
}

func TestTuplesLostInAMoveDoNotSendItBackWhenTheyTimeOut(t *testing.T) {
	for _, c := range []struct {
		timeoutSecs int
		failsFor    time.Duration
		want        string
	}{{120, 4 * time.Minute, "kept"}, {60, 145 * time.Second, "kept"}, {120, time.Hour, "reverted"}} {
		s := sim.Lopsided(t, "act", sim.BriefSearches)
		s.OnRequest = func(r *exchange.Request) { r.Topologies[0].Settings.MessageTimeoutSecs = c.timeoutSecs }
		s.Until("checking")
		end, failed := s.Elapsed()+c.failsFor, map[int]int64{}
		s.OnReport = func(r *exchange.Report) {
			for i, e := range r.Executors {
				if e.PendingMillis == nil {
					continue
				}
				if s.Elapsed() < end {
					failed[e.FirstTask] = e.Acked
				}
				r.Executors[i].Acked, r.Executors[i].Failed = e.Acked-failed[e.FirstTask], failed[e.FirstTask]
			}
		}
		s.Run(7 * time.Minute)
		assert.Contains(t, s.Trail(), "relocate-1 "+c.want)
	}
}
