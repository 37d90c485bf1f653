package engines

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/analysis/keys"
	"github.com/stormvane/stormvane/internal/format/table"
)

const latencySuffix = "_ms"

// mostRows is weeks of measuring.
const mostRows = 10_000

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
	r.numbers([]string{"records_per_second"}, optional, "a rate", func(row *Row, x float64) bool {
		if x > 0 {
			row.PerSecond = int(min(x, math.MaxInt32))
		}
		return !(x < 0)
	})
	r.words("hardware", optional, "", func(row *Row, cell string) bool { row.Hardware = table.Unguard(cell); return true })
	if r.Column("engine") >= 0 && r.Column("keeps_up", "latency_ms") >= 0 {
		r.runs()
	} else {
		r.results()
	}
	return r.rows, r.err
}

const (
	layout = "A table of results has the columns distribution, cardinality, exponent and window_secs, " +
		"and engine, records_per_second, keeps_up and latency_ms. In place of the last four it may have ENGINE_ms for each engine, or winner"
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

// runs reads a line for each run, and gathers those of a case in one row.
func (r *reader) runs() {
	runs, names := map[*Row]*Run{}, map[*Row]string{}
	r.numbers([]string{"records_per_second"}, required, "a rate of at least 1", func(row *Row, _ float64) bool {
		runs[row] = &Run{PerSecond: row.PerSecond}
		return row.PerSecond > 0
	})
	r.words("engine", required, "an engine's name", func(row *Row, cell string) bool {
		names[row] = strings.ToLower(cell)
		return cell != ""
	})
	r.words("keeps_up", required, "yes or no", func(row *Row, cell string) bool {
		runs[row].KeepsUp = slices.Contains([]string{"yes", "true"}, strings.ToLower(cell))
		return runs[row].KeepsUp || slices.Contains([]string{"no", "false"}, strings.ToLower(cell))
	})
	r.numbers([]string{"latency_ms"}, required, "milliseconds, where the engine keeps up", func(row *Row, x float64) bool {
		if runs[row].KeepsUp {
			runs[row].LatencyMillis = x
		}
		return runs[row].LatencyMillis >= 0
	})
	r.numbers([]string{"spread_ms"}, optional, "milliseconds, or empty", func(row *Row, x float64) bool {
		if runs[row].KeepsUp && x > 0 {
			runs[row].SpreadMillis = x
		}
		return !(x < 0)
	})
	if r.err != nil {
		return
	}
	type place struct {
		Case
		hardware string
	}
	var gathered []Row
	byPlace := map[place]map[string]Runs{}
	for i := range r.rows {
		line := &r.rows[i]
		at := place{line.Case, line.Hardware}
		if byPlace[at] == nil {
			byPlace[at] = map[string]Runs{}
			gathered = append(gathered, Row{Case: line.Case, Runs: byPlace[at], Hardware: line.Hardware})
		}
		byPlace[at][names[line]] = append(byPlace[at][names[line]], *runs[line])
	}
	r.rows = gathered
}

// results reads the first version, in which every engine kept up.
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
		r.rows[i].Runs = map[string]Runs{}
	}
	for _, engine := range engines {
		r.numbers([]string{engine + latencySuffix}, required, "milliseconds: every engine needs a figure in every row", func(row *Row, x float64) bool {
			row.Runs[engine] = Runs{{PerSecond: row.PerSecond, KeepsUp: true, LatencyMillis: x}}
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
