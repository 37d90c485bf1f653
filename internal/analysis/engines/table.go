// Package engines learns from a table of measured latencies which stream engine suits a stream.
package engines

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/keys"
	"github.com/stormvane/stormvane/internal/format/table"
)

// Version is that of the columns, and stands in each row. A table without it is read as the first.
const Version = 1

const latencySuffix = "_ms"

// mostRows is weeks of measuring.
const mostRows = 10_000

// Case is a stream, and the window in which its keys are counted.
type Case struct {
	// Distribution is Uniform or Zipf in a table.
	Distribution keys.Distribution `json:"distribution"`
	// Cardinality is the distinct keys in a million records.
	Cardinality float64 `json:"cardinality"`
	// Exponent is 0 for uniform keys.
	Exponent   float64 `json:"exponent"`
	WindowSecs float64 `json:"window_secs"`
}

// Row is a measured case. It has latencies, or only names its winner.
type Row struct {
	Case
	LatencyMillis map[string]float64 `json:"latency_ms,omitempty"`
	Winner        string             `json:"winner"`
	// PerSecond and Hardware say how it was measured, where the table does.
	PerSecond int    `json:"records_per_second,omitempty"`
	Hardware  string `json:"hardware,omitempty"`
}

// Encode writes rows that have latencies.
func Encode(engines []string, rows []Row) []byte {
	figure := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	lines := [][]string{{"distribution", "cardinality", "exponent", "window_secs"}}
	for _, engine := range engines {
		lines[0] = append(lines[0], engine+latencySuffix)
	}
	lines[0] = append(lines[0], "records_per_second", "hardware", "version")
	for _, r := range rows {
		line := []string{string(r.Distribution), figure(r.Cardinality), figure(r.Exponent), figure(r.WindowSecs)}
		for _, engine := range engines {
			line = append(line, figure(r.LatencyMillis[engine]))
		}
		lines = append(lines, append(line, strconv.Itoa(r.PerSecond), r.Hardware, strconv.Itoa(Version)))
	}
	return table.WriteCSV(lines)
}

// Read takes a table as people save it. The name is for messages.
func Read(name string, content []byte) ([]Row, error) { return read(name, content, "") }

func read(name string, content []byte, decimal table.Decimal) ([]Row, error) {
	t, err := table.ReadTitled(name, content, func(cell string) bool { return strings.EqualFold(cell, "distribution") })
	if err != nil {
		return nil, fmt.Errorf("%w. %s", err, layout)
	}
	if err := t.LimitRows(mostRows, "a table of engines"); err != nil {
		return nil, err
	}
	t.Decimal = decimal
	r := reader{Table: t, name: name, rows: make([]Row, len(t.Rows))}
	r.numbers([]string{"version"}, optional, fmt.Sprint(Version, ", the newest that this release reads"),
		func(_ *Row, x float64) bool { return math.IsNaN(x) || x >= 1 && x <= Version })
	r.cases()
	r.results()
	r.numbers([]string{"records_per_second"}, optional, "a rate", func(row *Row, x float64) bool {
		if x > 0 {
			row.PerSecond = int(min(x, math.MaxInt32))
		}
		return !(x < 0)
	})
	r.words("hardware", optional, "", func(row *Row, cell string) bool { row.Hardware = table.Unguard(cell); return true })
	return r.rows, r.err
}

const (
	layout = "A table of results has the columns distribution, cardinality, exponent and window_secs, " +
		"and either ENGINE_ms for each of two or more engines, or winner"
	optional, required = false, true
)

// reader fills the rows a column at a time, and keeps the first error.
type reader struct {
	*table.Table
	name string
	rows []Row
	err  error
}

func (r *reader) cases() {
	r.words("distribution", required, "uniform or zipf", func(row *Row, cell string) bool {
		row.Distribution = keys.Distribution(strings.TrimSuffix(strings.ToLower(cell), "ian"))
		return row.Distribution == keys.Uniform || row.Distribution == keys.Zipf
	})
	r.numbers([]string{"cardinality"}, required, "the distinct keys in a million records", func(row *Row, x float64) bool {
		row.Cardinality = x
		return x >= 1 && x <= keys.Million
	})
	r.numbers([]string{"exponent"}, required, "above 0 for Zipf keys, and 0 or empty for uniform ones", func(row *Row, x float64) bool {
		if row.Distribution == keys.Uniform {
			return x == 0 || math.IsNaN(x)
		}
		row.Exponent = x
		return x > 0
	})
	r.numbers([]string{"window_secs", "window"}, required, "seconds above 0", func(row *Row, x float64) bool {
		row.WindowSecs = x
		return x > 0
	})
}

func (r *reader) results() {
	var engines []string
	for _, title := range r.Header {
		if engine, found := strings.CutSuffix(strings.ToLower(title), latencySuffix); found && engine != "" {
			if r.err == nil && slices.Contains(engines, engine) {
				r.err = fmt.Errorf("%s has the column %.80q twice", r.name, title)
			}
			engines = append(engines, engine)
		}
	}
	if len(engines) < 2 {
		r.words("winner", required, "an engine's name", func(row *Row, cell string) bool {
			row.Winner = strings.ToLower(cell)
			return cell != ""
		})
		return
	}
	for i := range r.rows {
		r.rows[i].LatencyMillis = map[string]float64{}
	}
	for _, engine := range engines {
		r.numbers([]string{engine + latencySuffix}, required, "milliseconds: every engine needs a figure in every row", func(row *Row, x float64) bool {
			row.LatencyMillis[engine] = x
			return x >= 0
		})
	}
}

func (r *reader) words(title string, needed bool, expected string, take func(*Row, string) bool) {
	if column := r.find([]string{title}, needed); column >= 0 {
		r.each(column, expected, func(i int) bool { return take(&r.rows[i], r.Rows[i].Cells[column]) })
	}
}

// numbers gives NaN for an empty cell.
func (r *reader) numbers(titles []string, needed bool, expected string, take func(*Row, float64) bool) {
	if column := r.find(titles, needed); column >= 0 {
		var figures []float64
		if figures, r.err = r.Numbers(column); r.err == nil {
			r.each(column, expected, func(i int) bool { return take(&r.rows[i], figures[i]) })
		}
	}
}

func (r *reader) find(titles []string, needed bool) int {
	if r.err != nil {
		return -1
	}
	column := r.Column(titles...)
	if column < 0 && needed {
		r.err = fmt.Errorf("%s has no column %s. %s", r.name, titles[0], layout)
	}
	return column
}

func (r *reader) each(column int, expected string, take func(row int) bool) {
	for i, row := range r.Rows {
		if !take(i) {
			r.err = fmt.Errorf("%s:%d: %s should be %s", r.name, row.Line, r.Header[column], expected)
			return
		}
	}
}
