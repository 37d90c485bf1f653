package forecast

import (
	"math"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/arima"
)

// trial is a model that has followed the history.
type trial struct {
	model     *arima.Model
	predictor *arima.Predictor
	// expected has the one-step forecast for each step of the history.
	expected []float64
	// misses sums the absolute errors of the forecasts made in the later half of the history.
	misses, forecasts float64
}

// judgedSteps is how far ahead seasons are compared. In a noisy series they gain little on the next step, and much on those after it.
const judgedSteps = 6

// try fits to as much of the history as the season needs. It returns nil if that is too short.
func (f *Forecaster) try(season int, fit func([]float64) (*arima.Model, error)) *trial {
	values := f.history.filled(season)
	model, err := fit(values[max(0, len(values)-max(plainPoints, 2*keptCycles*season)):])
	if err != nil {
		return nil
	}
	t := &trial{model: model, predictor: model.Predictor(), expected: make([]float64, len(values))}
	for i, value := range values {
		t.expected[i] = t.predictor.Next()
		if i >= len(values)/2 {
			t.judge(f.history.values[i:min(i+judgedSteps, len(values))])
		}
		t.predictor.Observe(value)
	}
	return t
}

func (t *trial) judge(coming []float64) {
	for h, p := range t.predictor.Forecast(len(coming)) {
		if !math.IsNaN(coming[h]) {
			t.misses += math.Abs(coming[h] - p.Value)
		}
	}
	t.forecasts++
}

// search selects a model without a season and one for each candidate. BIC cannot compare them, because they difference differently,
// so their errors on the later half of the history do.
func (f *Forecaster) search() {
	if f.history.known() < LeastPoints {
		return
	}
	var best *trial
	for _, season := range f.seasons() {
		t := f.try(season, func(values []float64) (*arima.Model, error) { return arima.Select(values, season) })
		if t == nil {
			continue
		}
		// A longer season must gain more than luck would.
		if best == nil || t.misses*(1+1/math.Sqrt(t.forecasts)) < best.misses {
			best = t
		}
	}
	f.adopt(best)
	f.schedule.fitted(search, &f.history, f.options.Stagger)
}

func (f *Forecaster) refit() {
	// A long gap can push all but a few values out of the history.
	if f.history.known() < LeastPoints {
		return
	}
	f.adopt(f.try(f.model.Order.Season, f.model.Refit))
	f.schedule.fitted(refit, &f.history, f.options.Stagger)
}

// seasons starts with 0, for none.
func (f *Forecaster) seasons() []int {
	seasons := f.options.Seasons
	if seasons == nil {
		seasons = findSeasons(f.history.filled(0))
		if f.model != nil {
			seasons = append(seasons, f.model.Order.Season)
		}
	}
	seasons = slices.Compact(slices.Sorted(slices.Values(append([]int{0}, seasons...))))
	return slices.DeleteFunc(seasons, func(season int) bool { return season > LongestSeason(len(f.history.values)) })
}

// LongestSeason is the longest that so many steps allow. It and two plain differences must fit into their first half.
func LongestSeason(steps int) int { return max(0, steps/2-2) }

// adopt keeps the records, which were earned on values that no fit had seen, unless they are of another season.
func (f *Forecaster) adopt(t *trial) {
	if t == nil {
		return
	}
	stale := f.model == nil || f.model.Order.Season != t.model.Order.Season
	f.model, f.predictor = t.model, t.predictor
	if !stale {
		return
	}
	f.records = records{}
	values, before := f.history.values, 0
	for i := 1; i < len(values); i++ {
		if math.IsNaN(values[i]) {
			continue
		}
		// After a gap, the trial had the advantage of a bridge that leads to the value.
		if gap := i - before - 1; !math.IsNaN(t.expected[i]) && (gap == 0 || f.records[byModel].usual.count < LeastPoints) {
			f.score(values[:before+1], gap, t.expected[i], values[i])
		}
		before = i
	}
}
