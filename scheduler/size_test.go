package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func TestResizedTopologyIsValidAndHasTheSizeWithTasksSplitAsByNimbus(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		topology := ct.Chain("t", 1, rapid.IntRange(1, 9).Draw(t, "spouts"), rapid.IntRange(1, 9).Draw(t, "bolts"))
		size := scheduler.Size{Workers: 2, Executors: map[string]int{"c0": rapid.IntRange(1, 12).Draw(t, "c0"), "c1": rapid.IntRange(1, 12).Draw(t, "c1")}}
		resized := topology.Resized(size)
		require.NoError(t, (&scheduler.Snapshot{Topologies: []scheduler.Topology{resized}}).Validate())
		require.Equal(t, size, resized.Size())
		for c, component := range resized.Components {
			require.Equal(t, max(topology.Components[c].Tasks(), len(component.Executors)), component.Tasks())
			require.Contains(t, []int{0, 1}, component.Executors[0].Tasks()-component.Executors[len(component.Executors)-1].Tasks())
		}
	})
}

func TestOnlyWhatIsMarkedAsACopyGoesByAnotherName(t *testing.T) {
	s := scheduler.Snapshot{Topologies: []scheduler.Topology{{ID: "1", Name: "a-sv1", CopyOf: "a"}, {ID: "2", Name: "b-sv1"}}}
	assert.Equal(t, "a-sv7", s.Find("a").CopyName(7))
	assert.Nil(t, s.Find("b"))
	assert.Equal(t, "b-sv1-sv7", s.Find("b-sv1").CopyName(7))
}
