package consolidate_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func nodesOn(s *sim.Sim) (on int, busiest float64) {
	for _, n := range s.Nodes() {
		if busiest = max(busiest, n.Wanted); n.On {
			on++
		}
	}
	return on, busiest
}

func requireNodes(s *sim.Sim, want int) {
	s.T.Helper()
	on, busiest := nodesOn(s)
	require.Equal(s.T, want, on, "%s\n%s\n%s", s.Commands(), s.NodeReasons(), s.Trail())
	require.LessOrEqual(s.T, busiest, 0.9, s.NodeReasons())
}

func TestEighteenNodesWithOneOverloadedAndTwoSurplusEndOnSixteen(t *testing.T) {
	advising := sim.Conf{"stormvane.consolidate": "advise", "stormvane.consolidate.spare.nodes": "1"}
	s := sim.New(t, sim.Burner("t", 1), 0, sim.Consolidating(18, advising))
	jobs := []*world.Job{s.Job}
	for i := 1; i < 3*18; i++ {
		job, err := s.Submit(sim.Burner(fmt.Sprint("t", i), 1))
		require.NoError(t, err)
		jobs = append(jobs, job)
	}
	s.Step()
	for _, job := range jobs {
		rate, special := map[string]float64{"n4": 320, "n9": 50, "n15": 70}[job.Current().Workers[0].Supervisor]
		if job.SetRate(rate); !special {
			job.SetRate(150)
		}
	}
	s.Run(time.Hour)
	classes := map[api.NodeClass]int{}
	for _, n := range sim.Get[api.Consolidation](s, "nodes").Nodes {
		classes[n.Class]++
	}
	require.Equal(t, map[api.NodeClass]int{api.Overloaded: 1, api.Surplus: 2, api.Normal: 15}, classes)
	assert.Contains(t, s.NodeReasons(), "It is only advice")
	assert.True(t, sim.Get[api.Status](s, "status").ConsolidationAdvised)
	require.Empty(t, s.Trail())

	s.Set("stormvane.consolidate", "act")
	s.Run(2 * time.Hour)
	requireNodes(s, 16)
	assert.ElementsMatch(t, []string{"release n9", "release n15"}, s.Commands())
	steps := len(s.Steps)
	s.Run(6 * time.Hour)
	assert.Len(t, s.Steps, steps, "it stays still")

	energy := sim.Get[api.Energy](s, "energy")
	assert.InDelta(t, 2*100*7.5, energy.Total.ModelledSavedWh, 100)
	assert.InDelta(t, 16*100+100*(15*0.45+0.96+0.15+0.21), energy.Total.Watts, 5)
	assert.Zero(t, energy.Total.MeasuredWh)
	var ofTopologies float64
	for _, use := range energy.Topologies {
		ofTopologies += use.Watts
	}
	assert.InDelta(t, energy.Total.Watts, ofTopologies, 1)
}

func TestNodesFollowTheLoadDownAndUpAcrossCrashes(t *testing.T) {
	for _, crashEvery := range []int{math.MaxInt, 47} {
		s := sim.Quiet(t, nil)
		run := func(d time.Duration) {
			for i := range int(d / (30 * time.Second)) {
				if s.Step(); i%crashEvery == crashEvery-1 {
					s.Crash()
				}
			}
		}
		run(4 * time.Hour)
		requireNodes(s, 1)
		s.SetRate(2800)
		run(2 * time.Hour)
		requireNodes(s, 4)
		assert.Zero(t, s.Last().Backlog)
	}
}

func TestAnySteadyLoadComesToRestWithoutOverload(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		workers := rapid.IntRange(2, 6).Draw(r, "workers")
		spare := sim.Conf{"stormvane.consolidate.spare.nodes": fmt.Sprint(rapid.IntRange(0, 1).Draw(r, "spare"))}
		s := sim.New(t, sim.Burner("t", workers), 0, sim.Consolidating(3, spare),
			func(c *world.Config) { c.Step, c.LoadNoise, c.MeasurementNoise = 2*time.Minute, 0.02, 0.02 })
		for range 2 {
			s.SetRate(rapid.Float64Range(10, 1500).Draw(r, "rate"))
			s.Run(2 * time.Hour)
		}
		before := slices.Concat(s.Steps, s.Commands())
		s.Run(3 * time.Hour)
		// Noise may tip a load that lies on a threshold, once.
		require.LessOrEqual(r, len(s.Steps)+len(s.Commands())-len(before), 4, "%s\n%s", s.Trail(), s.Commands())
		_, busiest := nodesOn(s)
		require.Less(r, busiest, 0.97)
	})
}
