package tuning

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/table"
)

const (
	// mostFaults fill a screen.
	mostFaults = 10
	// largest is beyond any real figure, and far from where squares overflow.
	largest = 1e18
	// These are far beyond what anyone measures, and still leave the learners within a few minutes.
	mostRuns, mostSettings = 20_000, 100
)

// Measurements is a table of configurations, tried and not.
type Measurements struct {
	name string
	// The titles are as in the file. That of the latency is empty if there is none.
	settings            []string
	throughput, latency string
	kinds               []kind
	decimal             table.Decimal
	runs                []run
	candidates          []Configuration
	notes               []string
}

// run has a throughput of 0 if it failed, and a latency of NaN if that is unknown.
type run struct {
	configuration       Configuration
	line                int
	throughput, latency float64
}

// Read takes a table with a row for each run. A row without a throughput is a candidate. The name is for messages.
func Read(name string, content []byte, columns Columns) (*Measurements, error) {
	t, err := readTable(name, content, columns.isThroughput, columns.Decimal)
	if err != nil {
		return nil, err
	}
	l, err := columns.locate(name, t)
	if err != nil {
		return nil, err
	}
	m := &Measurements{name: name, throughput: t.Header[l.throughput], decimal: columns.Decimal, notes: t.Notes}
	for _, column := range l.settings {
		m.addSetting(t.Header[column], kindOf(t, column))
	}
	if len(l.aside) > 0 {
		m.notef("Not taken for settings: %s. --setting-columns names those that are.", strings.Join(l.aside, ", "))
	}
	if len(t.Rows) > 0 && isUnits(t.Rows[0], l) {
		m.notef("%s:%d is taken for a row of units.", name, t.Rows[0].Line)
		t.Rows = t.Rows[1:]
	}
	configurations, settingsErr := m.readSettings(name, t, l.settings)
	throughputs, throughputErr := readResults(name, t, l.throughput)
	latencies, latencyErr := slices.Repeat([]float64{math.NaN()}, len(t.Rows)), error(nil)
	if l.latency >= 0 {
		m.latency = t.Header[l.latency]
		latencies, latencyErr = readResults(name, t, l.latency)
	}
	if err := errors.Join(settingsErr, throughputErr, latencyErr); err != nil {
		return nil, err
	}
	for i, row := range t.Rows {
		if math.IsNaN(throughputs[i]) {
			m.candidates = append(m.candidates, configurations[i])
			if !math.IsNaN(latencies[i]) {
				m.notef("%s:%d has a latency but no throughput, and counts as not tried.", name, row.Line)
			}
			continue
		}
		// Storm shows a latency of 0 where it measured none.
		if throughputs[i] == 0 || latencies[i] == 0 {
			latencies[i] = math.NaN()
		}
		m.runs = append(m.runs, run{configuration: configurations[i], line: row.Line, throughput: throughputs[i], latency: latencies[i]})
	}
	if !slices.ContainsFunc(m.runs, func(r run) bool { return r.throughput > 0 }) {
		return nil, fmt.Errorf("%s has no row with %q above 0: measure at least one configuration that runs", name, m.throughput)
	}
	return m, nil
}

func readTable(name string, content []byte, isTitle func(string) bool, decimal table.Decimal) (*table.Table, error) {
	t, err := table.ReadTitled(name, content, isTitle)
	if err != nil {
		return nil, err
	}
	t.Decimal = decimal
	return t, t.LimitRows(mostRuns, "a table of runs")
}

func (m *Measurements) addSetting(title string, k kind) {
	m.settings, m.kinds = append(m.settings, title), append(m.kinds, k)
	switch k {
	case sizes:
		m.notef("%s holds sizes, which are shown in MB.", title)
	case versions:
		m.notef("%s holds versions, each a choice of its own.", title)
	}
}

// AddCandidates takes a table that has a column for each setting. Its other columns are not read.
func (m *Measurements) AddCandidates(name string, content []byte) error {
	t, err := readTable(name, content, Columns{Settings: m.settings}.isSetting, m.decimal)
	if err != nil {
		return err
	}
	columns := make([]int, len(m.settings))
	for i, setting := range m.settings {
		if columns[i] = slices.IndexFunc(t.Header, titled(setting)); columns[i] < 0 {
			return fmt.Errorf("%s has no column %q: it needs one for each setting in %s. %s", name, setting, m.name, headerOf(t))
		}
		// The bare numbers of the runs are in MB, if the candidates' title and suffixes say so.
		if m.kinds[i] == numbersOrWords && kindOf(t, columns[i]) == sizes && memoryTitle.MatchString(setting) && !otherUnitTitle.MatchString(setting) {
			m.kinds[i] = sizes
		}
	}
	m.notes = append(m.notes, t.Notes...)
	configurations, err := m.readSettings(name, t, columns)
	if err != nil {
		return err
	}
	if len(configurations) == 0 {
		return fmt.Errorf("%s has no rows: add one for each configuration that may be tried", name)
	}
	m.candidates = append(m.candidates, configurations...)
	return nil
}

// readSettings first removes from the table the lines that are no configuration at all, such as a total.
func (m *Measurements) readSettings(name string, t *table.Table, columns []int) ([]Configuration, error) {
	t.Rows = slices.DeleteFunc(t.Rows, func(row table.Row) bool {
		if !isRemark(row, columns) {
			return false
		}
		m.notef("%s:%d has no settings, and was left out.", name, row.Line)
		return true
	})
	configurations := make([]Configuration, len(t.Rows))
	var faults []error
	for setting, column := range columns {
		numbers, err := m.kinds[setting].numbers(t, column)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		firstWord := slices.IndexFunc(numbers, math.IsNaN)
		if firstWord >= 0 && slices.ContainsFunc(numbers, func(n float64) bool { return !math.IsNaN(n) }) {
			row := t.Rows[firstWord]
			m.notef("%s:%d: a word stands among the numbers of %s, and is taken for a choice of its own.", name, row.Line, t.Header[column])
		}
		for i, row := range t.Rows {
			value := Value{Number: numbers[i]}
			switch {
			case row.Cells[column] == "":
				faults = append(faults, fmt.Errorf("%s:%d: %q is empty: write its value, or a word such as default", name, row.Line, t.Header[column]))
			case math.IsNaN(numbers[i]):
				value = Value{Word: row.Cells[column]}
			case math.Abs(numbers[i]) > largest:
				faults = append(faults, fmt.Errorf("%s:%d: %q is too large for a setting: correct it", name, row.Line, t.Header[column]))
			}
			configurations[i] = append(configurations[i], value)
		}
	}
	return configurations, joinFaults(faults)
}

// isRemark is true of a row without settings, but for a label at its start.
func isRemark(row table.Row, settings []int) bool {
	hasLabel := len(settings) > 1 && strings.Trim(row.Cells[0], "0123456789.,") != ""
	return !slices.ContainsFunc(settings, func(column int) bool { return row.Cells[column] != "" && (column > 0 || !hasLabel) })
}

func joinFaults(faults []error) error {
	if more := len(faults) - mostFaults; more > 0 {
		faults = append(faults[:mostFaults], fmt.Errorf("and %d more", more))
	}
	return errors.Join(faults...)
}

func (m *Measurements) notef(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

// ReadFiles reads a table and, unless its path is empty, one of candidates.
func ReadFiles(path, candidatesPath string, columns Columns) (*Measurements, error) {
	content, err := input.ReadFile(path, table.MostMB)
	if err != nil {
		return nil, fmt.Errorf("--measurements: %w", err)
	}
	measurements, err := Read(path, content, columns)
	if err != nil || candidatesPath == "" {
		return measurements, err
	}
	content, err = input.ReadFile(candidatesPath, table.MostMB)
	if err != nil {
		return nil, fmt.Errorf("--candidates: %w", err)
	}
	return measurements, measurements.AddCandidates(candidatesPath, content)
}
