// Package learn fits regressors and classifiers to samples, and picks among them by cross-validation.
// The same samples and seed give the same model.
package learn

import "math/rand/v2"

// Sample is one measurement. Y is used as given: take its logarithm first where errors are relative.
type Sample struct {
	X []float64
	Y float64
}

// Model is safe for concurrent use.
type Model interface {
	Predict(x []float64) float64
}

// Learner makes models. Fit gets at least one sample, all with the same number of features, and must not change them.
type Learner interface {
	Name() string
	Fit(samples []Sample, seed uint64) Model
}

func newRandom(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // Results must repeat.
}
