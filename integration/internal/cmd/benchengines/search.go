package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/stormvane/stormvane/internal/analysis/engines"
)

const (
	// closeEnough is the ratio of the lowest rate that failed to the highest that held, at which a search ends.
	closeEnough = 1.35
	// mostGrowth is in seconds of latency a second.
	mostGrowth = 0.05
	leastRate  = 500
)

// shares of the sustainable rate are those at which the latency is measured, besides that rate itself.
var shares = []float64{0.5, 0.1}

// nextRate is zero once the case is done. A rate that is not for the search is one of the shares.
func nextRate(runs engines.Runs, guess int) (perSecond int, searching bool) {
	held, failed := runs.Limits()
	// Steps grow while they all go the same way.
	step := math.Pow(1.3, math.Pow(2, float64(len(runs)-1)))
	switch {
	case len(runs) == 0:
		return guess, true
	case failed == 0:
		return rounded(float64(held) * min(step, 3)), true
	case held == 0 && failed <= leastRate:
		return 0, false
	case held == 0:
		return max(leastRate, rounded(float64(failed)/min(step, 3))), true
	case float64(failed) > closeEnough*float64(held):
		return rounded(math.Sqrt(float64(held) * float64(failed))), true
	}
	for _, share := range shares {
		rate := max(idle.perSecond, rounded(share*float64(held)))
		if !slices.ContainsFunc(runs, func(r engines.Run) bool { return r.PerSecond == rate }) {
			return rate, false
		}
	}
	return 0, false
}

// rounded has two digits, as a search tells no more.
func rounded(rate float64) int {
	unit := math.Pow(10, math.Floor(math.Log10(rate))-1)
	return int(math.Round(rate/unit) * unit)
}

// grows says whether the latencies of three or more windows in a row rise by more than their scatter accounts for.
func grows(latencyMillis []float64, windowMillis int64) bool {
	times := make([]float64, len(latencyMillis))
	for i := range times {
		times[i] = float64(int64(i) * windowMillis)
	}
	start, slope := stat.LinearRegression(times, latencyMillis, nil, false)
	var squares float64
	for i, latency := range latencyMillis {
		off := latency - start - slope*times[i]
		squares += off * off
	}
	count := float64(len(times))
	standardError := math.Sqrt(squares / (count - 2) / (stat.Variance(times, nil) * (count - 1)))
	return slope > mostGrowth+standardError
}
