package replay

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

func TestSnapshotThatRunsWholeIsComparedAfresh(t *testing.T) {
	s, err := snapshotfile.Decode("s", []byte(`{"format": "stormvane-snapshot", "version": 1,
"supervisors": [{"id": "s1", "host": "h", "ports": [6700]}],
"topologies": [{"id": "t-1", "name": "t", "requested_workers": 1, "settings": {"strategy": "mine"},
	"components": [{"id": "in", "kind": "spout", "executors": ["1-1"]}],
	"workers": [{"supervisor": "s1", "port": 6700, "executors": ["1-1"]}]}]}`))
	require.NoError(t, err)
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}}, Default: flow.Name}
	assert.True(t, NeedsPlugins(round, s))
	c, err := Compare(round, s, false)
	require.NoError(t, err)
	assert.True(t, c.Fresh)
	assert.Equal(t, flow.Name, c.Strategies[0].Plan.Decisions[0].Strategy)

	Override(s, "other", false)
	_, err = Run(round, s)
	assert.ErrorContains(t, err, `"other" is not one of flow`)
}
