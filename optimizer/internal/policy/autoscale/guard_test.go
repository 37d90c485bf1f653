package autoscale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestByDefaultItOnlyAdvises(t *testing.T) {
	s := sim.New(t, sim.Pipeline(2, 8), 260, func(c *world.Config) { c.Settings = nil })
	s.Run(5 * time.Minute)
	assert.Empty(t, s.Writes())
	assert.Equal(t, 4, s.Scaling().Wanted.Executors["work"])
	assert.Contains(t, s.Advice(), "too few executors: work")
	assert.Contains(t, s.Advice(), "It is only advice")
	assert.NotContains(t, s.Record(), `"changes"`)
}

func TestEachGuardHoldsAChangeBackAndSaysSo(t *testing.T) {
	for reason, guard := range map[string]func(*world.Topology, *world.Config){
		"bounds allow no more than its 2": func(t *world.Topology, _ *world.Config) {
			t.Conf["topology.stormvane.scale.fixed"] = "work"
		},
		"bounds allow no more": func(t *world.Topology, _ *world.Config) {
			t.Conf["topology.stormvane.scale.max.executors"] = `{"work": 2}`
		},
		"allow no more than": func(_ *world.Topology, c *world.Config) {
			c.Settings["stormvane.scale.max.executors"] = "2"
		},
		`window "Wed-Fri"`: func(_ *world.Topology, c *world.Config) { c.Settings["stormvane.freeze"] = "Wed-Fri" },
		`window "23:00-02:00"`: func(t *world.Topology, _ *world.Config) {
			t.Conf["topology.stormvane.freeze"] = "23:00-02:00"
		},
		"It is pinned": func(t *world.Topology, _ *world.Config) {
			t.Conf["topology.stormvane.pinned"] = "true"
		},
		"only advice": func(_ *world.Topology, c *world.Config) {
			c.Settings["stormvane.autoscale.ceiling"] = "advise"
		},
		"load is unknown": func(_ *world.Topology, c *world.Config) {
			c.Stale = []world.Period{{From: time.Minute, To: time.Hour}}
		},
		"policy is not one of": func(t *world.Topology, _ *world.Config) {
			t.Conf["topology.stormvane.scale.policy"] = "best"
		},
		"no answer, so nothing changes: panic": func(t *world.Topology, c *world.Config) {
			t.Conf["topology.stormvane.scale.policy"] = "mine"
			c.Options = func(o *optimizer.Options) {
				o.Scalers = func() map[string]scheduler.Scaler {
					return map[string]scheduler.Scaler{"mine": struct{ scheduler.Scaler }{}}
				}
			}
		},
	} {
		topology := sim.Pipeline(2, 8)
		s := sim.New(t, topology, 300, func(c *world.Config) { guard(&topology, c) })
		s.Run(30 * time.Minute)
		assert.Empty(t, s.Writes(), reason)
		assert.Contains(t, s.Advice(), reason)
	}
}
