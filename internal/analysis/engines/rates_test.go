package engines

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/keys"
)

const runsHeader = "distribution,cardinality,exponent,window_secs,engine,records_per_second,keeps_up,latency_ms,spread_ms\n"

// withRates has quick win up to 10,000 a second, and strong up to 100,000. twin is as strong, and level with it.
func withRates() string {
	text := runsHeader
	for _, window := range []int{1, 4, 16} {
		for _, cardinality := range []int{10, 1000, 100_000} {
			for _, run := range []string{
				"quick,1000,yes,10,1", "quick,10000,yes,20,1", "quick,13000,no,,",
				"strong,1000,yes,100,9", "strong,100000,yes,199,9", "strong,130000,no,,", "twin,1000,yes,104,9", "twin,100000,yes,205,9",
			} {
				text += fmt.Sprintf("uniform,%d,0,%d,%s\n", cardinality, window, run)
			}
		}
	}
	return text
}

func TestTheRateDecidesWhoKeepsUpAndWhoWins(t *testing.T) {
	p, shape := trained(t, withRates(), "quick", "strong"), shapeOf(keys.Uniform, 1000, 0)
	for rate, want := range map[int]string{0: "quick", 5000: "quick", 50_000: "strong", 12_000: "", 120_000: "", 130_000: ""} {
		a := p.Advise(shape, 4, rate)
		assert.Equal(t, want, a.Engine, rate)
		assert.Equal(t, want == "", a.Undecided != "", rate)
	}
	assert.Equal(t, []Standing{
		{Engine: "quick", KeepsUp: No, Sustained: []float64{10_000, 10_000}},
		{Engine: "strong", KeepsUp: Yes, Sustained: []float64{100_000, 100_000}, LatencyMillis: []float64{149, 149}},
	}, p.Advise(shape, 4, 50_000).Standings)
	assert.Contains(t, p.Advise(shape, 4, 1e6).Undecided, "none of them kept up")
	assert.Contains(t, p.Advise(shape, 4, 120_000).Undecided, "does not show")
	assert.Greater(t, p.training.Accuracy, p.training.CommonestAccuracy)
}

func TestEnginesWithinEachOthersSpreadHaveNoWinner(t *testing.T) {
	a := trained(t, withRates()).Advise(shapeOf(keys.Uniform, 1000, 0), 4, 50_000)
	assert.Empty(t, a.Engine)
	assert.Equal(t, "the table cannot tell strong and twin apart here", a.Undecided)
}

func TestBetweenCasesThatDisagreeThereIsNoWinner(t *testing.T) {
	a := trained(t, madeUp()).Advise(shapeOf(keys.Uniform, 1000, 0), 8, 0)
	assert.Empty(t, a.Engine)
	assert.Contains(t, a.Undecided, "a and b")
}

func TestRunsAreWrittenAsTheyAreRead(t *testing.T) {
	want, err := Read("t.csv", []byte(withRates()))
	require.NoError(t, err)
	got, err := Read("t.csv", Encode(want))
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Len(t, got, 9)
}

func TestBadRunsAreRefusedByLine(t *testing.T) {
	for line, message := range map[string]string{
		"a,1000,maybe,1,1": "t.csv:2: keeps_up", "a,,yes,1,1": "t.csv:2: records_per_second", "a,1000,yes,,1": "t.csv:2: latency_ms",
		",1000,yes,1,1": "t.csv:2: engine", "a,1000,yes,1,-1": "t.csv:2: spread_ms",
	} {
		_, err := Read("t.csv", []byte(runsHeader+"uniform,10,0,5,"+line+"\n"))
		require.ErrorContains(t, err, message)
	}
	_, err := Read("t.csv", []byte(strings.Replace(withRates(), "keeps_up", "ok", 1)))
	require.ErrorContains(t, err, "no column keeps_up")
}

func TestATableOfTheFirstVersionLoadsAndVouchesOnlyForItsRate(t *testing.T) {
	content, err := os.ReadFile("testdata/version1.csv")
	require.NoError(t, err)
	p, shape := trained(t, string(content)), shapeOf(keys.Uniform, 1000, 0)
	require.Len(t, p.rows, 24)
	for _, rate := range []int{0, 2500} {
		a := p.Advise(shape, 8, rate)
		assert.Equal(t, "storm", a.Engine)
		assert.Equal(t, map[string]float64{"flink": 116, "spark": 1336, "storm": 44}, a.Nearest.LatencyMillis)
	}
	assert.Empty(t, p.Advise(shape, 8, 3000).Engine)
	assert.NotEmpty(t, trained(t, madeUp()).Advise(shapeOf(keys.Uniform, 30, 0), 8, 100).Outside)
}
