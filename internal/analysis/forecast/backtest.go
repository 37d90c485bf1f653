package forecast

import (
	"fmt"
	"math"
)

// Accuracy is how a Forecaster did on a series, one step ahead.
type Accuracy struct {
	// Scored counts the steps that had both a forecast and a value.
	Scored int `json:"scored"`
	// Error and LastValueError are mean absolute errors on those steps.
	Error          float64 `json:"error"`
	LastValueError float64 `json:"last_value_error"`
	// CoveredPercent of the values lay within their intervals, and NaivePercent were forecast by a naive method.
	CoveredPercent float64 `json:"covered_percent"`
	NaivePercent   float64 `json:"naive_percent"`
	// Forecasts has one for each step of the series, which is NaN where there was none.
	Forecasts []Point `json:"-"`
}

// Backtest starts a Forecaster without history, and asks it for each step before it shows it the value.
func Backtest(values []float64, options Options) (Accuracy, error) {
	var a Accuracy
	f, last := New(options), 0.0
	for _, value := range values {
		p := Point{math.NaN(), math.NaN(), math.NaN()}
		if next, err := f.Forecast(1); err == nil {
			if p = next.Points[0]; isKnown(value) {
				a.add(next, last, value)
			}
		}
		a.Forecasts = append(a.Forecasts, p)
		if f.Observe(value); isKnown(value) {
			last = value
		}
	}
	if a.Scored == 0 {
		return a, fmt.Errorf("%w: a backtest takes more than %d", ErrTooFew, LeastPoints)
	}
	for _, sum := range []*float64{&a.Error, &a.LastValueError, &a.CoveredPercent, &a.NaivePercent} {
		*sum /= float64(a.Scored)
	}
	return a, nil
}

func (a *Accuracy) add(next Forecast, last, value float64) {
	p := next.Points[0]
	a.Scored++
	a.Error += math.Abs(value - p.Value)
	a.LastValueError += math.Abs(value - last)
	if p.Low <= value && value <= p.High {
		a.CoveredPercent += 100
	}
	if next.Method == next.Naive {
		a.NaivePercent += 100
	}
}
