package arima

import "slices"

// lags is a polynomial in the backshift operator, without its leading 1. It is sparse, so a long season costs what a short one does.
// A lag may occur more than once.
type lags []term

type term struct {
	lag    int
	weight float64
}

func lagsOf(coefficients []float64, sign float64, every int) lags {
	l := make(lags, len(coefficients))
	for i, c := range coefficients {
		l[i] = term{(i + 1) * every, sign * c}
	}
	return l
}

func (l lags) times(other lags) lags {
	product := slices.Concat(l, other)
	for _, a := range l {
		for _, b := range other {
			product = append(product, term{a.lag + b.lag, a.weight * b.weight})
		}
	}
	return product
}

func (l lags) degree() (degree int) {
	for _, t := range l {
		degree = max(degree, t.lag)
	}
	return degree
}

// next is the value after past that the polynomial maps to zero.
func (l lags) next(past []float64) (value float64) {
	for _, t := range l {
		value -= t.weight * past[len(past)-t.lag]
	}
	return value
}

// apply returns a series that is shorter by the degree.
func (l lags) apply(series []float64) []float64 {
	degree := l.degree()
	result := make([]float64, max(0, len(series)-degree))
	for i := range result {
		result[i] = series[degree+i] - l.next(series[:degree+i])
	}
	return result
}

// fromPartials maps partial autocorrelations to an autoregression's coefficients. Those within ±1 give exactly the stationary ones.
func fromPartials(partials []float64) []float64 {
	coefficients := slices.Clone(partials)
	for k, partial := range partials {
		reflect(coefficients[:k], -partial, 1)
	}
	return coefficients
}

// toPartials undoes fromPartials in place, and returns the autoregression's variance.
func toPartials(c []float64) (variance float64) {
	variance = 1
	for k := len(c) - 1; k >= 0; k-- {
		scale := 1 / (1 - c[k]*c[k])
		reflect(c[:k], c[k], scale)
		variance *= scale
	}
	return variance
}

// reflect is a step of Levinson's recursion: it adds a share of the reversed coefficients, and scales the sum.
func reflect(c []float64, share, scale float64) {
	for i, j := 0, len(c)-1; i <= j; i, j = i+1, j-1 {
		c[i], c[j] = (c[i]+share*c[j])*scale, (c[j]+share*c[i])*scale
	}
}

// autocovariances are those of an ARMA process with shocks of variance 1, at the lags below count.
func autocovariances(ar, ma lags, count int) []float64 {
	pure := autoregressionCovariances(ar, count+ma.degree())
	shocks := append(lags{{0, 1}}, ma...)
	result := make([]float64, count)
	for _, a := range shocks {
		for _, b := range shocks {
			for k := range result {
				lag := k + a.lag - b.lag
				result[k] += a.weight * b.weight * pure[max(lag, -lag)]
			}
		}
	}
	return result
}

// autoregressionCovariances runs Levinson's recursion down to the partial autocorrelations and up again, and so solves no equations.
func autoregressionCovariances(ar lags, count int) []float64 {
	c := make([]float64, ar.degree())
	for _, t := range ar {
		c[t.lag-1] -= t.weight
	}
	result := append(make([]float64, 0, count), toPartials(c))
	for k := range c {
		reflect(c[:k], -c[k], 1)
		sum := 0.0
		for i, weight := range c[:k+1] {
			sum += weight * result[k-i]
		}
		result = append(result, sum)
	}
	for len(result) < count {
		result = append(result, flushed(ar.next(result)))
	}
	return result
}

// flushed keeps what decays from becoming subnormal, which makes arithmetic a hundred times slower.
func flushed(value float64) float64 {
	if value > -1e-100 && value < 1e-100 {
		return 0
	}
	return value
}
