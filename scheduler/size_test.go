package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/clustertest"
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

func TestCopiesKeepTheirFamily(t *testing.T) {
	for name, family := range map[string]string{"wc": "wc", "wc-sv12": "wc", "wc-sv": "wc-sv", "-sv1": "-sv1", "v2": "v2", "a-sv1-b": "a-sv1-b"} {
		assert.Equal(t, family, scheduler.Family(name))
		assert.Equal(t, family+"-sv7", scheduler.CopyName(name, 7))
	}
}
