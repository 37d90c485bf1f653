package engines

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/analysis/keys"
)

const header = "distribution,cardinality,exponent,window_secs,a_ms,b_ms,c_ms\n"

// madeUp has a win on few uniform keys, b on many, and c on Zipf keys.
func madeUp() string {
	text := header
	for _, window := range []int{5, 8, 10} {
		for _, cardinality := range []int{10, 30, 100, 10_000, 30_000, 100_000} {
			text += fmt.Sprintf("uniform,%d,0,%d,%d,1000,2000\n", cardinality, window, cardinality)
		}
		for _, exponent := range []float64{1.1, 1.5, 2, 3} {
			text += fmt.Sprintf("zipf,%d,%g,%d,300,200,100\n", int(100_000/exponent/exponent), exponent, window)
		}
	}
	return text
}

func trained(t *testing.T, content string, chosen ...string) *Predictor {
	rows, err := Read("t.csv", []byte(content))
	require.NoError(t, err)
	p, err := Train(rows, chosen)
	require.NoError(t, err)
	return p
}

func shapeOf(d keys.Distribution, perMillion, exponent float64) keys.Shape {
	exactly := func(x float64) keys.Range { return keys.Range{Estimate: x, Low: x, High: &x} }
	return keys.Shape{Distribution: d, PerMillion: exactly(perMillion), Exponent: exactly(exponent)}
}

func TestAUsersTableIsLearned(t *testing.T) {
	p := trained(t, madeUp())
	for want, shape := range map[string]keys.Shape{
		"a": shapeOf(keys.Uniform, 20, 0), "b": shapeOf(keys.Uniform, 50_000, 0), "c": shapeOf(keys.Zipf, 30_000, 1.8),
	} {
		a := p.Advise(shape, 8, 0)
		assert.Equal(t, []string{want, want}, []string{a.Engine, a.Nearest.Winner})
		assert.True(t, a.Confidence > 0.8 && a.Confidence < 1, a.Confidence)
		assert.Empty(t, a.Outside)
	}
	assert.Equal(t, Training{
		Cases: 30, Examples: 30, Wins: map[string]int{"a": 9, "b": 9, "c": 12}, Accuracy: 1, Commonest: "c", CommonestAccuracy: 0.4,
	}, p.training)
	assert.Equal(t, "b", trained(t, madeUp(), "A", "b").Advise(shapeOf(keys.Zipf, 30_000, 1.8), 8, 0).Engine)
}

func TestACaseOutsideTheTableIsSaidToBe(t *testing.T) {
	p := trained(t, madeUp())
	for reason, advice := range map[string]Advice{
		"from 10 to 100000":  p.Advise(shapeOf(keys.Uniform, 600_000, 0), 8, 0),
		"from 1.1 to 3":      p.Advise(shapeOf(keys.Zipf, 30_000, 0.6), 8, 0),
		"from 5 to 10":       p.Advise(shapeOf(keys.Uniform, 50, 0), 60, 0),
		"follow neither law": p.Advise(shapeOf(keys.Neither, 50, 0), 8, 0),
		"no case with zipf":  trained(t, header+strings.Repeat("uniform,10,,5,1,2,3\n", 5)).Advise(shapeOf(keys.Zipf, 50, 2), 5, 0),
	} {
		require.Len(t, advice.Outside, 1, reason)
		assert.Contains(t, advice.Outside[0], reason)
		assert.Empty(t, advice.Engine)
	}
}

func TestTablesAsPeopleSaveThemReadTheSame(t *testing.T) {
	want, err := Read("t.csv", []byte(madeUp()))
	require.NoError(t, err)
	for _, content := range []string{
		"\ufeffOur runs\r\n\r\n" + strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(madeUp()),
		strings.NewReplacer(",100000,", ",1.00E+05,", "zipf", "Zipfian", "\n", "\n\n").Replace(madeUp()),
	} {
		got, err := Read("t.csv", []byte(content))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestATableMayOnlyNameWinners(t *testing.T) {
	content := "distribution,cardinality,exponent,window,winner\n" + strings.Repeat("uniform,10,,5,Spark\nuniform,9000,,5,Flink\n", 5)
	assert.Equal(t, "flink", trained(t, content).Advise(shapeOf(keys.Uniform, 8000, 0), 5, 0).Engine)
	rows, _ := Read("t.csv", []byte(content))
	_, err := Train(rows, []string{"spark", "flink"})
	require.ErrorContains(t, err, "only names winners")
}

func TestBadTablesAreRefusedByLine(t *testing.T) {
	for content, message := range map[string]string{
		madeUp() + "normal,10,0,5,1,2,3\n":                        `t.csv:32: distribution should be`,
		madeUp() + "zipf,10,,5,1,2,3\n":                           "t.csv:32: exponent",
		madeUp() + "uniform,0,0,5,1,2,3\n":                        "t.csv:32: cardinality",
		madeUp() + "uniform,10,0,5,1,,3\n":                        "t.csv:32: b_ms",
		madeUp() + "uniform,10,0,soon,1,2,3\n":                    "t.csv:32",
		strings.Replace(madeUp(), "window_secs", "length", 1):     "no column window_secs",
		strings.Replace(madeUp(), "a_ms", "version", 1):           "the newest that this release reads",
		strings.Replace(madeUp(), "c_ms", "A_ms", 1):              "twice",
		strings.Replace(madeUp(), "b_ms,c_ms", "second,third", 1): "no column winner",
		header + "uniform,10,0,5,1,2,3\n":                         "needs at least 5",
	} {
		rows, err := Read("t.csv", []byte(content))
		if err == nil {
			_, err = Train(rows, nil)
		}
		require.ErrorContains(t, err, message)
	}
}

func TestTheBuiltInTableCoversBothDistributionsAndThreeWindows(t *testing.T) {
	p, kinds := trained(t, string(Measured)), map[string]bool{}
	for _, row := range p.rows {
		kinds[fmt.Sprint(row.Distribution, row.WindowSecs)] = true
		assert.NotEmpty(t, row.Hardware)
	}
	assert.Len(t, kinds, 6)
	assert.GreaterOrEqual(t, len(p.rows), 20)
	t.Logf("%+v", p.training)
}

func FuzzRead(f *testing.F) {
	f.Add(header + "zipf,10,1.5,5,1,2,3\n")
	f.Add("title\ndistribution;cardinality;exponent;window;winner;version\nuniform;1.000;;2,5;x;1\n")
	f.Add(runsHeader + "zipf,10,1.5,5,a,1000,yes,20,3\nzipf,10,1.5,5,a,2000,no,,\n")
	f.Fuzz(func(t *testing.T, content string) {
		if rows, err := Read("t.csv", []byte(content)); err == nil {
			for _, row := range rows {
				require.NotRegexp(t, "NaN|Inf", fmt.Sprint(row.features(), row.Exponent))
				require.True(t, row.Winner != "" || len(row.Runs) > 0)
			}
		}
	})
}
