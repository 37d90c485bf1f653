package arima

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Differences is how often, up to twice, a series must be differenced until the KPSS test no longer rejects that it is stationary.
func Differences(series []float64) int {
	const most, criticalAt5Percent = 2, 0.463
	rounding := resolution * floats.Norm(series, math.Inf(1))
	for d := range most {
		if len(series) < 3 || floats.Max(series)-floats.Min(series) <= rounding || kpss(series) < criticalAt5Percent {
			return d
		}
		series = lags{{1, -1}}.apply(series)
	}
	return most
}

// kpss is Kwiatkowski, Phillips, Schmidt and Shin's statistic for stationarity around a level.
func kpss(series []float64) float64 {
	n := float64(len(series))
	centred := slices.Clone(series)
	floats.AddConst(-stat.Mean(series, nil), centred)
	// So short a window lets the test see a ramp in a dozen points.
	window := int(3 * math.Sqrt(n) / 13)
	longRun := floats.Dot(centred, centred)
	for lag := 1; lag <= window; lag++ {
		longRun += 2 * (1 - float64(lag)/float64(window+1)) * floats.Dot(centred[lag:], centred[:len(centred)-lag])
	}
	sums := floats.CumSum(centred, centred)
	return floats.Dot(sums, sums) / (n * longRun)
}
