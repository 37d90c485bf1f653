package autoscale_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestJumpOutsideItsBoundsIsRefusedAndSetsNoGoal(t *testing.T) {
	const scale = "topology.stormvane.scale."
	type counts = map[string]int
	for bound, c := range map[string]struct {
		own    sim.Conf
		size   scheduler.Size
		liveMB float64
	}{
		scale + "max.workers":   {own: sim.Conf{sim.MaxWorkers: "3"}, size: scheduler.Size{Workers: 4}},
		scale + "min.workers":   {size: scheduler.Size{Workers: 1}},
		scale + "fixed":         {own: sim.Conf{scale + "fixed": "work"}, size: *sim.JumpTo(9, 0).Size},
		scale + "max.executors": {own: sim.Conf{scale + "max.executors": "10"}, size: *sim.JumpTo(11, 0).Size},
		scale + "min.executors": {own: sim.Conf{scale + "min.executors": "6"}, size: *sim.JumpTo(5, 0).Size},
		"spout never shrinks":   {size: scheduler.Size{Executors: counts{"read": 1}}},
		"the whole input":       {size: scheduler.Size{Executors: counts{"read": 3}}},
		"MB of heap":            {liveMB: 350, size: *sim.JumpTo(4, 0).Size},
	} {
		topology := unsplittable(8, 24)
		topology.Workers, topology.Conf, topology.LiveHeapMB = 2, c.own, c.liveMB
		topology.Components[0].Executors, topology.Source.Partitions = 2, 0
		s := sim.New(t, topology, 300, sim.Advising)
		s.Run(5 * time.Minute)
		request := api.ScaleRequest{Apply: true, Consent: true, Size: &c.size}
		code, text := s.Call(http.MethodPost, "topologies/t/scale", request)
		assert.Equal(t, http.StatusConflict, code, bound)
		assert.Contains(t, text, bound)
		s.Run(time.Minute)
		assert.NotContains(t, s.Record(), "goal", bound)
	}
}

func TestJumpOrCopySplitsOneWorkerOnlyOnItsOwnersWord(t *testing.T) {
	for _, packing := range packings {
		topology := unsplittable(2, 24)
		topology.Conf["topology.stormvane.replace.consent"] = "true"
		s := sim.New(t, topology, 100, sim.Advising, packed(packing))
		s.Run(5 * time.Minute)
		request := sim.JumpTo(8, 550)
		request.Size.Workers = 2
		_, text := s.Call(http.MethodPost, "topologies/t/scale", request)
		require.Contains(t, text, "may not be serializable", packing)
		copied := api.ReplaceRequest{Workers: 2, Executors: request.Size.Executors}
		_, text = s.Call(http.MethodPost, "topologies/t/replace", copied)
		assert.Contains(t, text, "may not be serializable", packing)

		request.Consent = true
		s.Post("topologies/t/scale", request)
		s.Until("checking")
		assert.Greater(t, len(s.Current().Workers), 1, packing)
	}
}

func TestJumpThatBreaksTheLatencyLimitGoesBack(t *testing.T) {
	for _, whose := range []string{"owner", "admin"} {
		topology := sim.Pipeline(16, 16)
		if whose == "owner" {
			topology.Conf["topology.stormvane.scale.latency.ms"] = "25"
		}
		s := sim.New(t, topology, 340, sim.Advising)
		s.Run(5 * time.Minute)
		if whose == "admin" {
			s.Post("topologies/t/scale", api.ScaleRequest{Apply: true, LatencyMillis: 25})
			s.Run(time.Minute)
		}
		s.Post("topologies/t/scale", sim.JumpTo(4, 300))
		s.Until("reverted")
		assert.Contains(t, s.Trail(), "above the limit of 25", whose)
	}
}
