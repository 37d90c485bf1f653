package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/engines"
)

func TestASearchClosesInOnTheLimitFromAnyGuess(t *testing.T) {
	for limit := 600; limit < 5_000_000; limit = limit * 7 / 5 {
		var runs engines.Runs
		for rate, _ := nextRate(runs, 50_000); rate > 0; rate, _ = nextRate(runs, 0) {
			runs = append(runs, engines.Run{PerSecond: rate, KeepsUp: rate <= limit})
			require.Less(t, len(runs), 14)
		}
		held, failed := runs.Limits()
		assert.True(t, held <= limit && limit < failed && float64(failed) <= closeEnough*float64(held), "%d: %v", limit, runs)
	}
}

func TestLatencyGrowsOnlyByMoreThanItsScatter(t *testing.T) {
	assert.True(t, grows([]float64{300, 1400, 2300}, 10_000))
	assert.False(t, grows([]float64{3000, 3100, 3300}, 10_000))
	assert.False(t, grows([]float64{900, 1700, 800, 1800, 1000, 1900, 1100, 1600, 1700}, 1000))
}
