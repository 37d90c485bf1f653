package arima

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

type reference struct {
	Name                                     string
	Order                                    Order
	Mean, Variance, LogLikelihood, BIC, KPSS float64
	Coefficients, Series                     []float64
	Intervals                                [][2]float64
}

func references(t *testing.T) []reference {
	content, err := os.ReadFile("testdata/expected.json")
	require.NoError(t, err)
	var file struct{ Cases []reference }
	require.NoError(t, json.Unmarshal(content, &file))
	require.GreaterOrEqual(t, len(file.Cases), 5)
	return file.Cases
}

func coefficientsOf(m *Model) []float64 { return slices.Concat(m.AR, m.MA, m.SeasonalAR, m.SeasonalMA) }

func following(m *Model, series []float64) *Predictor {
	p := m.Predictor()
	for _, value := range series {
		p.Observe(value)
	}
	return p
}

func TestAgreesWithStatsmodels(t *testing.T) {
	for _, want := range references(t) {
		t.Run(want.Name, func(t *testing.T) {
			m, err := fitOrder(want.Series, want.Order)
			require.NoError(t, err)
			assert.InDeltaSlice(t, want.Coefficients, coefficientsOf(m), 0.001)
			assert.InDelta(t, want.Mean, m.Mean, 0.001)
			assert.InEpsilon(t, want.Variance, m.Variance, 0.001)
			assert.InDelta(t, want.LogLikelihood, m.LogLikelihood, 0.001)
			assert.InDelta(t, want.BIC, m.BIC, 0.002)
			assert.InEpsilon(t, want.KPSS, kpss(want.Series), 1e-9)
			for h, p := range following(m, want.Series).Forecast(len(want.Intervals)) {
				low, high := p.Interval()
				assert.InDelta(t, want.Intervals[h][0], low, 0.01*p.Deviation, "step %d", h+1)
				assert.InDelta(t, want.Intervals[h][1], high, 0.01*p.Deviation, "step %d", h+1)
			}
		})
	}
}

func TestSelectAndSearchFindTheOrderThatMadeASeries(t *testing.T) {
	for _, want := range references(t) {
		t.Run(want.Name, func(t *testing.T) {
			models, err := Search(want.Series, want.Order.plus(1, 1))
			require.NoError(t, err)
			assert.Len(t, models, (want.Order.P+2)*(want.Order.Q+2))
			assert.LessOrEqual(t, models[0].BIC, want.BIC+0.002)
			if slices.Contains([]string{"ARMA with mean", "integrated with drift", "airline"}, want.Name) {
				m, err := Select(want.Series, want.Order.Season)
				require.NoError(t, err)
				assert.Equal(t, want.Order, m.Order)
			}
		})
	}
}

func TestRefitReachesTheMaximumOfTheNewSeries(t *testing.T) {
	for _, want := range references(t) {
		early, err := fitOrder(want.Series[:len(want.Series)*2/3], want.Order)
		require.NoError(t, err)
		before := coefficientsOf(early)
		m, err := early.Refit(want.Series)
		require.NoError(t, err)
		assert.InDelta(t, want.LogLikelihood, m.LogLikelihood, 0.001, want.Name)
		assert.Equal(t, before, coefficientsOf(early))
	}
}

func TestFilterGivesTheDensityOfTheWholeCovarianceMatrix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		terms := func(most int) int { return rapid.IntRange(0, most).Draw(t, "terms") }
		e := estimate{order: Order{P: terms(3), Q: terms(3), SeasonalP: terms(1), SeasonalQ: terms(1), Season: 2 + terms(5)}}
		e.parameters = rapid.SliceOfN(rapid.Float64Range(-0.7, 0.7), e.order.parameters(), e.order.parameters()).Draw(t, "partials")
		values := rapid.SliceOfN(rapid.Float64Range(-2, 2), 5, 60).Draw(t, "values")
		n := len(values)
		ar, ma := e.multiplied()
		covariances, matrix := autocovariances(ar, ma, n), mat.NewSymDense(n, nil)
		for i := range n {
			for j := range i + 1 {
				matrix.SetSym(i, j, covariances[i-j])
			}
		}
		var factor mat.Cholesky
		var solved mat.VecDense
		require.True(t, factor.Factorize(matrix))
		require.NoError(t, factor.SolveVecTo(&solved, mat.NewVecDense(n, values)))
		want := factor.LogDet() + mat.Dot(&solved, mat.NewVecDense(n, values))
		got := exact(e, values)
		for _, miss := range values {
			got += miss * miss
		}
		assert.InDelta(t, want, got, 1e-6*(1+want))
	})
}

func TestAVeryLongSeasonIsFittedCloseToTheExactMaximum(t *testing.T) {
	const season = 700
	random := rand.New(rand.NewPCG(1, 1))
	shocks, series := make([]float64, 5*season), make([]float64, 5*season)
	for i := season + 1; i < len(series); i++ {
		shocks[i] = random.NormFloat64()
		series[i] = series[i-season] + 0.8*(series[i-1]-series[i-season-1]) + shocks[i] - 0.6*shocks[i-season]
	}
	order := Order{P: 1, SeasonalD: 1, SeasonalQ: 1, Season: season}
	m, err := fitOrder(series[season:], order)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.8, -0.6}, coefficientsOf(m), 0.1)
	s, err := newSample(series[season:], order)
	require.NoError(t, err)
	require.Greater(t, len(s.values)*order.reach(), bearableWork)
	assert.InDelta(t, s.model(s.maximize(exact, m.estimate, fine)).LogLikelihood, m.LogLikelihood, 0.05)
}

func TestSeriesWithoutNoiseGoOn(t *testing.T) {
	for name, at := range map[string]func(float64) float64{
		"zero":     func(float64) float64 { return 0 },
		"constant": func(float64) float64 { return 0.1 },
		"line":     func(x float64) float64 { return 1e6 + 0.1*x },
		"parabola": func(x float64) float64 { return x * x },
	} {
		var series []float64
		for x := range 20 {
			series = append(series, at(float64(x)))
		}
		m, err := Select(series, 0)
		require.NoError(t, err)
		assert.InDelta(t, at(22), following(m, series).Forecast(3)[2].Value, 0.05, name)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	_, err := fitOrder([]float64{1, 2, 3}, Order{P: 2})
	require.ErrorIs(t, err, ErrTooShort)
	_, err = Select([]float64{1, 2, 3, 4}, 12)
	require.ErrorIs(t, err, ErrTooShort)
	_, err = Select([]float64{1, math.NaN(), 3, 4}, 0)
	require.ErrorContains(t, err, "point 1")
	_, err = fitOrder([]float64{1, 2, 3, 4}, Order{SeasonalQ: 1})
	require.ErrorContains(t, err, "need a season")
}

// fitOrder estimates a model of one order. It gets there through the smaller orders, which finds better maxima than any single start.
func fitOrder(series []float64, order Order) (*Model, error) {
	s, err := newSample(series, order)
	if err != nil {
		return nil, err
	}
	return s.finish(newLattice(s).fit(order)), nil
}
