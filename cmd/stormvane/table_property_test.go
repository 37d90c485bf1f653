package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/analysis/tuning"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/table"
)

var encodings = map[string]encoding.Encoding{
	"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM, "Windows": charmap.Windows1252,
	"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

func encoded(text, name string) string {
	content, _ := encodings[name].NewEncoder().String(text)
	return content
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// dialect is how one program saves a table.
type dialect struct {
	separator, decimal, thousands string
	// decimals is -1 for as many as a number needs.
	decimals int
}

func drawDialect(t *rapid.T) dialect {
	signs := oneOf(t, [2]string{".", ""}, [2]string{".", ","}, [2]string{",", ""}, [2]string{",", "."}, [2]string{",", " "}, [2]string{".", "'"})
	d := dialect{oneOf(t, ",", ";", "\t", "|"), signs[0], signs[1], oneOf(t, -1, -1, 2, 3)}
	// Between commas, 1.125 is how every plain file writes a fraction, so it cannot also stand for thousands.
	if d.separator == "," && d.thousands == "." {
		d.decimals = 2
	}
	return d
}

func (d dialect) number(x float64) string {
	whole, fraction, hasFraction := strings.Cut(strconv.FormatFloat(x, 'f', d.decimals, 64), ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + d.thousands + whole[at:]
	}
	if hasFraction {
		return whole + d.decimal + fraction
	}
	return whole
}

func (d dialect) save(t *rapid.T, rows [][]string) []byte {
	lines := slices.Clone(oneOf(t, nil, []string{"Messung für März"}, []string{"# exported by a tool, v2", ""}, []string{"sep=" + d.separator}))
	quoteAll := oneOf(t, false, true)
	for _, row := range rows {
		for i, cell := range row {
			if quoteAll || strings.Contains(cell, d.separator) {
				row[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
		}
		lines = append(append(lines, strings.Join(row, d.separator)), oneOf(t, nil, nil, nil, []string{""}, []string{d.separator})...)
	}
	text := strings.Join(lines, oneOf(t, "\n", "\r\n", "\r"))
	return []byte(encoded(text, oneOf(t, "UTF-8", "UTF-8 with a mark", "Windows", "UTF-16LE", "UTF-16BE")))
}

// drawFigures are all whole or in quarters, and of one of several sizes, so that some columns give no clue to their notation.
func drawFigures(t *rapid.T, n int) (figures []float64) {
	part := oneOf(t, 1.0, 4)
	for _, x := range rapid.SliceOfN(rapid.IntRange(oneOf(t, 1, 900, 1001), oneOf(t, 3000, 5_000_000)), n, n).Draw(t, "figures") {
		figures = append(figures, float64(x)/part)
	}
	return figures
}

// checkSeeded runs the property on the same cases every time. Most must be read, or refusing everything would pass.
func checkSeeded(t *testing.T, isRead func(*rapid.T) bool) {
	const cases = 2000
	read, property := 0, rapid.Custom(isRead)
	for seed := range cases {
		if property.Example(seed) {
			read++
		}
	}
	require.Greater(t, read, cases*2/3)
}

type sample struct {
	second int64
	value  float64
}

func samplesOf(trace *table.Trace) (samples []sample) {
	for _, p := range trace.Points {
		samples = append(samples, sample{p.Time.Unix(), p.Value})
	}
	return samples
}

func TestATraceInAnySpellingIsTheSameOrRefused(t *testing.T) {
	checkSeeded(t, func(r *rapid.T) bool {
		d, step := drawDialect(r), oneOf(r, time.Minute, time.Hour, 24*time.Hour)
		at := time.Date(2021, 1, rapid.IntRange(1, 1000).Draw(r, "day"), oneOf(r, 0, 11, 23), 0, 0, 0, time.UTC)
		layout := oneOf(r, time.DateTime, time.RFC3339, time.RFC1123, time.ANSIC, "02.01.2006 15:04", "1/2/2006 3:04 PM", "02/01/06 15:04",
			"2 Jan 2006 15:04", "Jan 2, 2006 15:04", "200601021504", "2006-01-02&15:04", "20060102&15:04", "02-01-2006&15:04:05")
		rows := [][]string{{"when", oneOf(r, "value", "Aufträge")}}
		if strings.Contains(layout, "&") {
			rows[0] = []string{"date", "hour", rows[0][1]}
		}
		var want []sample
		for _, x := range drawFigures(r, rapid.IntRange(2, 12).Draw(r, "rows")) {
			rows = append(rows, append(strings.Split(at.Format(layout), "&"), d.number(x)))
			want, at = append(want, sample{at.Unix(), x}), at.Add(step)
		}
		content := d.save(r, rows)
		trace, err := table.ParseTrace("t.csv", content, table.TraceOptions{})
		if err != nil {
			require.True(t, input.IsBad(err))
			require.Regexp(t, `t.csv:\d+: column \d .*--(decimal|date-order)`, err.Error(), "%q", content)
			return false
		}
		require.Equal(t, want, samplesOf(trace), "%q", content)
		return true
	})
}

func TestRunsInAnySpellingAreTheSameOrRefused(t *testing.T) {
	checkSeeded(t, func(r *rapid.T) bool {
		d, n := drawDialect(r), rapid.IntRange(1, 8).Draw(r, "rows")
		pending, throughputs, latencies := drawFigures(r, n), drawFigures(r, n), drawFigures(r, n)
		rows := [][]string{{"run", "workers", "pending", "throughput", "latency", "notes"}}
		var want, got []string
		for i := range n {
			rows = append(rows, []string{
				oneOf(r, "", "#") + strconv.Itoa(i), strconv.Itoa(i + 1), d.number(pending[i]), d.number(throughputs[i]), d.number(latencies[i]),
				oneOf(r, "", "ok", `"warm" cache`, `19" rack`, "slow; odd, too"),
			})
			want = append(want, fmt.Sprint(float64(i+1), pending[i], throughputs[i], latencies[i]))
		}
		content := d.save(r, rows)
		m, err := tuning.Read("t.csv", content, tuning.Columns{})
		if err != nil {
			require.True(t, input.IsBad(err))
			require.Regexp(t, `t.csv:\d+: column \d .*--decimal`, err.Error(), "%q", content)
			return false
		}
		for _, trial := range m.Trials() {
			got = append(got, fmt.Sprint(trial.Values[0].Number, trial.Values[1].Number, trial.Throughput, trial.Latency))
		}
		require.Equal(t, want, got, "%q", content)
		return true
	})
}
