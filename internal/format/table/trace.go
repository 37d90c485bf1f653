package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/format/input"
)

// Point is a value at a time, and the line that gave it.
type Point struct {
	Time  time.Time
	Value float64
	Line  int
}

// TraceOptions settle what a file leaves in doubt. Each is a flag.
type TraceOptions struct {
	// Column has the values. Series picks rows where several series share that column, and Sum adds up all that are left.
	Column, Series string
	Sum            bool
	TimeColumns    []string
	TimeUnit       string
	DateOrder      string
	Decimal        Decimal
}

// Trace is a load over time.
type Trace struct {
	// Points are two or more, in the order of time. A row without a value is a gap, as is a missing row.
	Points []Point
	// Unit is the one in the values' cells, if they have any.
	Unit string
	// TimeUnit is that of times which count from 0, and 0 for dates.
	TimeUnit  time.Duration
	HasHeader bool
	// Notes say which columns were used, and then what was left out or adjusted.
	Notes []string
}

// ReadTrace reads a table of times and values, or Prometheus's reply to a range query. Its errors are [input.Bad].
func ReadTrace(path string, o TraceOptions) (*Trace, error) {
	content, err := input.ReadFile(path, MostMB)
	if err != nil {
		return nil, err
	}
	return ParseTrace(path, content, o)
}

// ParseTrace is [ReadTrace] for a file's content. The name is for messages.
func ParseTrace(name string, content []byte, o TraceOptions) (*Trace, error) {
	text, err := decode(name, content)
	if err := cmp.Or(o.check(), err); err != nil {
		return nil, err
	}
	parse := read
	if startsLikeJSON.MatchString(text) {
		parse = readPrometheus
	}
	t, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	t.Decimal = cmp.Or(t.Decimal, o.Decimal)
	isRemark := func(r Row) bool { return !r.isWide() && r.count(isFigure) == 0 }
	t.noteLines("Left out as remarks", t.Rows, isRemark)
	if t.Rows = slices.DeleteFunc(t.Rows, isRemark); len(t.Rows) == 0 {
		return nil, tooShort(name)
	}
	return t.trace(o)
}

func (o TraceOptions) check() error {
	isUnit := slices.ContainsFunc(timeUnits, func(u timeUnit) bool { return u.flag == o.TimeUnit })
	switch {
	case !isUnit && o.TimeUnit != "" && o.TimeUnit != spreadsheetDays:
		return input.Badf("--time-unit is ms, s, m, h, d, w or %s, not %q", spreadsheetDays, o.TimeUnit)
	case !slices.Contains([]string{"", DayFirst, MonthFirst}, o.DateOrder):
		return input.Badf("--date-order is %s or %s, not %q", DayFirst, MonthFirst, o.DateOrder)
	}
	return nil
}

func tooShort(name string) error { return input.Badf("%s needs values for at least two times", name) }

func (t *Table) trace(o TraceOptions) (*Trace, error) {
	timeColumns, err := t.timeColumns(o)
	if err != nil {
		return nil, err
	}
	line, err := t.timeline(timeColumns, o)
	if err != nil {
		return nil, err
	}
	valueColumns, err := t.valueColumns(o, timeColumns)
	if err != nil {
		return nil, err
	}
	groups, err := t.chooseGroups(t.groups(line.times, slices.Concat(timeColumns, valueColumns)), o)
	if err != nil {
		return nil, err
	}
	all, unit, err := t.allSeries(line, valueColumns, groups)
	if err != nil {
		return nil, err
	}
	points := t.sum(all)
	if len(points) < 2 {
		return nil, tooShort(t.name)
	}
	used := fmt.Sprintf("Times are from %s. Values are from %s.",
		phrase(t.labels(timeColumns), line.reading), phrase(t.labels(valueColumns), origin(groups, len(all), unit)))
	notes := append([]string{used}, t.Notes...)
	return &Trace{Points: points, Unit: unit, TimeUnit: line.unit, HasHeader: t.Header != nil, Notes: notes}, nil
}

func phrase(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func origin(groups []group, series int, unit string) string {
	if unit != "" {
		unit = "in " + unit
	}
	switch {
	case series > 1:
		return phrase(fmt.Sprintf("as the sum of %d series", series), unit)
	case groups[0].name != "":
		return phrase(fmt.Sprintf("of the series %.200q", groups[0].name), unit)
	}
	return unit
}

// UsualStep is the median interval between two or more points in the order of time.
func UsualStep(points []Point) time.Duration {
	intervals := make([]time.Duration, len(points)-1)
	for i := range intervals {
		intervals[i] = points[i+1].Time.Sub(points[i].Time)
	}
	slices.Sort(intervals)
	return intervals[(len(intervals)-1)/2]
}
