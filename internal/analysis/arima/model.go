package arima

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Model is an order fitted to a series.
type Model struct {
	Order                          Order
	AR, MA, SeasonalAR, SeasonalMA []float64
	// Mean is that of the differenced series, and Variance that of the shocks.
	Mean, Variance float64
	// LogLikelihood is the exact one of the differenced series, so it and BIC compare only models that difference alike.
	LogLikelihood, BIC float64

	estimate estimate
}

// Refit estimates the same order on another series, starting from this model's coefficients.
func (m *Model) Refit(series []float64) (*Model, error) {
	s, err := newSample(series, m.Order)
	if err != nil {
		return nil, err
	}
	return s.finish(s.start(m.Order, m.estimate)), nil
}

// The work of an exact likelihood is the points times the longest lag.
const (
	// Up to cheapWork, every step of a search uses it.
	cheapWork = 20_000
	// Up to bearableWork, which is a few milliseconds, a fit's last steps do. Beyond it seasons are so long that their ends hardly count,
	// and the coefficients stay at the separable likelihood's maximum.
	bearableWork = 1_000_000
)

func (s *sample) quickLikelihood(order Order) likelihood {
	if len(s.values)*order.reach() <= cheapWork {
		return exact
	}
	return separable
}

func (s *sample) finish(e estimate) *Model {
	e = s.maximize(s.quickLikelihood(e.order), e, fine)
	if work := len(s.values) * e.order.reach(); work > cheapWork && work <= bearableWork {
		e = s.maximize(exact, e, rough)
	}
	return s.model(e)
}

func (s *sample) model(e estimate) *Model {
	residuals := make([]float64, len(s.values))
	var variance float64
	// With several roots at the edge, the separable filter can hold where the exact one breaks. Zero coefficients never break it.
	for e.deviance, variance = s.evaluate(exact, e, residuals); math.IsNaN(e.deviance + variance); {
		floats.Scale(0.99, e.parameters[:e.order.coefficients()])
		e.deviance, variance = s.evaluate(exact, e, residuals)
	}
	e.deviance += 2 * float64(len(s.values)) * math.Log(s.unit)
	p := e.partials()
	m := &Model{
		Order: e.order, AR: fromPartials(p[0]), MA: fromPartials(p[1]), SeasonalAR: fromPartials(p[2]), SeasonalMA: fromPartials(p[3]),
		Mean: e.mean() * s.unit, Variance: variance * s.unit * s.unit, LogLikelihood: -e.deviance / 2, BIC: s.bic(e), estimate: e,
	}
	floats.Scale(-1, m.MA)
	floats.Scale(-1, m.SeasonalMA)
	return m
}
