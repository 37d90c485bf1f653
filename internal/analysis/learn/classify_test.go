package learn

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func examplesOf(count int, class func(x []float64) string) (examples []Example) {
	random := newRandom(7)
	for range count {
		x := []float64{random.Float64(), random.Float64(), random.Float64()}
		examples = append(examples, Example{x, class(x), len(examples)})
	}
	return examples
}

func TestAClassifierLearnsRegionsAndIsUnsureAtTheirBorders(t *testing.T) {
	c := Classify(examplesOf(150, func(x []float64) string {
		switch {
		case x[0] < 0.5:
			return "left"
		case x[1] < 0.5:
			return "low"
		}
		return "high"
	}), 1)
	assert.Greater(t, c.Accuracy, 0.9)
	assert.Equal(t, "left", c.Commonest)
	assert.InDelta(t, 0.5, c.Baseline, 0.1)
	for want, x := range map[string][]float64{"left": {0.1, 0.9, 0.5}, "low": {0.9, 0.1, 0.5}, "high": {0.9, 0.9, 0.5}} {
		class, share := c.Predict(x)
		assert.Equal(t, want, class)
		assert.Greater(t, share, 0.8)
	}
	least := 1.0
	for x := 0.45; x < 0.55; x += 0.001 {
		_, share := c.Predict([]float64{x, 0.9, 0.5})
		least = min(least, share)
	}
	assert.Less(t, least, 0.8)
}

func TestTheSearchGoesDeepWhereShallowTreesCannotFit(t *testing.T) {
	c := Classify(examplesOf(100, func(x []float64) string { return []string{"even", "odd"}[int(8*x[0])%2] }), 1)
	assert.NotEqual(t, 2, c.Forest.MaxDepth)
}

func TestAccuracyIsThatOnUnseenExamples(t *testing.T) {
	coin := newRandom(3)
	c := Classify(examplesOf(80, func([]float64) string { return []string{"heads", "tails"}[coin.IntN(2)] }), 1)
	assert.InDelta(t, 0.5, c.Accuracy, 0.17)
}

func TestOneClassIsAlwaysNamed(t *testing.T) {
	c := Classify(examplesOf(3, func([]float64) string { return "only" }), 1)
	class, share := c.Predict([]float64{9, 9, 9})
	assert.Equal(t, "only", class)
	assert.Equal(t, []float64{1, 1, 1}, []float64{share, c.Accuracy, c.Baseline})
}
