package learn

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

// weightDecay weighs against the sum of squared errors, so it fades as samples come in. Less lets a network bend to the noise in ten.
const weightDecay = 0.01

// Perceptron is a multilayer perceptron with one hidden layer. Fields left at zero grow with the number of samples.
type Perceptron struct {
	Hidden int
	// Epochs is the number of passes over the samples.
	Epochs int
}

// Name is "perceptron".
func (Perceptron) Name() string { return "perceptron" }

// Fit minimises the squared error.
func (p Perceptron) Fit(samples []Sample, seed uint64) Model {
	sc, scaled := standardise(samples)
	n := &network{scale: sc, inputs: len(samples[0].X), hidden: cmp.Or(p.Hidden, min(3+len(samples)/16, 12))}
	random := newRandom(seed)
	start := make([]float64, n.hidden*(n.inputs+2)+1)
	for i := range start {
		start[i] = random.NormFloat64() / math.Sqrt(float64(n.inputs+1))
	}
	activations := make([]float64, n.hidden)
	n.weights = minimise(start, cmp.Or(p.Epochs, min(30+len(samples), 200)), func(weights, gradient []float64) float64 {
		n.weights = weights
		return n.loss(scaled, activations, gradient)
	})
	return n
}

type network struct {
	scale
	inputs, hidden int
	// weights has, for each hidden unit, those of its inputs, its bias and that of its output. The output's bias is last.
	weights []float64
}

func (n *network) Predict(x []float64) float64 {
	return n.restore(n.forward(n.unit(x), make([]float64, n.hidden)))
}

func (n *network) unitOf(weights []float64, h int) []float64 {
	return weights[h*(n.inputs+2):][:n.inputs+2]
}

func (n *network) forward(x, activations []float64) float64 {
	y := n.weights[len(n.weights)-1]
	for h := range activations {
		w := n.unitOf(n.weights, h)
		z := w[n.inputs]
		for i, value := range x {
			z += w[i] * value
		}
		// The shape of tanh, at a fraction of its cost.
		activations[h] = z / math.Sqrt(1+z*z)
		y += w[n.inputs+1] * activations[h]
	}
	return y
}

func (n *network) loss(samples []Sample, activations, gradient []float64) float64 {
	floats.ScaleTo(gradient, weightDecay, n.weights)
	loss := floats.Dot(gradient, n.weights) / 2
	for _, s := range samples {
		miss := n.forward(s.X, activations) - s.Y
		loss += miss * miss / 2
		gradient[len(gradient)-1] += miss
		for h, a := range activations {
			g := n.unitOf(gradient, h)
			back := miss * n.unitOf(n.weights, h)[n.inputs+1] * (1 - a*a) * math.Sqrt(max(0, 1-a*a))
			for i, value := range s.X {
				g[i] += back * value
			}
			g[n.inputs] += back
			g[n.inputs+1] += miss * a
		}
	}
	return loss
}
