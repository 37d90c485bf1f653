package optimizer_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

func TestTridentsBatchesAreNotTakenForTuples(t *testing.T) {
	topology := pipeline(2, 8)
	topology.Components = world.Chain(
		world.Component{ID: "$mastercoord-bg0", CPU: ms},
		world.Component{ID: "work", Executors: 2, Tasks: 8, CPU: ms, Blocked: 999 * ms},
	)
	s := newSim(t, topology, 1.9, func(c *world.Config) { c.Settings["stormvane.consolidate"] = "act" })
	s.run(2 * time.Hour)
	assert.Empty(t, s.Writes())

	var e api.Explanation
	_, text := s.call(http.MethodGet, "topologies/t", nil)
	require.NoError(t, json.Unmarshal([]byte(text), &e))
	assert.Nil(t, e.Load)
	assert.Nil(t, e.Observation)
	assert.Nil(t, e.Costs)
	assert.Nil(t, e.Forecast)
	assert.Zero(t, e.Scaling.Demand)
	assert.Contains(t, text, `"load_unknown":"It is a Trident`)
	assert.Contains(t, e.Scaling.Reasons[0], "Trident")
	assert.Contains(t, e.Advice.Reasons[0], "Trident")
	_, text = s.call(http.MethodPost, "topologies/t/scale", jumpTo(4, 300))
	assert.Contains(t, text, "Trident")
}
