package arima

import (
	"math"
	"slices"
)

// Predictor follows a series with a model's coefficients.
type Predictor struct {
	model                *Model
	ar, ma, differencing lags
	filter               *filter
	state                []float64
	// recent holds the values that differencing needs, or all while there are fewer.
	recent []float64
}

// Prediction is the expected value of a step, and its standard deviation.
type Prediction struct{ Value, Deviation float64 }

// Interval holds the value with a probability of 95%, if the model is right.
func (p Prediction) Interval() (low, high float64) {
	const z = 1.959964
	return p.Value - z*p.Deviation, p.Value + z*p.Deviation
}

// Predictor has seen nothing yet: give it the series from the start.
func (m *Model) Predictor() *Predictor {
	p := &Predictor{model: m, differencing: m.Order.differencing()}
	p.ar, p.ma = m.estimate.multiplied()
	p.filter = newFilter(p.ar, p.ma)
	p.state = make([]float64, len(p.filter.gain))
	return p
}

func (p *Predictor) ready() bool { return len(p.recent) == p.model.Order.lost() }

// Next is the expected next value. It is NaN until differencing has the values that it needs.
func (p *Predictor) Next() float64 {
	if !p.ready() {
		return math.NaN()
	}
	return p.differencing.next(p.recent) + p.model.Mean + p.state[0]
}

// Observe takes the next value, in time linear in the model's longest lag.
func (p *Predictor) Observe(value float64) {
	if !p.ready() {
		p.recent = append(p.recent, value)
		return
	}
	p.filter.correct(p.state, value-p.differencing.next(p.recent)-p.model.Mean)
	p.filter.advance()
	p.recent = append(p.recent, value)[1:]
}

// Forecast predicts the next steps, or returns nil while Next is NaN. Deviations take the coefficients for known, and weigh later shocks
// as a filter does that has settled.
func (p *Predictor) Forecast(horizon int) []Prediction {
	if !p.ready() {
		return nil
	}
	differenced := slices.Clip(p.state)
	for len(differenced) < horizon {
		differenced = append(differenced, flushed(p.ar.next(differenced)))
	}
	predictions, variance := make([]Prediction, horizon), 0.0
	for h, weight := range p.shockWeights(horizon) {
		value := differenced[h] + p.model.Mean
		for _, t := range p.differencing {
			if t.lag <= h {
				value -= t.weight * predictions[h-t.lag].Value
			} else {
				value -= t.weight * p.recent[len(p.recent)+h-t.lag]
			}
		}
		variance += weight * weight * p.filter.variance * p.model.Variance
		predictions[h] = Prediction{value, math.Sqrt(variance)}
	}
	return predictions
}

// shockWeights is the series' response to one shock.
func (p *Predictor) shockWeights(count int) []float64 {
	weights := make([]float64, count)
	for _, t := range append(lags{{0, 1}}, p.ma...) {
		if t.lag < count {
			weights[t.lag] += t.weight
		}
	}
	feedback := p.ar.times(p.differencing)
	for h := range weights {
		for _, t := range feedback {
			if t.lag <= h {
				weights[h] -= t.weight * weights[h-t.lag]
			}
		}
	}
	return weights
}
