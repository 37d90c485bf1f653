package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func TestTheHostThatIsNamedFirstGetsTheLastSlot(t *testing.T) {
	s := ct.Cluster(3, 1)
	a, b := ct.Chain("a", 1, 1), ct.Chain("b", 1, 1)
	a.Workers, b.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1)}, []scheduler.Worker{ct.Worker("n1", 0, 1)}
	s.Topologies = []scheduler.Topology{a, b}
	h0, h1 := s.Supervisors[0].Host, s.Supervisors[1].Host
	for _, hosts := range [][]string{{h0, h1}, {h1, h0}, {h1, h0, h1, h0}} {
		e := scheduler.Evacuate(s, hosts...)
		require.Len(t, e.Moves, 1)
		require.Len(t, e.Stuck, 1)
		assert.Equal(t, hosts[0], e.Moves[0].Host)
		assert.Equal(t, hosts[1], e.Stuck[0].Host)
	}
}
