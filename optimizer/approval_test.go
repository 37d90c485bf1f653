package optimizer_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

func TestApprovedResizeIsOneActionAndLeavesTheModeAsItIs(t *testing.T) {
	s := newSim(t, pipeline(1, 16), 300, func(c *world.Config) { c.Settings = conf{"stormvane.consolidate": "off"} })
	s.run(15 * time.Minute)
	proposals := get[api.Proposals](s, "advice").Proposals
	require.Len(t, proposals, 1)
	assert.Positive(t, proposals[0].Gain)
	s.post("advice/"+proposals[0].ID+"/approve", nil)
	s.until("kept")
	size := s.work()
	assert.Greater(t, size, 3)
	s.SetRate(1400)
	s.run(time.Hour)
	assert.Equal(t, size, s.work())
	assert.Len(t, get[api.Proposals](s, "advice").Proposals, 1)
}

func TestReleaseIsAdvisedButNeedsTheModeThatWouldWakeTheHost(t *testing.T) {
	s := quiet(t, conf{"stormvane.consolidate": "advise"})
	s.run(time.Hour)
	p := get[api.Proposals](s, "advice").Proposals[0]
	assert.Contains(t, p.Benefit, "100 W")
	code, text := s.call(http.MethodPost, "advice/"+p.ID+"/approve", nil)
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, text, "stormvane.consolidate: act")

	s.Set("stormvane.consolidate", "act")
	s.run(4 * time.Hour)
	conditions := map[api.Condition]int{}
	for _, n := range get[api.Cluster](s, "cluster").Nodes {
		conditions[n.Condition]++
	}
	assert.Equal(t, map[api.Condition]int{api.NodeReleased: 3, api.NodeIdle: 1}, conditions)
}
