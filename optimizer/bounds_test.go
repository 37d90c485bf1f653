package optimizer_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

const maxWorkers = "topology.stormvane.scale.max.workers"

var packings = []string{"workers", "resources"}

func packed(packing string) func(*world.Config) {
	return func(c *world.Config) { c.Settings["stormvane.packing"] = packing }
}

// unsplittable is a pipeline whose owner has not said that it may have several workers.
func unsplittable(executors, tasks int) world.Topology {
	topology := pipeline(executors, tasks)
	delete(topology.Conf, maxWorkers)
	topology.Conf["topology.worker.max.heap.size.mb"] = "768"
	return topology
}

func (s *sim) smallestHeapMB() int {
	const requestMB = 128
	fewest := len(s.Current().Workers[0].Executors)
	for _, w := range s.Current().Workers {
		fewest = min(fewest, len(w.Executors))
	}
	return requestMB * fewest
}

func TestShrinkLeavesEachWorkerTwiceItsLiveHeap(t *testing.T) {
	for _, packing := range packings {
		topology := pipeline(12, 12)
		topology.LiveHeapMB = 500
		s := newSim(t, topology, 100, packed(packing))
		s.run(3 * time.Hour)
		assert.Less(t, s.work(), 12, packing)
		assert.GreaterOrEqual(t, s.smallestHeapMB(), 1000, packing)
		assert.Contains(t, s.advice(), "MB of heap", packing)
	}
}

func TestShrinkTakesNoHeapWhileTheLiveHeapIsUnknown(t *testing.T) {
	for _, packing := range packings {
		topology := pipeline(12, 12)
		topology.HeapUnreported = true
		s := newSim(t, topology, 100, packed(packing))
		s.run(2 * time.Hour)
		assert.Empty(t, s.Writes(), packing)
		assert.Contains(t, s.advice(), "live heap is unknown", packing)
	}
}

func TestSpoutIsNeverShrunk(t *testing.T) {
	topology := pipeline(8, 8)
	topology.Components[0].Executors = 6
	s := newSim(t, topology, 100)
	s.run(3 * time.Hour)
	assert.Equal(t, map[string]int{"read": 6, "work": 2}, s.Current().Executors)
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
				topology.Conf[maxWorkers] = "8"
			case "consent to a copy":
				topology.Conf["topology.stormvane.replace.consent"] = "true"
			}
			s := newSim(t, topology, 3000, packed(packing), func(c *world.Config) {
				c.Settings["stormvane.relocate"], c.Settings["stormvane.consolidate"] = "act", "act"
			})
			s.step()
			s.post("topologies/t/scale", api.ScaleRequest{Apply: true, Consent: word == "flag"})
			most := 0
			for range 300 {
				s.step()
				most = max(most, len(s.Current().Workers))
			}
			assert.Greater(t, s.work(), 1, "%s, %s", packing, word)
			if word == "setting" || word == "flag" {
				assert.Greater(t, most, 1, "%s, %s", packing, word)
				continue
			}
			assert.Equal(t, 1, most, "%s, %s", packing, word)
			assert.Contains(t, s.advice(), maxWorkers, packing)
			assert.NotContains(t, s.advice(), "Add nodes", packing)
		}
	}
}

func TestJumpOutsideItsBoundsIsRefusedAndSetsNoGoal(t *testing.T) {
	const scale = "topology.stormvane.scale."
	type counts = map[string]int
	for bound, c := range map[string]struct {
		own    conf
		size   scheduler.Size
		liveMB float64
	}{
		scale + "max.workers":   {own: conf{maxWorkers: "3"}, size: scheduler.Size{Workers: 4}},
		scale + "min.workers":   {size: scheduler.Size{Workers: 1}},
		scale + "fixed":         {own: conf{scale + "fixed": "work"}, size: *jumpTo(9, 0).Size},
		scale + "max.executors": {own: conf{scale + "max.executors": "10"}, size: *jumpTo(11, 0).Size},
		scale + "min.executors": {own: conf{scale + "min.executors": "6"}, size: *jumpTo(5, 0).Size},
		"spout never shrinks":   {size: scheduler.Size{Executors: counts{"read": 1}}},
		"the whole input":       {size: scheduler.Size{Executors: counts{"read": 3}}},
		"MB of heap":            {liveMB: 350, size: *jumpTo(4, 0).Size},
	} {
		topology := unsplittable(8, 24)
		topology.Workers, topology.Conf, topology.LiveHeapMB = 2, c.own, c.liveMB
		topology.Components[0].Executors, topology.Source.Partitions = 2, 0
		s := newSim(t, topology, 300, advising)
		s.run(5 * time.Minute)
		request := api.ScaleRequest{Apply: true, Consent: true, Size: &c.size}
		code, text := s.call(http.MethodPost, "topologies/t/scale", request)
		assert.Equal(t, http.StatusConflict, code, bound)
		assert.Contains(t, text, bound)
		s.run(time.Minute)
		assert.NotContains(t, s.Record(), "goal", bound)
	}
}

func TestJumpOrCopySplitsOneWorkerOnlyOnItsOwnersWord(t *testing.T) {
	for _, packing := range packings {
		topology := unsplittable(2, 24)
		topology.Conf["topology.stormvane.replace.consent"] = "true"
		s := newSim(t, topology, 100, advising, packed(packing))
		s.run(5 * time.Minute)
		request := jumpTo(8, 550)
		request.Size.Workers = 2
		_, text := s.call(http.MethodPost, "topologies/t/scale", request)
		require.Contains(t, text, "may not be serializable", packing)
		copied := api.ReplaceRequest{Workers: 2, Executors: request.Size.Executors}
		_, text = s.call(http.MethodPost, "topologies/t/replace", copied)
		assert.Contains(t, text, "may not be serializable", packing)

		request.Consent = true
		s.post("topologies/t/scale", request)
		s.until("checking")
		assert.Greater(t, len(s.Current().Workers), 1, packing)
	}
}

func TestJumpThatBreaksTheLatencyLimitGoesBack(t *testing.T) {
	for _, whose := range []string{"owner", "admin"} {
		topology := pipeline(16, 16)
		if whose == "owner" {
			topology.Conf["topology.stormvane.scale.latency.ms"] = "25"
		}
		s := newSim(t, topology, 340, advising)
		s.run(5 * time.Minute)
		if whose == "admin" {
			s.post("topologies/t/scale", api.ScaleRequest{Apply: true, LatencyMillis: 25})
			s.run(time.Minute)
		}
		s.post("topologies/t/scale", jumpTo(4, 300))
		s.until("reverted")
		assert.Contains(t, s.trail(), "above the limit of 25", whose)
	}
}
