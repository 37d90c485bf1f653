package autoscale_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

// sketched has work's first task get a share of the tuples beyond the others. Its workers report that as so many equal keys.
func sketched(t *testing.T, executors, tasks int, rate, share float64, keys int) *sim.Sim {
	topology := sim.Pipeline(executors, tasks)
	topology.Components[1].Inputs = []world.Input{{From: "read", Keyed: true, HotShare: share}}
	s := sim.New(t, topology, rate)
	s.OnReport = func(r *exchange.Report) {
		// The acker and the spout come first.
		const first = 3
		all := 100 * r.Uptime.Seconds()
		r.CountsKeys = true
		for _, e := range r.Executors {
			for task := max(first, e.FirstTask); task <= min(e.LastTask, first+tasks-1); task++ {
				sketch := exchange.KeyCounts{Task: task, Source: "read", Stream: "default", Tuples: int64(all * (1 - share) / float64(tasks))}
				for key := 0; key < keys && task == first; key++ {
					own := int64(all * share / float64(keys))
					sketch.Counts, sketch.Tuples = sketch.Counts.Append(1, uint64(own)), sketch.Tuples+own
				}
				sketch.Samples = sketch.Tuples
				r.Keys = append(r.Keys, sketch)
			}
		}
	}
	return s
}

func TestABoltGrowsNoFurtherThanItsHottestKeyAllows(t *testing.T) {
	s := sketched(t, 2, 64, 300, 0.4, 1)
	s.Run(time.Hour)
	assert.Equal(t, 6, s.Work(), s.Trail())
	assert.Contains(t, s.Advice(), "skew: One key has 40% of the tuples that work gets from read, so more executors would not help. "+
		"Partial-key grouping would: the hottest of 64 tasks would get about 20%, not 41%.")

	inputs := sim.Get[api.KeyedInputs](s, "topologies/t/keys").Inputs
	require.Len(t, inputs, 1)
	assert.Equal(t, s.Work(), inputs[0].Keys.Scale().Useful, "advise gives the same answer")
}

func TestKeysThatCollideInATaskAreToldFromOneHotKey(t *testing.T) {
	hot, colliding := sketched(t, 8, 8, 190, 0.5, 1), sketched(t, 8, 8, 190, 0.5, 10)
	hot.Run(10 * time.Minute)
	colliding.Run(10 * time.Minute)
	assert.Contains(t, hot.Advice(), "One key has 50%")
	assert.NotContains(t, hot.Advice(), "submit it again")
	assert.Regexp(t, `Keys collide in work: executor \S+ gets 56% of its tuples, though no key from read has more than 5%. More tasks`,
		colliding.Advice())
	assert.Contains(t, colliding.Advice(), "submit it again with")
	assert.NotContains(t, colliding.Advice(), "would not help")
}

func TestEvenKeysLetABoltGrowAsWithoutASketch(t *testing.T) {
	with, without := sketched(t, 2, 32, 500, 0, 0), sketched(t, 2, 32, 500, 0, 0)
	without.OnReport = nil
	with.Run(time.Hour)
	without.Run(time.Hour)
	assert.Greater(t, with.Work(), 5)
	assert.Equal(t, without.Work(), with.Work())
	assert.NotContains(t, with.Advice(), "skew")
}
