package relocate_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

var bothWorkers = []string{"relocate-1", "relocate-1"}

func TestRelocationOnlyAdvisesUnlessTheAdminOptedIn(t *testing.T) {
	s := sim.Lopsided(t, "advise", sim.BriefSearches)
	s.OnRequest = func(r *exchange.Request) { r.Topologies[0].Settings.Relocate = scheduler.Act }
	assert.Empty(t, s.Run(time.Hour))
	e := s.Explain()
	assert.Contains(t, e.Status, "Lowered topology.stormvane.relocate to advise")
	assert.InDelta(t, 1, e.Advice.Gain, 0.1)
	assert.Len(t, e.Advice.To, 2)
	assert.Contains(t, s.LastReason(), "only advice")
	require.Len(t, s.History("").Entries, 1)
	assert.Equal(t, "advised", s.History("").Entries[0].Event)

	s.Set("stormvane.relocate.ceiling", "act")
	assert.Equal(t, bothWorkers, s.Run(time.Hour))

	off := sim.Lopsided(t, "false")
	assert.Empty(t, off.Run(time.Hour))
	assert.Nil(t, off.Explain().Advice)
}

func TestRelocationGetsTheGainAndThenStaysStill(t *testing.T) {
	s := sim.Lopsided(t, "act")
	s.Step()
	before := s.Last().Capacity
	assert.Equal(t, bothWorkers, s.Run(6*time.Hour))
	assert.Greater(t, s.Last().Capacity, 1.95*before)
	assert.Equal(t, []string{"relocate-1 ordered", "relocate-1 checking", "relocate-1 kept"}, s.Stages())
	assert.NotContains(t, s.Record(), "relocate-1", "the record forgets an action once its cooldown is over")
	assert.Contains(t, s.LastReason(), "No placement was found")
}

func TestGuardsHoldARelocationBackAndSayWhy(t *testing.T) {
	for reason, arrange := range map[string]func(*sim.Sim){
		"It is pinned":    func(s *sim.Sim) { s.OnRequest = sim.Pin },
		"load is unknown": func(s *sim.Sim) { s.Silence(sim.Ever) },
		"stormvane resume": func(s *sim.Sim) {
			s.Step()
			s.Call(http.MethodPost, "pause?topology=t", nil)
			s.Step()
			s.Crash()
		},
		"upgrade Stormvane": func(s *sim.Sim) {
			s.OnRequest = func(r *exchange.Request) { r.Record = `{"version":99}` }
		},
		"needs 2": func(s *sim.Sim) { s.Set("stormvane.relocate.min.gain.percent", "200") },
	} {
		s := sim.Lopsided(t, "act", sim.BriefSearches)
		arrange(s)
		assert.Empty(t, s.Run(30*time.Minute), reason)
		assert.Contains(t, s.LastReason(), reason)
	}
}

func TestReturningNodeGetsItsShareInTwoMoves(t *testing.T) {
	topology := world.Topology{Name: "t", Workers: 6, Source: world.Source{Drops: true}, Components: world.Chain(
		world.Component{ID: "c0", Executors: 6, CPU: 5 * time.Microsecond},
		world.Component{ID: "c1", Executors: 6, CPU: 5 * time.Microsecond},
	)}
	s := sim.Stored(t, topology, 50)
	s.Set("stormvane.relocate", "act")
	var onTwoNodes []scheduler.Worker
	for i := range 6 {
		onTwoNodes = append(onTwoNodes, ct.Worker(fmt.Sprint("n", i%2), i/2, i+1, i+7, i+13))
	}
	s.Assign("t", onTwoNodes...)
	assert.Equal(t, bothWorkers, s.Run(3*time.Hour))
	assert.Equal(t, map[string]int{"n0": 2, "n1": 2, "n2": 2}, s.WorkersOn())
}
