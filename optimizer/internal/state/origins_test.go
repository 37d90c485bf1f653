package state

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

// copiesAfter reads a stored record beside running topologies, and returns the first names of those that count as copies.
func copiesAfter(t *testing.T, stored string, names ...string) map[string]string {
	r, err := Decode(stored)
	require.NoError(t, err)
	var s scheduler.Snapshot
	for _, name := range names {
		s.Topologies = append(s.Topologies, scheduler.Topology{ID: name + "-1", Name: name})
	}
	r.Migrate(&s)
	r, err = Decode(r.Encode())
	require.NoError(t, err)
	r.Identify(&s)
	copies := map[string]string{}
	for _, each := range s.Topologies {
		if each.CopyOf != "" {
			copies[each.Name] = each.CopyOf
			assert.Nil(t, s.Rival(&each))
		}
	}
	return copies
}

func TestACopyThatAnEarlierReleaseMadeIsStillKnownAsOne(t *testing.T) {
	assert.Equal(t, map[string]string{"t-sv1": "t"}, copiesAfter(t, secondVersion, "t", "t-sv1"), "in the middle of its action")
	assert.Equal(t, map[string]string{"t-sv2": "t"}, copiesAfter(t, thirdVersion, "t-sv2", "u-sv3"), "no action has had the number 3")
	assert.Empty(t, copiesAfter(t, firstVersion, "shop-sv1", "shop-sv2"))
	assert.Empty(t, copiesAfter(t, `{"version":4,"actions":9}`, "t-sv1"))
}
