package relocate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

// short has two equal nodes of one slot, and a topology that runs in one of the two workers that it asks for.
func short(t *testing.T, mode string) *sim.Sim {
	s := sim.Lopsided(t, mode, func(c *world.Config) { c.Nodes = world.Nodes(2, 4, 1) })
	s.Assign("t", ct.Worker("n0", 0, 1, 2, 3, 4, 5, 6, 7, 8))
	return s
}

func askForOneWorker(s *sim.Sim) {
	require.NoError(s.T, s.Admin().Rebalance(s.T.Context(), "t", nimbusclient.Resize{Workers: 1}))
}

func TestWorkersAreRegainedWhateverIsMeasured(t *testing.T) {
	for name, change := range map[string]func(*sim.Sim){
		"it is busy":          func(*sim.Sim) {},
		"it is idle":          func(s *sim.Sim) { s.SetRate(0) },
		"nothing is measured": func(s *sim.Sim) { s.Silence(sim.Ever) },
		"consolidation acts, too": func(s *sim.Sim) {
			s.SetRate(3000)
			s.Set("stormvane.consolidate", "act")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := short(t, "act")
			change(s)
			assert.Equal(t, []string{"regain-1"}, s.Until("kept"))
			assert.NotContains(t, s.Record(), "setbacks")
			assert.Empty(t, s.Run(time.Hour))
			assert.Equal(t, map[string]int{"n0": 1, "n1": 1}, s.WorkersOn())
			assert.Equal(t, []string{"regain-1 ordered", "regain-1 checking", "regain-1 kept"}, s.Stages())
		})
	}
}

func TestRegainIsAdvisedAndCanBeApproved(t *testing.T) {
	s := short(t, "advise")
	s.Silence(sim.Ever)
	assert.Empty(t, s.Run(10*time.Minute))
	assert.Len(t, s.Explain().Advice.To, 2)
	assert.Contains(t, s.LastReason(), "only advice")
	assert.Equal(t, []string{"n0:6700", "n1:6700"}, s.History("host=n1").Entries[0].To)

	open := sim.Get[api.Proposals](s, "advice")
	require.Len(t, open.Proposals, 1)
	assert.Equal(t, "It would have 2 of the 2 workers that it asks for.", open.Proposals[0].Benefit)
	s.Post("advice/"+open.Proposals[0].ID+"/approve", nil)
	assert.Equal(t, []string{"regain-1"}, s.Run(time.Minute))
}

func TestGuardsHoldARegainBack(t *testing.T) {
	const paused = `{"version":1,"pauses":[{"since":"2026-01-01T00:00:00Z"}]}`
	for name, change := range map[string]func(*sim.Sim){
		"the mode is off": func(s *sim.Sim) { s.Set("stormvane.relocate", "off") },
		"it is pinned":    func(s *sim.Sim) { s.OnRequest = sim.Pin },
		"it is paused": func(s *sim.Sim) {
			s.OnRequest = func(r *exchange.Request) { r.Record = paused }
		},
		"the node is blacklisted": func(s *sim.Sim) {
			s.OnRequest = func(r *exchange.Request) { r.Supervisors[1].Blacklisted = true }
		},
		"a rebalance has asked for one worker": func(s *sim.Sim) {
			s.Run(30 * time.Second)
			askForOneWorker(s)
		},
	} {
		s := short(t, "act")
		s.Silence(sim.Ever)
		change(s)
		assert.Empty(t, s.Run(10*time.Minute), name)
	}
}

func TestRegainThatIsUndoneTwiceIsGivenUp(t *testing.T) {
	s := short(t, "act")
	s.Set("stormvane.action.cooldown.secs", "60")
	for range 2 {
		s.Until("checking")
		s.CrashLoop()
		s.Until("reverted")
		s.Silence(time.Minute)
		s.Run(time.Minute)
	}
	s.Skip(30 * 24 * time.Hour)
	s.Crash()
	assert.Empty(t, s.Run(time.Hour))
	assert.Len(t, s.Current().Workers, 1)
	assert.Contains(t, s.Explain().Advice.Reasons[0], "undone 2 times")

	askForOneWorker(s)
	s.Run(time.Minute)
	assert.NotContains(t, s.Record(), "regains_undone")
}
