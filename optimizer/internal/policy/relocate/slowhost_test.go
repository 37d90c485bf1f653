package relocate_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestSlowHostLosesItsWorkerUnderActAndDoesNotGetItBack(t *testing.T) {
	for _, c := range []struct {
		relocate, autoscale string
		leaves              bool
	}{{"act", "off", true}, {"advise", "act", true}, {"advise", "advise", false}, {"off", "act", false}} {
		topology := sim.Pipeline(6, 6)
		topology.Workers = 3
		s := sim.New(t, topology, 350, sim.BriefSearches, func(config *world.Config) {
			config.Nodes = world.Nodes(4, 4, 1)
			config.Settings["stormvane.relocate"], config.Settings["stormvane.autoscale"] = c.relocate, c.autoscale
		})
		s.Step()
		slow := s.Current().Workers[0].Supervisor
		s.Slow(slow, 3)
		s.Run(3 * time.Hour)
		stays := slices.ContainsFunc(s.Current().Workers, func(w scheduler.Worker) bool { return w.Supervisor == slow })
		assert.Equal(t, c.leaves, !stays, "%v %s", c, s.Trail())
		if c.leaves {
			assert.Equal(t, 1, s.Last().Restarts, s.Trail())
			assert.Less(t, s.Last().Backlog, 1.0)
		} else if c.relocate == "advise" {
			assert.Contains(t, s.Explain().Advice.Reasons, "It should leave "+slow+", and avoid it for a day.")
		}
	}
}
