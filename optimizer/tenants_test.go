package optimizer_test

import (
	"strings"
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

// movesByALie counts the workers that t loses while a pinned neighbour on n0 claims that node to be tiny.
func movesByALie(t *testing.T, policy, liarsOwner string) int {
	s := sim.New(t, sim.Burner("t", 1), 500, sim.Consolidating(2, sim.Conf{
		"stormvane.consolidate": "off", "stormvane.relocate": "off", "stormvane." + policy: "act",
		"stormvane.consolidate.spare.nodes": "2",
	}), sim.BriefSearches, func(c *world.Config) { c.Nodes = world.Nodes(2, 1, 8) })
	liar, err := s.Submit(sim.Burner("liar", 1))
	require.NoError(t, err)
	liar.SetRate(10)
	s.Assign("t", ct.Worker("n0", 0, 1, 2, 3))
	s.Assign("liar", ct.Worker("n0", 1, 1, 2, 3))
	s.OnRequest = func(r *exchange.Request) {
		r.Topologies[1].Owner, r.Topologies[1].Settings.Pinned = liarsOwner, true
	}
	s.Run(time.Hour)
	before := s.Current().Workers
	require.Equal(t, "n0", before[0].Supervisor)
	s.OnReport = func(r *exchange.Report) {
		if strings.HasPrefix(r.Topology, "liar") {
			r.Node.Cores, r.CPUNanos = new(0.1), new(int64(r.Uptime))
		}
	}
	return len(s.Run(2 * time.Hour))
}

func TestOneTenantsFiguresOfANodeMoveNoOthersWorkers(t *testing.T) {
	for _, policy := range []string{"relocate", "consolidate"} {
		assert.Positive(t, movesByALie(t, policy, world.Owner), "%s believes the owner's own workers", policy)
		assert.Zero(t, movesByALie(t, policy, "another"), policy)
	}
}

func TestBesideTheAdminsSchedulerNothingIsMovedOrCopiedButItIsResized(t *testing.T) {
	s := sim.New(t, sim.Pipeline(1, 8), 260)
	s.OnRequest = func(r *exchange.Request) {
		r.Shadow = &exchange.Shadow{Class: "Isolation", PlacesOnly: true, Workers: map[string][]scheduler.Worker{}}
	}
	s.Run(10 * time.Minute)
	assert.Greater(t, s.Current().Executors["work"], 2)
	assert.Equal(t, "Isolation", s.Status().PlacedBy)
	_, refusal := s.Call("POST", "drains/n0", "{}")
	assert.Contains(t, refusal, "Isolation places the workers")
	_, refusal = s.Call("POST", "topologies/t/replace", "{}")
	assert.Contains(t, refusal, "may go by its name")
}
