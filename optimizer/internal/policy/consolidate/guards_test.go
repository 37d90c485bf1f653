package consolidate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestGuardsKeepHostsOnAndSayWhy(t *testing.T) {
	for reason, c := range map[string]struct {
		settings sim.Conf
		nodes    int
	}{
		"without the reserve": {sim.Conf{"stormvane.consolidate.spare.nodes": "2"}, 3},
		"it runs Nimbus or ZooKeeper": {
			sim.Conf{
				"nimbus.seeds": `["n0.example.com"]`, "storm.zookeeper.servers": `["n1"]`,
				"stormvane.consolidate.keep": "n2",
			}, 3,
		},
		"disruption budget":                    {sim.Conf{"stormvane.consolidate.max.restarts.per.hour": "1"}, 4},
		"pays only after":                      {sim.Conf{"stormvane.consolidate.restart.cost.secs": "3600"}, 4},
		"no commands to release and wake":      {sim.Conf{settings.KeyWake: ""}, 4},
		"waits for the freeze window":          {sim.Conf{"stormvane.freeze": "Mon-Sun"}, 4},
		"stormvane.consolidate is off":         {sim.Conf{"stormvane.consolidate": "false"}, 4},
		"see stormvane.consolidate.max.nodes.": {sim.Conf{"stormvane.consolidate.max.nodes.percent": "0"}, 4},
	} {
		s := sim.Quiet(t, c.settings)
		s.Run(3 * time.Hour)
		requireNodes(s, c.nodes)
		assert.Contains(t, s.NodeReasons(), reason)
	}
}

func TestHardRulesAndPinsAreKept(t *testing.T) {
	for key, c := range map[string]struct {
		value string
		nodes int
	}{"pinned": {"true", 4}, "max.workers.per.host": {"2", 2}, "distribution": {"spread", 4}} {
		topology := sim.Burner("t", 4)
		topology.Conf["topology.stormvane."+key] = c.value
		s := sim.New(t, topology, 200, sim.Consolidating(4, nil))
		s.Run(3 * time.Hour)
		requireNodes(s, c.nodes)
	}
}

func TestUnknownLoadAndAPauseReleaseNothing(t *testing.T) {
	s := sim.Quiet(t, nil)
	s.Silence(2 * time.Hour)
	s.Run(2 * time.Hour)
	assert.Equal(t, api.Unknown, sim.Get[api.Consolidation](s, "nodes").Nodes[0].Class)
	s.Post("pause", nil)
	s.Run(2 * time.Hour)
	assert.Empty(t, s.Commands())
	assert.Empty(t, s.Trail())
}
