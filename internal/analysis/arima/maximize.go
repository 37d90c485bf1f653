package arima

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

const (
	// edge bounds partial autocorrelations. At 1, an autoregression has no variance.
	edge = 0.9999
	// A climb ends when a step gains less deviance than its tolerance. BIC charges 2 to 9 for a term, so a rough one ranks orders.
	fine, rough = 1e-5, 0.05
	mostSteps   = 100
)

// maximize climbs to a maximum of the likelihood by Levenberg and Marquardt's method, which needs a few steps where quasi-Newton methods
// need dozens.
func (s *sample) maximize(l likelihood, e estimate, tolerance float64) estimate {
	const leastDamping, mostDamping = 1e-9, 1e4
	residuals, tried := make([]float64, len(s.values)), make([]float64, len(s.values))
	if e.deviance, _ = s.evaluate(l, e, residuals); math.IsNaN(e.deviance) {
		e = s.start(e.order, estimate{})
		e.deviance, _ = s.evaluate(l, e, residuals)
	}
	if len(e.parameters) == 0 {
		return e
	}
	local, damping := newQuadratic(len(e.parameters), len(residuals)), 1e-3
	for range mostSteps {
		local.expand(s, l, e, residuals)
		next := e
		for ; ; damping *= 8 {
			if damping > mostDamping {
				return e
			}
			var promised float64
			if next.parameters, promised = local.step(e, damping); next.parameters == nil {
				continue
			}
			if next.deviance, _ = s.evaluate(l, next, tried); next.deviance < e.deviance {
				// A step that gains far less than it promised has overshot, and the next would swing back.
				if kept := (e.deviance - next.deviance) / promised; kept < 0.25 {
					damping *= 8
				} else if kept > 0.6 {
					damping = max(damping/5, leastDamping)
				}
				break
			}
			if promised < tolerance {
				return e
			}
		}
		if e.deviance-next.deviance < tolerance {
			return next
		}
		e, residuals, tried = next, tried, residuals
	}
	return e
}

// quadratic is Gauss and Newton's picture of half the deviance around an estimate, for each point of the sample.
type quadratic struct {
	slopes    [][]float64
	downhill  *mat.VecDense
	curvature *mat.SymDense
}

func newQuadratic(parameters, points int) *quadratic {
	return &quadratic{
		slopes:   slices.Collect(slices.Chunk(make([]float64, parameters*points), points)),
		downhill: mat.NewVecDense(parameters, nil), curvature: mat.NewSymDense(parameters, nil),
	}
}

func (q *quadratic) expand(s *sample, l likelihood, e estimate, residuals []float64) {
	squares := max(floats.Dot(residuals, residuals), s.leastVariance)
	e.parameters = slices.Clone(e.parameters)
	for i, at := range e.parameters {
		slope, nudge := q.slopes[i], -math.Copysign(1e-7, at)
		e.parameters[i] += nudge
		s.evaluate(l, e, slope)
		e.parameters[i] = at
		floats.Sub(slope, residuals)
		floats.Scale(1/nudge, slope)
		downhill := -floats.Dot(slope, residuals) / squares
		if i < e.order.coefficients() && math.Abs(at) >= edge && downhill*at > 0 {
			clear(slope)
			downhill = 0
		}
		q.downhill.SetVec(i, downhill)
		for j := range i + 1 {
			q.curvature.SetSym(i, j, floats.Dot(slope, q.slopes[j])/squares)
		}
	}
}

// step returns the next parameters and the deviance that they should gain, or nil if it needs more damping.
func (q *quadratic) step(e estimate, damping float64) (parameters []float64, promised float64) {
	damped := mat.NewSymDense(len(e.parameters), nil)
	damped.CopySym(q.curvature)
	for i := range e.parameters {
		damped.SetSym(i, i, damped.At(i, i)+damping)
	}
	parameters = slices.Clone(q.downhill.RawVector().Data)
	// mat.Cholesky would also estimate the condition, which costs more than the solution.
	factor, ok := lapack64.Potrf(damped.RawSymmetric())
	if !ok {
		return nil, 0
	}
	lapack64.Potrs(factor, blas64.General{Rows: len(parameters), Cols: 1, Stride: 1, Data: parameters})
	promised = float64(len(q.slopes[0])) * (floats.Dot(parameters, q.downhill.RawVector().Data) + damping*floats.Dot(parameters, parameters))
	floats.Add(parameters, e.parameters)
	for i := range e.order.coefficients() {
		parameters[i] = max(-edge, min(parameters[i], edge))
	}
	return parameters, promised
}
