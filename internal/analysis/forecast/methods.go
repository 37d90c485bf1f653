package forecast

import (
	"math"

	"github.com/stormvane/stormvane/internal/analysis/arima"
)

// The naive methods.
const (
	LastValue  = "last value"
	LastSeason = "same time last season"
	// Trend carries the latest slope on. A model that was fitted to weeks without a ramp would be late for one.
	Trend = "recent trend"
)

type method int

const (
	byModel method = iota
	byLastValue
	byLastSeason
	byTrend
	methods
)

func (f *Forecaster) name(m method) string {
	if m == byModel {
		return f.model.Order.String()
	}
	return [methods]string{byLastValue: LastValue, byLastSeason: LastSeason, byTrend: Trend}[m]
}

// predict starts after the history's last value. Only the ratios of its deviations count.
func (f *Forecaster) predict(m method, steps int) []arima.Prediction {
	if m == byModel {
		return f.predictor.Forecast(steps)
	}
	path := make([]arima.Prediction, steps)
	for h := range path {
		path[h] = f.naive(m, f.history.values, h)
	}
	return path
}

// naive predicts the step that follows past and the skipped steps.
func (f *Forecaster) naive(m method, past []float64, skipped int) arima.Prediction {
	const trendSteps = 4
	last, ahead := len(past)-1, float64(skipped+1)
	switch season := f.model.Order.Season; {
	case m == byLastSeason && season > 0:
		return arima.Prediction{Value: lastSeason(past, season, skipped), Deviation: math.Sqrt(float64(skipped/season + 1))}
	case m == byTrend:
		from := max(0, last-trendSteps)
		for math.IsNaN(past[from]) {
			from++
		}
		slope := (past[last] - past[from]) / float64(max(1, last-from))
		return arima.Prediction{Value: past[last] + ahead*slope, Deviation: math.Sqrt(ahead * (1 + ahead/trendSteps))}
	}
	return arima.Prediction{Value: past[last], Deviation: math.Sqrt(ahead)}
}

// lastSeason is the latest known value in the same phase. Failing that, it is the last.
func lastSeason(past []float64, season, skipped int) float64 {
	for i := len(past) - season + skipped%season; i >= 0; i -= season {
		if !math.IsNaN(past[i]) {
			return past[i]
		}
	}
	return past[len(past)-1]
}
