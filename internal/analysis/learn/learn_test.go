package learn

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"pgregory.net/rapid"
)

var learners = []Learner{Perceptron{}, Forest{}, GaussianProcess{}}

func smooth(x []float64) float64 { return math.Log(x[0]) + x[1]/8 }

func steps(x []float64) float64 { return float64(int(x[0]) % 2) }

func draw(count int, truth func([]float64) float64, noise float64, seed uint64) []Sample {
	random := newRandom(seed)
	samples := make([]Sample, count)
	for i := range samples {
		x := []float64{float64(1 + random.IntN(8)), float64(1 + random.IntN(8)), float64(1 + random.IntN(8))}
		samples[i] = Sample{X: x, Y: truth(x) + noise*random.NormFloat64()}
	}
	return samples
}

// formula knows the answer beforehand.
type formula struct {
	name  string
	truth func([]float64) float64
}

func (f formula) Name() string                { return f.name }
func (f formula) Fit([]Sample, uint64) Model  { return f }
func (f formula) Predict(x []float64) float64 { return f.truth(x) }

func TestEachLearnerPredictsUnseenPoints(t *testing.T) {
	for _, learner := range learners {
		model, sum := learner.Fit(draw(100, smooth, 0.02, 1), 1), 0.0
		for _, s := range draw(100, smooth, 0, 2) {
			sum += math.Abs(model.Predict(s.X) - s.Y)
		}
		assert.Less(t, sum/100, 0.08, learner.Name())
	}
}

func TestTheChoiceFollowsTheData(t *testing.T) {
	broken := formula{"broken", func([]float64) float64 { return math.NaN() }}
	nearly := formula{"nearly", func(x []float64) float64 { return smooth(x) + 0.002 }}
	for want, c := range map[string]struct {
		truth    func([]float64) float64
		learners []Learner
	}{
		"perceptron": {smooth, []Learner{broken, Forest{}, Perceptron{}}},
		"forest":     {steps, []Learner{nearly, Perceptron{}, Forest{}}},
		"nearly":     {smooth, []Learner{nearly, formula{"exact", smooth}, Forest{}}},
	} {
		chosen, err := Choose(draw(60, c.truth, 0.02, 1), c.learners, 1)
		require.NoError(t, err)
		assert.Equal(t, want, chosen.Name, chosen.Scores)
	}
}

func TestIntervalsHoldNineInTen(t *testing.T) {
	for _, count := range []int{6, 40} {
		inside := 0
		for seed := range uint64(40) {
			chosen, err := Choose(draw(count, smooth, 0.1, seed), learners[:2], seed)
			require.NoError(t, err)
			for _, s := range draw(25, smooth, 0.1, 100+seed) {
				if e := chosen.Estimate(s.X); e.Low <= s.Y && s.Y <= e.High {
					inside++
				}
			}
		}
		assert.InDelta(t, 920, inside, 60, count)
	}
}

func TestOneOrTwoSamplesKeepTheFirstLearnerAndAWideInterval(t *testing.T) {
	samples := []Sample{{X: []float64{1, 1}, Y: 3}, {X: []float64{2, 1}, Y: 3}}
	for _, few := range [][]Sample{samples[:1], samples} {
		chosen, err := Choose(few, []Learner{formula{"first", func([]float64) float64 { return 3.1 }}, Forest{}}, 1)
		require.NoError(t, err)
		assert.Equal(t, Estimate{Value: 3.1, Low: 2.1, High: 4.1}, chosen.Estimate([]float64{1, 1}))
		assert.Equal(t, Estimate{Value: 3.1, Low: 1.1, High: 5.1, Outside: []int{1}}, chosen.Estimate([]float64{1, 4}))
	}
}

func TestForestKeepsToItsLimits(t *testing.T) {
	samples := draw(40, smooth, 0.1, 1)
	for forest, leaves := range map[Forest]int{{Trees: 1, MaxDepth: 2, Features: 1}: 4, {Trees: 1, MinLeaf: 21}: 1} {
		model, values := forest.Fit(samples, 1), map[float64]bool{}
		for _, s := range samples {
			values[model.Predict(s.X)] = true
		}
		assert.Len(t, values, leaves)
	}
}

func TestBadSamplesAreRefused(t *testing.T) {
	for _, samples := range [][]Sample{nil, {{Y: math.Inf(-1)}}, {{X: []float64{1}}, {}}} {
		_, err := Choose(samples, learners, 1)
		assert.Error(t, err)
	}
}

func TestAnySamplesGiveFiniteEstimatesThatRepeat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Float64Range(-1e6, 1e6)
		features := rapid.IntRange(0, 3).Draw(t, "features")
		x := rapid.SliceOfN(number, features, features)
		samples := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Sample { return Sample{x.Draw(t, "x"), number.Draw(t, "y")} }), 1, 14).Draw(t, "samples")
		at := x.Draw(t, "at")
		for _, learner := range learners {
			first, err := Choose(samples, []Learner{learner}, 7)
			require.NoError(t, err)
			second, _ := Choose(samples, []Learner{learner}, 7)
			require.True(t, isFinite(first.Estimate(at).Value))
			require.Equal(t, first.Estimate(at), second.Estimate(at))
		}
	})
}

func TestGradientsMatchTheirLosses(t *testing.T) {
	_, samples := standardise(draw(12, smooth, 0.1, 1))
	at := []float64{0.3, -2, 0.5, 0.1, -0.4, 0.7, -1, 0.2, 0.9, -0.6, 0.4}
	for size, loss := range map[int]func(x, gradient []float64) float64{
		8: func(x, gradient []float64) float64 { return (&process{kernel: x, samples: samples}).surprise(gradient) },
		11: func(x, gradient []float64) float64 {
			return (&network{inputs: 3, weights: x}).loss(samples, make([]float64, 2), gradient)
		},
	} {
		gradient := make([]float64, size)
		loss(at[:size], gradient)
		assert.InDeltaSlice(t, fd.Gradient(nil, func(x []float64) float64 { return loss(x, make([]float64, size)) }, at[:size], nil), gradient, 1e-4)
	}
}

func TestAPlannedMeasurementRemovesDoubtNearItself(t *testing.T) {
	samples := []Sample{{[]float64{0}, 1}, {[]float64{1}, 2}, {[]float64{2}, 2.5}}
	belief := Believe(samples, [][]float64{{8}, {8.1}, {-8}}, 1)
	near, far := belief.At(1), belief.At(2)
	belief.Plan(0)
	assert.Less(t, belief.At(1).Sigma, near.Sigma/2)
	assert.InEpsilon(t, far.Sigma, belief.At(2).Sigma, 0.01)
}

func BenchmarkChoose(b *testing.B) {
	for _, count := range []int{10, 30, 500} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			samples := draw(count, smooth, 0.05, 1)
			for b.Loop() {
				_, _ = Choose(samples, []Learner{Perceptron{}, Forest{}}, 1)
			}
		})
	}
}
