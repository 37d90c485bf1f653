package action

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/state"
)

func TestWhatATrialCountsFor(t *testing.T) {
	type figures = state.Figures
	full := figures{Rate: 1000, Cores: 2, LatencyMillis: 100, P99Millis: 200, Load: state.Saturated}
	light := figures{Rate: 1000, Cores: 2, LatencyMillis: 5, P99Millis: 10, Load: state.KeepsUp}
	for name, c := range map[string]struct {
		before figures
		change func(*figures)
		limit  float64
		better bool
	}{
		"more throughput":         {before: full, change: func(f *figures) { f.Rate = 1200 }, better: true},
		"a rise within the noise": {before: full, change: func(f *figures) { f.Rate = 1040 }},
		"more throughput at more latency": {before: full,
			change: func(f *figures) { f.Rate, f.LatencyMillis = 2000, 120 }},
		"more throughput with failures": {before: full,
			change: func(f *figures) { f.Rate, f.FailShare = 2000, 0.01 }},
		"the same rate on half the CPU": {before: full, change: func(f *figures) { f.Cores = 1 }, better: true},
		"a lower rate on half the CPU":  {before: full, change: func(f *figures) { f.Rate, f.Cores = 950, 1 }},
		"catching up with the input": {before: full,
			change: func(f *figures) { f.Load = state.KeepsUp }, better: true},
		"less CPU":                    {before: light, change: func(f *figures) { f.Cores = 1 }, better: true},
		"less CPU for less work":      {before: light, change: func(f *figures) { f.Rate, f.Cores = 700, 1 }},
		"less CPU with a longer tail": {before: light, change: func(f *figures) { f.Cores, f.P99Millis = 1, 20 }},
		"less CPU above the owner's limit": {before: light,
			change: func(f *figures) { f.Cores, f.StormsMillis = 1, 8 }, limit: 6},
		"less CPU and falling behind": {before: light,
			change: func(f *figures) { f.Cores, f.Load = 1, state.Saturated }},
	} {
		search, now := state.Search{Load: c.before.Load, Before: c.before, After: c.before}, c.before
		c.change(&now)
		gain, _ := compare(&search, &now, leastNoise)
		assert.Equal(t, c.better, gain > 1+leastNoise && harmIn(&search, &now, c.limit) == "", name)
	}
}
