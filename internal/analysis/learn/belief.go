package learn

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Belief is what a Gaussian process expects a measurement to give at each of some points.
type Belief struct {
	process          *process
	places           [][]float64
	means, variances []float64
	// explained has, for each point, the parts of its deviation that the samples and the planned measurements account for.
	explained [][]float64
}

// Believe needs at least one sample.
func Believe(samples []Sample, points [][]float64, seed uint64) *Belief {
	p := fitProcess(samples, seed)
	b := &Belief{process: p}
	var upper mat.TriDense
	p.factor.UTo(&upper)
	for _, x := range points {
		x = p.place(p.unit(x))
		parts := p.covariances(x)
		b.means = append(b.means, p.restore(floats.Dot(parts, p.weights.RawVector().Data)))
		blas64.Trsv(blas.Trans, upper.RawTriangular(), blas64.Vector{N: len(parts), Data: parts, Inc: 1})
		b.places, b.explained = append(b.places, x), append(b.explained, parts)
		b.variances = append(b.variances, p.signal()+p.noise()-floats.Dot(parts, parts))
	}
	return b
}

// At is the belief at the point with that position. Its deviation is never 0.
func (b *Belief) At(point int) distuv.Normal {
	// Samples that all agree give no scale, yet a far point is still less sure than a near one.
	const leastDeviation = 1e-9
	return distuv.Normal{Mu: b.means[point], Sigma: max(b.process.deviation, leastDeviation) * math.Sqrt(max(b.variances[point], leastNoise))}
}

// Plan removes the doubt that a measurement at the point will remove, whatever it gives.
func (b *Belief) Plan(point int) {
	planned, deviation := b.explained[point], math.Sqrt(max(b.variances[point], leastNoise))
	for i, x := range b.places {
		correlation, _ := correlate(x, b.places[point])
		part := (b.process.signal()*correlation - floats.Dot(b.explained[i], planned)) / deviation
		b.explained[i] = append(b.explained[i], part)
		b.variances[i] -= part * part
	}
}
