package autoscale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

var packings = []string{"workers", "resources"}

func packed(packing string) func(*world.Config) {
	return func(c *world.Config) { c.Settings["stormvane.packing"] = packing }
}

// unsplittable is a pipeline whose owner has not said that it may have several workers.
func unsplittable(executors, tasks int) world.Topology {
	topology := sim.Pipeline(executors, tasks)
	delete(topology.Conf, sim.MaxWorkers)
	topology.Conf["topology.worker.max.heap.size.mb"] = "768"
	return topology
}

func smallestHeapMB(s *sim.Sim) int {
	const requestMB = 128
	fewest := len(s.Current().Workers[0].Executors)
	for _, w := range s.Current().Workers {
		fewest = min(fewest, len(w.Executors))
	}
	return requestMB * fewest
}

func TestShrinkLeavesEachWorkerTwiceItsLiveHeap(t *testing.T) {
	for _, packing := range packings {
		topology := sim.Pipeline(12, 12)
		topology.LiveHeapMB = 500
		s := sim.New(t, topology, 100, packed(packing))
		s.Run(3 * time.Hour)
		assert.Less(t, s.Work(), 12, packing)
		assert.GreaterOrEqual(t, smallestHeapMB(s), 1000, packing)
		assert.Contains(t, s.Advice(), "MB of heap", packing)
	}
}

func TestShrinkTakesNoHeapWhileTheLiveHeapIsUnknown(t *testing.T) {
	for _, packing := range packings {
		s := sim.New(t, sim.Pipeline(12, 12), 100, packed(packing))
		s.OnReport = func(r *exchange.Report) { r.LiveHeapBytes = nil }
		s.Run(2 * time.Hour)
		assert.Empty(t, s.Writes(), packing)
		assert.Contains(t, s.Advice(), "live heap is unknown", packing)
	}
}

func TestSpoutIsNeverShrunk(t *testing.T) {
	topology := sim.Pipeline(8, 8)
	topology.Components[0].Executors = 12
	s := sim.New(t, topology, 100)
	s.Run(3 * time.Hour)
	assert.Equal(t, map[string]int{"read": 12, "work": 2}, s.Current().Executors)
}

func TestOneWorkerIsSplitOnlyOnItsOwnersWord(t *testing.T) {
	for _, packing := range packings {
		for _, word := range []string{"none", "consent to a copy", "setting", "flag"} {
			topology := unsplittable(1, 32)
			topology.Components[1].CPU, topology.Components[1].Blocked = 2*ms, 0
			if packing == "resources" {
				// Here it is the heap cap that makes more executors need more workers.
				topology.Components[1].CPU, topology.Components[1].Blocked = ms/10, 2*ms
			}
			switch word {
			case "setting":
				topology.Conf[sim.MaxWorkers] = "8"
			case "consent to a copy":
				topology.Conf["topology.stormvane.replace.consent"] = "true"
			}
			s := sim.New(t, topology, 3000, packed(packing), func(c *world.Config) {
				c.Settings["stormvane.relocate"], c.Settings["stormvane.consolidate"] = "act", "act"
			})
			s.Step()
			s.Post("topologies/t/scale", api.ScaleRequest{Apply: true, Consent: word == "flag"})
			most := 0
			for range 300 {
				s.Step()
				most = max(most, len(s.Current().Workers))
			}
			assert.Greater(t, s.Work(), 1, "%s, %s", packing, word)
			if word == "setting" || word == "flag" {
				assert.Greater(t, most, 1, "%s, %s", packing, word)
				continue
			}
			assert.Equal(t, 1, most, "%s, %s", packing, word)
			assert.Contains(t, s.Advice(), sim.MaxWorkers, packing)
			assert.NotContains(t, s.Advice(), "Add nodes", packing)
		}
	}
}

func TestBoundOfAnUnknownComponentIsReportedAndTheOthersHold(t *testing.T) {
	topology := sim.Pipeline(2, 8)
	topology.Conf = sim.Conf{"topology.stormvane.scale.max.executors": `{"absent": 1, "work": 3}`}
	s := sim.New(t, topology, 500)
	s.Run(30 * time.Minute)
	assert.Equal(t, 3, s.Work())
	assert.Contains(t, sim.Get[api.Explanation](s, "topologies/t").Status,
		"Ignored a name in topology.stormvane.scale.max.executors")
}
