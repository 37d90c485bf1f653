package learn

import "math"

// leastNoise keeps the covariance invertible where samples repeat.
const leastNoise = 1e-4

// kernel has the logarithms of two variances and of each feature's length, and then each feature's bend.
// A bend stretches one end of a feature's range and shrinks the other, since most settings matter greatly while scarce, and then no more.
type kernel []float64

const (
	logSignal = iota
	logNoise
	firstLength
)

// priorKernel lets each feature act evenly across its whole range, with a twentieth of the variance left to noise.
func priorKernel(features int) kernel {
	k := make(kernel, firstLength+2*features)
	k[logNoise] = math.Log(0.05)
	for f := range features {
		k.lengths()[f] = math.Log(2)
	}
	return k
}

func (k kernel) lengths() []float64 { return k[firstLength : (len(k)+firstLength)/2] }
func (k kernel) bends() []float64   { return k[(len(k)+firstLength)/2:] }
func (k kernel) signal() float64    { return boundedExp(k[logSignal]) }
func (k kernel) noise() float64     { return leastNoise + boundedExp(k[logNoise]) }

// place maps a point of the unit box to where plain distance is what counts.
func (k kernel) place(x []float64) []float64 {
	place := make([]float64, len(x))
	for f := range x {
		place[f] = bent(x[f], k.bends()[f]) / boundedExp(k.lengths()[f])
	}
	return place
}

// shift is how fast a point's place moves with each bend.
func (k kernel) shift(x []float64) []float64 {
	const step = 1e-4
	shift := make([]float64, len(x))
	for f, bend := range k.bends() {
		shift[f] = (bent(x[f], bend+step) - bent(x[f], bend-step)) / (2 * step) / boundedExp(k.lengths()[f])
	}
	return shift
}

// bent keeps the width of [-1, 1], and goes on straight outside it.
func bent(x, bend float64) float64 {
	if bend = min(max(bend, -8), 8); math.Abs(bend) < 1e-9 {
		return x
	}
	inside := min(max(x, -1), 1)
	return math.Expm1(bend*inside)/math.Sinh(bend) + min(max(x-inside, -1e6), 1e6)
}

// correlate is Matérn 3/2. Its fall is the slope against half the squared distance, negated.
func correlate(a, b []float64) (correlation, fall float64) {
	squares := 0.0
	for f := range a {
		squares += (a[f] - b[f]) * (a[f] - b[f])
	}
	r := math.Sqrt(3 * squares)
	decay := math.Exp(-r)
	return (1 + r) * decay, 3 * decay
}

func boundedExp(log float64) float64 { return math.Exp(min(max(log, -12), 8)) }
