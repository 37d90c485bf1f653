package keys

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sort"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/testkit/clustertest"
)

func TestMain(m *testing.M) { clustertest.Seeded(m) }

func textKey(text string) Key {
	key, _ := keyOf([]value{{text: text}}, []Type{String})
	return key
}

func sampleOf(size int, draw func() uint64) Sample {
	s := Sample{Records: int64(size)}
	for range size {
		s.Keys = append(s.Keys, textKey(strconv.FormatUint(draw(), 10)))
	}
	return s
}

func fitOf(t require.TestingT, s Sample) Shape {
	shape, err := Fit(s.Counts())
	require.NoError(t, err)
	return shape
}

func holds(r Range, x float64) bool { return r.Low <= x && (r.High == nil || x <= *r.High) }

func logUniform(random *rand.Rand, low, high float64) uint64 {
	return uint64(low * math.Pow(high/low, random.Float64()))
}

// The generators are the standard library's, and share nothing with the fit.
func TestGeneratedSamplesAreToldApartAndTheirExponentsFound(t *testing.T) {
	const each = 100
	random := rand.New(rand.NewPCG(12, 0))
	right, covered, steep, near, worst := 0, 0, 0, 0, 0.0
	for i := range 2 * each {
		keys, exponent, want := logUniform(random, 10, Million), 0.0, Uniform
		draw := func() uint64 { return random.Uint64N(keys) }
		if i >= each {
			if exponent, want = 1.00001+2*float64(i-each)/each, Zipf; i%2 == 0 {
				keys = Million
			}
			draw = rand.NewZipf(random, exponent, 1, keys-1).Uint64
		}
		shape := fitOf(t, sampleOf(10_000, draw))
		if shape.Distribution == want {
			right++
		}
		if holds(shape.Cardinality, float64(keys)) {
			covered++
		}
		if miss := math.Abs(shape.Exponent.Estimate - exponent); exponent >= 1.1 {
			if steep, worst = steep+1, max(worst, miss); miss <= 0.05 {
				near++
			}
		}
	}
	t.Logf("of %d samples, %d have the right distribution and %d their cardinality in range; %d of %d exponents are within 0.05, the worst %.3f off",
		2*each, right, covered, near, steep, worst)
	assert.GreaterOrEqual(t, right, 2*each*95/100)
	assert.GreaterOrEqual(t, covered, 2*each*95/100)
	assert.GreaterOrEqual(t, near, steep*97/100)
}

func TestCardinalityIsARangeUnlessTheSampleSettlesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	uniform := func(keys uint64) Shape {
		return fitOf(t, sampleOf(10_000, func() uint64 { return random.Uint64N(keys) }))
	}
	assert.Equal(t, spanning(200, 200, 200), uniform(200).Cardinality)
	wide := uniform(Million)
	assert.True(t, !wide.Cardinality.Settled() && wide.Cardinality.High != nil && holds(wide.Cardinality, Million))
	assert.True(t, holds(wide.PerMillion, 632_000))
	unique := uniform(math.MaxUint64)
	assert.Nil(t, unique.Cardinality.High)
	assert.Greater(t, unique.Cardinality.Low, 1e7)
	steep := fitOf(t, sampleOf(10_000, rand.NewZipf(random, 2, 1, Million).Uint64))
	assert.Nil(t, steep.Cardinality.High)
	assert.InEpsilon(t, 1380, steep.PerMillion.Estimate, 0.2)
}

func TestKeysThatAreOnlyCloseToZipfGetNoFalseEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for _, exponent := range []float64{1.2, 1.5, 2} {
		for _, offset := range []float64{1.2, 1.5, 2} {
			draw := rand.NewZipf(random, exponent, offset, 1e9).Uint64
			shape, distinct := fitOf(t, sampleOf(10_000, draw)), map[uint64]bool{}
			for range Million {
				distinct[draw()] = true
			}
			assert.Nil(t, shape.Cardinality.High, "exponent %v, offset %v", exponent, offset)
			assert.True(t, holds(shape.PerMillion, float64(len(distinct))), "exponent %v, offset %v", exponent, offset)
		}
	}
	ending := fitOf(t, sampleOf(10_000, rand.NewZipf(random, 1.1, 1, 999).Uint64))
	assert.True(t, ending.Cardinality.High != nil && holds(ending.Cardinality, 1000))
}

func TestAFlatZipfLawIsFoundToo(t *testing.T) {
	random, upTo := rand.New(rand.NewPCG(2, 0)), make([]float64, 5001)
	for rank := 1; rank < len(upTo); rank++ {
		upTo[rank] = upTo[rank-1] + math.Pow(float64(rank), -0.6)
	}
	shape := fitOf(t, sampleOf(10_000, func() uint64 { return uint64(sort.SearchFloat64s(upTo, upTo[5000]*random.Float64())) }))
	assert.Equal(t, Zipf, shape.Distribution)
	assert.InDelta(t, 0.6, shape.Exponent.Estimate, 0.05)
	assert.True(t, holds(shape.Cardinality, 5000))
}

func TestOtherLawsAreNeither(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	hot := func(share float64, hot, cold uint64) func() uint64 {
		return func() uint64 {
			if random.Float64() < share {
				return random.Uint64N(hot)
			}
			return hot + random.Uint64N(cold)
		}
	}
	for name, draw := range map[string]func() uint64{
		"one hot key among even ones": hot(0.3, 1, 500), "two classes": hot(0.8, 20, 10_000),
		"geometric": func() uint64 { return uint64(20 * random.ExpFloat64()) },
		"normal":    func() uint64 { return uint64(1000 + 50*random.NormFloat64()) },
	} {
		shape := fitOf(t, sampleOf(10_000, draw))
		assert.Equal(t, Neither, shape.Distribution, name)
		assert.GreaterOrEqual(t, shape.Cardinality.Low, float64(shape.Seen), name)
	}
	classes := fitOf(t, sampleOf(10_000, hot(0.8, 20, 10_000)))
	assert.True(t, holds(classes.Cardinality, 10_020) && holds(classes.PerMillion, 10_020), "%+v", classes)
}

func TestOneKeyOrTooFewRecordsAreRefused(t *testing.T) {
	_, err := Fit(sampleOf(500, func() uint64 { return 7 }).Counts())
	require.ErrorContains(t, err, `all 500 sampled records have the same key`)
	_, err = Fit(sampleOf(5, rand.New(rand.NewPCG(1, 0)).Uint64).Counts())
	require.ErrorContains(t, err, "5 records are too few")
}

func TestAnySampleGivesOrderedRangesAndPossibleShares(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s Sample
		for i, times := range append(rapid.SliceOfN(rapid.IntRange(1, 300), 1, 40).Draw(t, "counts"), Fewest) {
			for range times {
				s.Keys = append(s.Keys, textKey(fmt.Sprint("k", i)))
			}
		}
		shape, tasks := fitOf(t, s), rapid.IntRange(1, 100).Draw(t, "tasks")
		for _, r := range []Range{shape.Exponent, shape.Cardinality, shape.PerMillion} {
			require.True(t, holds(r, r.Estimate), "%+v", shape)
		}
		require.GreaterOrEqual(t, shape.Cardinality.Low, float64(shape.Seen))
		g := Group(s, shape, []int{tasks})
		require.True(t, g.MostExecutors >= 1 && float64(g.MostExecutors) <= shape.Cardinality.Estimate)
		for _, share := range []float64{g.Loads[0].Fields, g.Loads[0].PartialKey} {
			require.True(t, share > 1/float64(tasks)-1e-9 && share < 1+1e-9, "%+v", g)
		}
	})
}
