package arima

import (
	"math"
	"slices"
)

// filter is the exact Kalman filter of a stationary ARMA process, by Chandrasekhar's recursions. They update two vectors in place of the
// state's covariance matrix, so a step is linear in the longest lag.
//
// A state is the forecasts of the next values. It is kept apart, since the filter does not depend on the data and can serve many series.
type filter struct {
	ar lags
	// gain is how far each forecast moves with the error of the first.
	gain []float64
	// change is the factor of the next change to the covariance matrix, which has rank 1.
	change []float64
	// variance is that of the next error, in shocks' variances.
	variance float64
	// still counts the steps since the gain last moved.
	still int
}

func newFilter(ar, ma lags) *filter {
	covariances := autocovariances(ar, ma, max(ar.degree(), ma.degree(), 1)+1)
	f := &filter{ar: ar, variance: covariances[0], change: covariances[1:], gain: slices.Clone(covariances[1:])}
	for i := range f.gain {
		f.gain[i] /= f.variance
	}
	return f
}

// correct moves a state past a value, and returns the error of its forecast.
func (f *filter) correct(state []float64, value float64) float64 {
	miss := value - state[0]
	f.shift(state, miss)
	return miss
}

// shift moves a vector one step on, and adds a multiple of the gain.
func (f *filter) shift(vector []float64, multiple float64) {
	beyond, last := f.ar.next(vector), len(f.gain)-1
	later, gain, earlier := vector[1:][:last], f.gain[:last], vector[:last]
	for i, g := range gain {
		earlier[i] = later[i] + multiple*g
	}
	vector[last] = beyond + multiple*f.gain[last]
}

func (f *filter) steady() bool { return f.still > len(f.gain) }

// advance follows the correction of every state.
func (f *filter) advance() {
	// A smaller partial autocorrelation changes the variance by less than rounding does.
	const negligible = 1e-10
	if f.steady() {
		return
	}
	first := f.change[0]
	partial := first / f.variance
	if math.Abs(partial) < negligible {
		f.shift(f.change, 0)
		f.still++
		return
	}
	f.shift(f.change, -first)
	f.variance *= 1 - partial*partial
	f.still = 0
	share, gain := partial/f.variance, f.gain[:len(f.change)]
	for i, c := range f.change {
		gain[i] -= share * c
	}
}

// whiten replaces values by their standardized one-step errors, and returns the logarithm of their covariance matrix's determinant.
// It takes them for so many interleaved series of the same process.
func (f *filter) whiten(values []float64, interleaved int) (logDeterminant float64) {
	size := len(f.gain)
	states := make([]float64, interleaved*size)
	// Logarithms would cost more than all the rest of a short filter, so variances are multiplied for as long as that is safe.
	product := 1.0
	for len(values) > 0 {
		if interleaved == 1 && f.steady() && size <= shortState {
			f.whitenSteadily(values, states)
			return logDeterminant + math.Log(product) + float64(len(values))*math.Log(f.variance)
		}
		cycle, scale := values[:min(interleaved, len(values))], 1/math.Sqrt(f.variance)
		for i, value := range cycle {
			cycle[i] = scale * f.correct(states[i*size:][:size], value)
			if product *= f.variance; product > 1e100 {
				logDeterminant, product = logDeterminant+math.Log(product), 1
			}
		}
		f.advance()
		values = values[len(cycle):]
	}
	return logDeterminant + math.Log(product)
}

const shortState = 3

// whitenSteadily is where a search spends its time, so it keeps a short state in registers.
func (f *filter) whitenSteadily(values, state []float64) {
	var s, g, ar [shortState]float64
	copy(s[:], state)
	copy(g[:], f.gain)
	for _, t := range f.ar {
		ar[t.lag-1] -= t.weight
	}
	for k := len(state); k < shortState; k++ {
		s[k], g[k] = f.ar.next(s[:k]), f.ar.next(g[:k])
	}
	s0, s1, s2, scale := s[0], s[1], s[2], 1/math.Sqrt(f.variance)
	for i, value := range values {
		miss := value - s0
		s0, s1, s2 = s1+g[0]*miss, s2+g[1]*miss, ar[0]*s2+ar[1]*s1+ar[2]*s0+g[2]*miss
		values[i] = scale * miss
	}
}
