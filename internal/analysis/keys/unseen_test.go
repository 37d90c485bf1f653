package keys

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
)

// stream has each key's chance, added to those before it.
type stream []float64

func streamOf(keys int, weight func(rank float64) float64) stream {
	s, sum := make(stream, keys), 0.0
	for i := range s {
		sum += weight(float64(i + 1))
		s[i] = sum
	}
	for i := range s {
		s[i] /= sum
	}
	return s
}

func (s stream) perMillion() (distinct float64) {
	before := 0.0
	for _, upTo := range s {
		distinct, before = distinct-math.Expm1(-Million*(upTo-before)), upTo
	}
	return distinct
}

func mandelbrot(exponent, offset float64) func(float64) float64 {
	return func(rank float64) float64 { return math.Pow(rank+offset, -exponent) }
}

func logNormal(keys, deviation float64) func(float64) float64 {
	return func(rank float64) float64 { return math.Exp(deviation * math.Sqrt2 * math.Erfinv(1-(2*rank-1)/keys)) }
}

func twoSlopes(first, second, knee float64) func(float64) float64 {
	return func(rank float64) float64 { return min(math.Pow(rank/knee, -first), math.Pow(rank/knee, -second)) }
}

func evenTail(exponent, knee float64) func(float64) float64 {
	return func(rank float64) float64 { return math.Pow(min(rank, knee), -exponent) }
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }

func TestDistinctKeysAreFoundForLawsCloseToZipf(t *testing.T) {
	const samples = 10
	random, inRange, all := rand.New(rand.NewPCG(26, 0)), 0, 0
	for _, c := range []struct {
		name   string
		keys   int
		weight func(rank float64) float64
		// factor is how far off the median estimate may be.
		factor float64
	}{
		{"uniform", 50_000, mandelbrot(0, 0), 1.05},
		{"Zipf 0.8", 20_000, mandelbrot(0.8, 0), 1.15},
		{"Zipf 1.1", Million, mandelbrot(1.1, 0), 1.15},
		{"Zipf 1.1, few keys", 3000, mandelbrot(1.1, 0), 1.15},
		{"Zipf 2", Million, mandelbrot(2, 0), 1.15},
		{"Mandelbrot 1.1, offset 0.5", Million, mandelbrot(1.1, 0.5), 1.5},
		{"Mandelbrot 1.2, offset 2.7", Million, mandelbrot(1.2, 2.7), 1.5},
		{"Mandelbrot 1.5, offset 0.5", Million, mandelbrot(1.5, 0.5), 1.5},
		{"Mandelbrot 1.5, offset 50", Million, mandelbrot(1.5, 50), 1.5},
		{"Mandelbrot 2, offset 1", Million, mandelbrot(2, 1), 2},
		{"log-normal 1.5", 20_000, logNormal(20_000, 1.5), 1.5},
		{"log-normal 2", 200_000, logNormal(200_000, 2), 1.5},
		{"log-normal 3", 100_000, logNormal(100_000, 3), 1.5},
		{"slopes 0.9 and 1.4", Million, twoSlopes(0.9, 1.4, 200), 1.5},
		{"Zipf 1.5, even tail", 200_000, evenTail(1.5, 5000), 1.5},
		// These two leave Zipf's law only among keys that a sample seldom has. It passes as Zipf, and only the range can hold.
		{"slopes 1 and 1.8", Million, twoSlopes(1, 1.8, 2000), math.Inf(1)},
		{"Zipf 1.2, even tail", 50_000, evenTail(1.2, 5000), math.Inf(1)},
	} {
		s := streamOf(c.keys, c.weight)
		truth, covered, counted := s.perMillion(), 0, 0
		var ratios, widths []float64
		for range samples {
			shape := fitOf(t, sampleOf(10_000, func() uint64 { return uint64(sort.SearchFloat64s(s, random.Float64())) }))
			ratios, widths = append(ratios, shape.PerMillion.Estimate/truth), append(widths, *shape.PerMillion.High/shape.PerMillion.Low)
			if holds(shape.PerMillion, math.Round(truth)) {
				covered++
			}
			if holds(shape.Cardinality, float64(c.keys)) {
				counted++
			}
		}
		t.Logf("%-27s in a million: %.2f of the truth, high/low %5.1f, in range %2d; in the stream: in range %2d of %d",
			c.name, median(ratios), median(widths), covered, counted, samples)
		assert.InDelta(t, 0, math.Log(median(ratios)), math.Log(c.factor), c.name)
		assert.GreaterOrEqual(t, min(covered, counted), samples*8/10, c.name)
		inRange, all = inRange+covered+counted, all+2*samples
	}
	assert.GreaterOrEqual(t, inRange, all*97/100)
}
