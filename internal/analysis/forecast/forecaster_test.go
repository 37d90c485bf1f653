package forecast

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func noisy(steps int, noise float64, seed uint64, at func(step float64) float64) []float64 {
	random, values := rand.New(rand.NewPCG(seed, 1)), make([]float64, steps)
	for i := range values {
		values[i] = at(float64(i)) + noise*random.NormFloat64()
	}
	return values
}

func flat(float64) float64 { return 1000 }

// office is busy for a part of each day of 24 steps.
func office(step float64) float64 {
	return 200 + 1000*max(0, math.Sin(2*math.Pi*step/24)) + 100*math.Mod(step, 24)/24
}

func officeWithWeekends(step float64) float64 {
	if math.Mod(step, 168) >= 120 {
		return 200
	}
	return office(step)
}

func fed(options Options, values []float64) *Forecaster {
	f := New(options)
	for _, value := range values {
		f.Observe(value)
	}
	return f
}

func ahead(t *testing.T, f *Forecaster, horizon int) Forecast {
	t.Helper()
	next, err := f.Forecast(horizon)
	require.NoError(t, err)
	return next
}

func gap(steps int) []float64 { return slices.Repeat([]float64{math.NaN()}, steps) }

func TestGapsDoNotCountAsPoints(t *testing.T) {
	f := fed(Options{}, slices.Concat(gap(20), noisy(LeastPoints-1, 0, 0, flat), gap(20)))
	_, err := f.Forecast(1)
	require.ErrorIs(t, err, ErrTooFew)
	f.Observe(1000)
	assert.Equal(t, []Point{{1000, 1000, 1000}}, ahead(t, f, 1).Points)
	_, err = f.Forecast(0)
	require.ErrorContains(t, err, "at least 1")
}

func TestARampGoesOnAfterADozenPoints(t *testing.T) {
	ramp := func(step float64) float64 { return 500 + 50*step }
	assert.InDelta(t, ramp(17), ahead(t, fed(Options{}, noisy(12, 0, 0, ramp)), 6).Points[5].Value, 1e-3)
	for seed := range uint64(100) {
		next := ahead(t, fed(Options{}, noisy(12, 15, seed, ramp)), 6)
		assert.InDelta(t, ramp(17), next.Points[5].Value, 120, "seed %d, %s", seed, next.Method)
	}
}

func TestARampAfterALongCalmGoesOnAndThenEnds(t *testing.T) {
	load := func(step float64) float64 { return 1000 + 50*max(0, min(step-1500, 30)) }
	for seed := range uint64(5) {
		values := noisy(1560, 10, seed, load)
		f := fed(Options{}, values[:1515])
		next := ahead(t, f, 6)
		assert.InDelta(t, load(1520), next.Points[5].Value, 100, next.Method)
		for _, value := range values[1515:] {
			f.Observe(value)
		}
		next = ahead(t, f, 6)
		assert.InDelta(t, 2500, next.Points[5].Value, 100, next.Method)
	}
}

func TestSeasonsAreTakenUpAsHistoryGrows(t *testing.T) {
	values := noisy(700, 20, 1, officeWithWeekends)
	for _, options := range []Options{{}, {Seasons: []int{168, 24}}} {
		assert.Zero(t, ahead(t, fed(options, values[:40]), 1).Season)
		assert.Equal(t, 24, ahead(t, fed(options, values[:110]), 1).Season)
		next := ahead(t, fed(options, values), 168)
		assert.Equal(t, 168, next.Season)
		for h, p := range next.Points {
			assert.InDelta(t, officeWithWeekends(float64(700+h)), p.Value, 80)
		}
	}
	assert.Zero(t, ahead(t, fed(Options{Seasons: []int{}}, values), 1).Season)
}

func TestALongNoisySeasonIsFoundToTheStep(t *testing.T) {
	values := noisy(2500, 30, 1, func(step float64) float64 { return step/10 + office(step/12) })
	assert.Equal(t, []int{288}, findSeasons(values))
	assert.Empty(t, findSeasons(noisy(2500, 30, 1, flat)))
}

func TestAllAtOnceBridgesGapsWithTheSeason(t *testing.T) {
	values := noisy(480, 10, 1, office)
	copy(values[450:], gap(20))
	f := New(Options{})
	f.ObserveAll(slices.Concat(values, gap(3)))
	for h, p := range ahead(t, f, 24).Points {
		assert.InDelta(t, office(float64(483+h)), p.Value, 40)
	}
}

func TestAGapIsUnknownAndWidensTheInterval(t *testing.T) {
	values := noisy(400, 10, 1, office)
	f := fed(Options{}, values[:300])
	before := ahead(t, f, 6)
	for range 5 {
		f.Observe(math.NaN())
	}
	assert.Equal(t, before.Points[5:], ahead(t, f, 1).Points)
	for i := 305; i < 320; i++ {
		f.Observe(values[i])
		assert.InDelta(t, office(float64(i+1)), ahead(t, f, 1).Points[0].Value, 30)
	}
}

func TestAGapAsLongAsTheHistoryStartsAfresh(t *testing.T) {
	none := Options{Seasons: []int{}}
	_, err := fed(none, slices.Concat(noisy(50, 1, 1, flat), gap(plainPoints))).Forecast(1)
	require.ErrorIs(t, err, ErrTooFew)
	for _, steps := range []int{300, plainPoints - 1, plainPoints} {
		f := fed(none, slices.Concat(noisy(50, 1, 1, flat), gap(steps), noisy(15, 1, 2, func(float64) float64 { return 20 })))
		assert.InDelta(t, 20, ahead(t, f, 6).Points[5].Value, 15, "after %d", steps)
	}
}

func TestTheLastValueWinsWhereLevelsJump(t *testing.T) {
	values := noisy(600, 0, 0, func(step float64) float64 { return 100 * math.Mod(math.Pow(math.Floor(math.Sqrt(step)), 3), 11) })
	a, err := Backtest(values, Options{})
	require.NoError(t, err)
	assert.Greater(t, a.NaivePercent, 80.0)
	assert.Less(t, a.Error, 1.05*a.LastValueError)
}

func TestIntervalsCoverAndTheModelBeatsTheLastValue(t *testing.T) {
	for name, values := range map[string][]float64{"noise": noisy(1500, 20, 1, flat), "seasons": noisy(1500, 20, 2, office)} {
		for i := 3; i < len(values); i += 17 {
			values[i] = math.NaN()
		}
		a, err := Backtest(values, Options{})
		require.NoError(t, err)
		assert.InDelta(t, 95, a.CoveredPercent, 2, name)
		assert.Less(t, a.Error, 0.8*a.LastValueError, name)
	}
}

func TestABacktestDoesNotLookAhead(t *testing.T) {
	values := noisy(200, 20, 1, office)
	one, err := Backtest(values, Options{})
	require.NoError(t, err)
	clear(values[150:])
	other, err := Backtest(values, Options{})
	require.NoError(t, err)
	assert.Equal(t, one.Forecasts[LeastPoints:151], other.Forecasts[LeastPoints:151])
	assert.NotEqual(t, one.Forecasts[151], other.Forecasts[151])
}

func TestMemoryIsBoundedAndStaggerSpreadsSearches(t *testing.T) {
	values := noisy(3*plainPoints, 1, 1, flat)
	one, other := fed(Options{Seasons: []int{24}}, values), fed(Options{Seasons: []int{24}, Stagger: 0.5}, values)
	assert.Len(t, one.history.values, plainPoints)
	assert.NotEqual(t, one.schedule.untilSearch, other.schedule.untilSearch)
}

func TestAnySeriesGetsAFiniteOrderedForecast(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(0, 1000), rapid.SampledFrom([]float64{0, 1, 1e-200, 1e98, math.NaN(), math.Inf(1)}))
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.SliceOfN(value, 1, 30).Draw(t, "pattern")
		values := slices.Concat(slices.Repeat(pattern, rapid.IntRange(1, 4).Draw(t, "repeats")), rapid.SliceOfN(value, 0, 20).Draw(t, "rest"))
		f := New(Options{Seasons: rapid.SampledFrom([][]int{nil, {-1, 2, 5}}).Draw(t, "seasons")})
		for _, v := range values {
			f.Observe(v)
			next, err := f.Forecast(7)
			if err != nil {
				require.ErrorIs(t, err, ErrTooFew)
			}
			for _, p := range next.Points {
				require.True(t, 0 <= p.Low && p.Low <= p.Value && p.Value <= p.High && p.High < math.Inf(1), "%+v", next)
			}
		}
	})
}

func TestOnlyASeriesThatWasNegativeIsForecastSo(t *testing.T) {
	values := noisy(12, 0, 0, func(step float64) float64 { return 115 - 10*step })
	assert.Zero(t, ahead(t, fed(Options{}, values), 3).Points[2].Value)
	assert.InDelta(t, -35, ahead(t, fed(Options{}, append(values, -5)), 3).Points[2].Value, 1e-3)
}
