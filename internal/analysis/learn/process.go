package learn

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// Work grows with the cube of the samples, so a random part of many sets the kernel, and a larger part the predictions.
	mostToTune, mostToFit = 128, 500
	tuningEvaluations     = 20
)

// GaussianProcess has a Matérn 3/2 kernel with a length and a bend for each feature. It suits smooth responses, and is the slowest
// of the learners. Unlike them, it knows where it is unsure: see Belief.
type GaussianProcess struct{}

// Name is "gaussian-process".
func (GaussianProcess) Name() string { return "gaussian-process" }

// Fit takes the most probable kernel.
func (GaussianProcess) Fit(samples []Sample, seed uint64) Model { return fitProcess(samples, seed) }

type process struct {
	scale
	kernel
	samples []Sample
	// places are those of the samples, under the kernel.
	places  [][]float64
	factor  mat.Cholesky
	weights mat.VecDense
}

func fitProcess(samples []Sample, seed uint64) *process {
	sc, scaled := standardise(samples)
	newRandom(seed).Shuffle(len(scaled), func(i, j int) { scaled[i], scaled[j] = scaled[j], scaled[i] })
	p := &process{scale: sc, samples: scaled[:min(len(scaled), mostToTune)]}
	prior := priorKernel(len(samples[0].X))
	p.kernel = minimise(prior, tuningEvaluations, func(parameters, gradient []float64) float64 {
		p.kernel = parameters
		floats.SubTo(gradient, parameters, prior)
		return floats.Dot(gradient, gradient)/2 + p.surprise(gradient)
	})
	p.samples = scaled[:min(len(scaled), mostToFit)]
	p.solve()
	return p
}

func (p *process) Predict(x []float64) float64 {
	return p.restore(floats.Dot(p.covariances(p.place(p.unit(x))), p.weights.RawVector().Data))
}

func (p *process) covariances(place []float64) []float64 {
	covariances, signal := make([]float64, len(p.places)), p.signal()
	for i, other := range p.places {
		correlation, _ := correlate(place, other)
		covariances[i] = signal * correlation
	}
	return covariances
}

// solve returns the squared length of the results, as the kernel measures it.
func (p *process) solve() float64 {
	n := len(p.samples)
	covariance, ys := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	p.places = nil
	for i, s := range p.samples {
		place := p.place(s.X)
		for j, value := range p.covariances(place) {
			covariance.SetSym(j, i, value)
		}
		covariance.SetSym(i, i, p.signal()+p.noise())
		ys.SetVec(i, s.Y)
		p.places = append(p.places, place)
	}
	// Neither step can fail, since the kernel bounds the ratio of signal to noise.
	p.factor.Factorize(covariance)
	p.weights.Reset()
	_ = p.factor.SolveVecTo(&p.weights, ys)
	return mat.Dot(ys, &p.weights)
}

// surprise is the negative log likelihood of the samples. It adds its gradient by the kernel's parameters.
func (p *process) surprise(gradient kernel) float64 {
	surprise := (p.solve() + p.factor.LogDet()) / 2
	var inverse mat.SymDense
	_ = p.factor.InverseTo(&inverse)
	signal, noise, byLength, byBend := p.signal(), p.noise(), gradient.lengths(), gradient.bends()
	shifts := make([][]float64, len(p.samples))
	for i, a := range p.places {
		shifts[i] = p.shift(p.samples[i].X)
		pull := (inverse.At(i, i) - p.weights.AtVec(i)*p.weights.AtVec(i)) / 2
		gradient[logSignal] += pull * signal
		gradient[logNoise] += pull * (noise - leastNoise)
		for j, b := range p.places[:i] {
			pull = signal * (inverse.At(j, i) - p.weights.AtVec(i)*p.weights.AtVec(j))
			correlation, fall := correlate(a, b)
			gradient[logSignal] += pull * correlation
			for f := range a {
				d := a[f] - b[f]
				byLength[f] += pull * fall * d * d
				byBend[f] -= pull * fall * d * (shifts[i][f] - shifts[j][f])
			}
		}
	}
	return surprise
}
