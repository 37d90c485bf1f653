// Package forecast follows a regular series and predicts its next steps, by ARIMA or by a naive forecast where that has done better.
// It has no clock and no goroutines: the same values give the same forecasts.
package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/arima"
)

// LeastPoints is the number of values that the first forecast needs.
const LeastPoints = 8

// ErrTooFew says that there is no forecast yet, or none any more after a gap as long as the whole history.
var ErrTooFew = errors.New("too few points to forecast")

// Options has a useful zero value.
type Options struct {
	// Seasons are candidates, in steps. One is taken up after two of its cycles, if it helps. With nil they are found in the series,
	// and with an empty list there is none.
	Seasons []int
	// Stagger, from 0 to 1, brings fits forward. Forecasters that start together should differ in it, or they will all fit in one step.
	Stagger float64
}

// Point is the forecast for a step, with its 95% interval.
type Point struct{ Value, Low, High float64 }

// Forecast is the next steps, and how they were made.
type Forecast struct {
	Points []Point
	// Method is a model such as "ARIMA(2,1,1)(0,1,1)[336]", LastValue, LastSeason or Trend.
	Method string
	// Season is in steps, and 0 if none is in use.
	Season int
	// Error is the method's recent mean absolute error, one step ahead. ModelError is ARIMA's, and NaiveError that of Naive, the best
	// of the others. The points on which the first model of a season was fitted count among them.
	Error, ModelError, NaiveError float64
	Naive                         string
}

// Forecaster follows one series. It is not safe for concurrent use.
type Forecaster struct {
	options Options
	history history
	// gap counts the unknown steps since the history's last value.
	gap      int
	negative bool

	model     *arima.Model
	predictor *arima.Predictor
	records   records
	schedule  schedule
}

// New starts without history.
func New(options Options) *Forecaster {
	options.Seasons = slices.DeleteFunc(slices.Clone(options.Seasons), func(season int) bool { return season < 2 })
	slices.Sort(options.Seasons)
	return &Forecaster{options: options, history: history{limit: historyLimit(options.Seasons)}}
}

// Observe takes the next step. NaN, like any value too large to be a measurement, is a gap.
func (f *Forecaster) Observe(value float64) {
	if isKnown(value) && f.model != nil {
		f.follow(value)
	}
	if !f.keep(value) {
		return
	}
	switch f.schedule.tick(f.records.modelIsLost()) {
	case search:
		f.search()
	case refit:
		f.refit()
	}
}

// ObserveAll takes many steps with a single search, at their end.
func (f *Forecaster) ObserveAll(values []float64) {
	for _, value := range values {
		f.keep(value)
	}
	f.model, f.schedule = nil, schedule{}
	f.search()
}

func isKnown(value float64) bool { return math.Abs(value) <= arima.Largest/10 }

func (f *Forecaster) keep(value float64) (known bool) {
	if isKnown(value) {
		f.history.add(f.gap, value)
		f.gap, f.negative = 0, f.negative || value < 0
		return true
	}
	if f.gap++; f.gap >= f.history.limit {
		*f = Forecaster{options: f.options, history: history{limit: f.history.limit}, negative: f.negative}
	}
	return false
}

// follow scores each method on a value, and moves the model up to it.
func (f *Forecaster) follow(value float64) {
	expected := f.predictor.Next()
	if f.gap > 0 {
		// The surprise is spread over the gap. The model would take it for a sudden jump otherwise, and might carry that on.
		path := f.predictor.Forecast(f.gap + 1)
		expected = path[f.gap].Value
		for i, p := range path[:f.gap] {
			f.predictor.Observe(p.Value + (value-expected)*float64(i+1)/float64(f.gap+1))
		}
	}
	f.predictor.Observe(value)
	f.score(f.history.values, f.gap, expected, value)
}

func (f *Forecaster) score(past []float64, gap int, byARIMA, value float64) {
	for m := range methods {
		forecast := byARIMA
		if m != byModel {
			forecast = f.naive(m, past, gap).Value
		}
		f.records[m].add(math.Abs(value-f.possible(forecast)) / math.Sqrt(float64(gap+1)))
	}
}

func (f *Forecaster) possible(value float64) float64 {
	if f.negative {
		return value
	}
	return max(0, value)
}

// Forecast predicts the steps after the last that was observed, be that a value or a gap.
func (f *Forecaster) Forecast(horizon int) (Forecast, error) {
	if horizon < 1 {
		return Forecast{}, fmt.Errorf("a forecast is for at least 1 step, not %d", horizon)
	}
	if f.model == nil {
		return Forecast{}, fmt.Errorf("%w: it takes %d, and there are %d", ErrTooFew, LeastPoints, f.history.known())
	}
	chosen, naive := f.records.choose()
	result := Forecast{
		Points: make([]Point, horizon), Method: f.name(chosen), Season: f.model.Order.Season, Naive: f.name(naive),
		Error: f.records[chosen].usual.value, ModelError: f.records[byModel].usual.value, NaiveError: f.records[naive].usual.value,
	}
	// The method says how an interval grows with the horizon, and its record how wide it starts: real errors are neither normal nor steady.
	path := f.predict(chosen, f.gap+horizon)
	for h, p := range path[f.gap:] {
		margin := f.records[chosen].margin() * (p.Deviation / path[0].Deviation)
		result.Points[h] = Point{Value: f.possible(p.Value), Low: f.possible(p.Value - margin), High: f.possible(p.Value) + margin}
	}
	return result, nil
}
