package learn

import (
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// minimise returns the lowest point that L-BFGS finds in so many evaluations of loss, which also fills in the gradient.
// It drives the method itself, because optimize.Minimize hands every step to another goroutine, which costs more than a small loss does.
func minimise(start []float64, evaluations int, loss func(x, gradient []float64) float64) []float64 {
	at := optimize.Location{X: slices.Clone(start), Gradient: make([]float64, len(start))}
	at.F = loss(at.X, at.Gradient)
	best, lowest := slices.Clone(start), at.F
	method := optimize.LinesearchMethod{NextDirectioner: &optimize.LBFGS{Store: 6}, Linesearcher: &optimize.MoreThuente{}}
	// An error means that no step leads further down.
	for step, err := method.Init(&at); err == nil && evaluations > 0; step, err = method.Iterate(&at) {
		if step == optimize.MajorIteration {
			continue
		}
		evaluations--
		if at.F = loss(at.X, at.Gradient); at.F < lowest {
			lowest = at.F
			copy(best, at.X)
		}
	}
	return best
}
