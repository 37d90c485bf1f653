package arima

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// ErrTooShort is for a series that has fewer points than its model needs.
var ErrTooShort = errors.New("the series is too short")

// Largest bounds a series' values, so that their squares can be summed.
const Largest = 1e100

// resolution is the share of a series' largest value below which differences are taken for rounding. It keeps the likelihood of a
// constant or of a straight line finite.
const resolution = 1e-9

// sample is a differenced series, in units that make it about 1.
type sample struct {
	values []float64
	unit   float64
	// leastVariance is in those units.
	leastVariance float64
}

func newSample(series []float64, order Order) (*sample, error) {
	if err := order.check(); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(series, func(v float64) bool { return !(math.Abs(v) <= Largest) }); i >= 0 {
		return nil, fmt.Errorf("point %d of the series is %v: fill gaps, and keep values within ±%v", i, series[i], Largest)
	}
	if needed := order.lost() + order.parameters() + 2; len(series) < needed {
		return nil, fmt.Errorf("%w: %v needs %d points, and it has %d", ErrTooShort, order, needed, len(series))
	}
	s := &sample{values: order.differencing().apply(series)}
	least := max(resolution*floats.Norm(series, math.Inf(1)), 1e-150)
	s.unit = max(floats.Norm(s.values, 2)/math.Sqrt(float64(len(s.values))), least)
	s.leastVariance = (least / s.unit) * (least / s.unit)
	floats.Scale(1/s.unit, s.values)
	return s, nil
}

// estimate is a point in the space that is searched: the partial autocorrelations of each polynomial, and then the mean if there is one.
// Bounds on those keep a model stationary and invertible.
type estimate struct {
	order      Order
	parameters []float64
	// deviance is -2 times the log-likelihood in the sample's units, at the best variance.
	deviance float64
}

func (e estimate) partials() (groups [4][]float64) {
	rest := e.parameters
	for i, count := range e.order.terms() {
		groups[i], rest = rest[:count], rest[count:]
	}
	return groups
}

func (e estimate) mean() float64 {
	if !e.order.Mean {
		return 0
	}
	return e.parameters[len(e.parameters)-1]
}

// polynomials counts the seasonal ones' lags in seasons of the given length.
func (e estimate) polynomials(season int) (ar, ma, seasonalAR, seasonalMA lags) {
	p := e.partials()
	of := func(partials []float64, every int) lags { return lagsOf(fromPartials(partials), -1, every) }
	return of(p[0], 1), of(p[1], 1), of(p[2], season), of(p[3], season)
}

func (e estimate) multiplied() (ar, ma lags) {
	ar, ma, seasonalAR, seasonalMA := e.polynomials(e.order.Season)
	return ar.times(seasonalAR), ma.times(seasonalMA)
}

// start keeps what the order shares with an earlier estimate. New terms are zero, so a larger model starts as likely as the smaller.
func (s *sample) start(order Order, from estimate) estimate {
	e := estimate{order: order, parameters: make([]float64, order.parameters())}
	for i, group := range e.partials() {
		copy(group, from.partials()[i])
	}
	if order.Mean {
		e.parameters[len(e.parameters)-1] = stat.Mean(s.values, nil)
	}
	return e
}

// likelihood replaces centred values by their standardized errors, and returns the logarithm of their covariance matrix's determinant.
type likelihood func(e estimate, values []float64) float64

func exact(e estimate, values []float64) float64 { return newFilter(e.multiplied()).whiten(values, 1) }

// separable filters across seasons and then along them, each exactly. Its cost does not grow with the season, and it differs from the
// exact likelihood only around the points where one season ends and the next begins.
func separable(e estimate, values []float64) (logDeterminant float64) {
	ar, ma, seasonalAR, seasonalMA := e.polynomials(1)
	if len(seasonalAR)+len(seasonalMA) > 0 {
		logDeterminant = newFilter(seasonalAR, seasonalMA).whiten(values, e.order.Season)
	}
	return logDeterminant + newFilter(ar, ma).whiten(values, 1)
}

// evaluate fills in residuals whose sum of squares rises and falls with the deviance, which makes the fit a problem of least squares.
// The deviance is NaN where rounding has broken the filter.
func (s *sample) evaluate(l likelihood, e estimate, residuals []float64) (deviance, variance float64) {
	mean, n := e.mean(), float64(len(s.values))
	for i, value := range s.values {
		residuals[i] = value - mean
	}
	logDeterminant := l(e, residuals)
	variance = max(floats.Dot(residuals, residuals)/n, s.leastVariance)
	floats.Scale(math.Exp(logDeterminant/(2*n)), residuals)
	return n*(math.Log(2*math.Pi*variance)+1) + logDeterminant, variance
}

func (s *sample) bic(e estimate) float64 {
	return e.deviance + float64(e.order.parameters()+1)*math.Log(float64(len(s.values)))
}
