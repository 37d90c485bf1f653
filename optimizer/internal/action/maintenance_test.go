package action_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func withoutFirstHost(r *exchange.Request) {
	r.Supervisors = slices.DeleteFunc(r.Supervisors, func(s scheduler.Supervisor) bool { return s.Host == "n0" })
}

func away(s *sim.Sim, d time.Duration) {
	s.OnRequest = withoutFirstHost
	s.Run(d)
	s.OnRequest = nil
	s.Step()
}

// patched has had n0 drained, restarted twice, and undrained.
func patched(t *testing.T, mode string) *sim.Sim {
	s := sim.Dealt(t, 6)
	s.Set("stormvane.relocate", mode)
	s.Drain("n0", `{"apply": true}`)
	s.Run(5 * time.Minute)
	away(s, time.Minute)
	away(s, time.Minute)
	code, text := s.Call(http.MethodDelete, "drains/n0", nil)
	require.Equal(t, http.StatusOK, code, text)
	return s
}

func TestUndrainedHostGetsItsShareBackUnderAct(t *testing.T) {
	s := patched(t, "act")
	s.SetRate(0)
	s.Run(time.Minute)
	assert.Equal(t, map[string]int{"n0": 2, "n1": 2, "n2": 2}, s.WorkersOn(), s.Trail())
	assert.Empty(t, s.Run(25*time.Hour))
	assert.NotContains(t, s.Record(), "returns")
}

func TestEveningOutIsOnlyAdvisedByDefault(t *testing.T) {
	s := patched(t, "advise")
	assert.Empty(t, s.Run(time.Hour))
	advice := sim.Get[api.Proposals](s, "advice").Proposals
	i := slices.IndexFunc(advice, func(p api.Proposal) bool { return p.Policy == "relocate" })
	require.GreaterOrEqual(t, i, 0)
	assert.Equal(t, "2 of 6 workers would restart.", advice[i].Cost)
	s.Post("advice/"+advice[i].ID+"/approve", nil)
	s.Until("kept")
	assert.Equal(t, 2, s.WorkersOn()["n0"])
}

func TestHostIsOffTheBlacklistUntilItIsLostAgain(t *testing.T) {
	s := patched(t, "off")
	s.OnRequest = withoutFirstHost
	away(s, 10*time.Minute)
	assert.Contains(t, s.Record(), `"pardoned":true`, "it was undrained before it was back")
	away(s, time.Minute)
	assert.NotContains(t, s.Record(), "pardoned")
}

func TestBlockedDrainSaysSoEverywhere(t *testing.T) {
	s := sim.Dealt(t, 12)
	s.Drain("n0", `{"apply": true, "force": true}`)
	s.Rounds(3)
	const cause = "no supervisor has a free slot"
	assert.Contains(t, s.Status().Drains[0].Cause, cause)
	assert.Contains(t, strings.Join(s.Status().Warnings, " "), "The drain of n0 is blocked")
	node := sim.Get[api.Cluster](s, "cluster").Nodes[0]
	assert.Equal(t, api.NodeBlocked, node.Condition)
	assert.Contains(t, node.Reason, cause)
	assert.Contains(t, s.Metrics(), `stormvane_drain_blocked{host="n0"} 1`)
	entries := s.History("host=n0").Entries
	assert.Equal(t, "blocked", entries[len(entries)-1].Event)

	require.NoError(t, s.Admin().Kill(t.Context(), "t", false))
	s.Rounds(3)
	assert.Empty(t, s.Warnings())
	assert.Equal(t, api.NodeDrained, sim.Get[api.Cluster](s, "cluster").Nodes[0].Condition)
}
