package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Point is a value at a time, and the line that gave it.
type Point struct {
	Time  time.Time
	Value float64
	Line  int
}

// Series returns two or more points in the order of time. A row without a value is a gap, as is a missing row.
// The name of the values' column may be empty where there is no doubt about it.
func (t *Table) Series(name string) ([]Point, error) {
	timeColumn := slices.IndexFunc(t.Rows[0].Cells, isDate)
	if timeColumn < 0 {
		timeColumn = t.Column("time", "timestamp", "seconds", "secs", "t")
	}
	if timeColumn < 0 {
		timeColumn = slices.IndexFunc(t.Rows[0].Cells, figure.MatchString)
	}
	times, err := t.Times(max(0, timeColumn))
	if err != nil {
		return nil, err
	}
	valueColumn, err := t.valueColumn(name, timeColumn)
	if err != nil {
		return nil, err
	}
	values, err := t.Numbers(valueColumn)
	if err != nil {
		return nil, err
	}
	var points []Point
	for i, row := range t.Rows {
		if !math.IsNaN(values[i]) {
			points = append(points, Point{Time: times[i], Value: values[i], Line: row.Line})
		}
	}
	slices.SortStableFunc(points, func(a, b Point) int { return a.Time.Compare(b.Time) })
	points = slices.CompactFunc(points, func(a, b Point) bool { return a.Time.Equal(b.Time) && a.Value == b.Value })
	for i := 1; i < len(points); i++ {
		if p := points[i]; p.Time.Equal(points[i-1].Time) {
			return nil, fmt.Errorf("%s:%d: %s has another value in line %d: keep one, or give the times a zone if the clocks went back",
				t.name, p.Line, p.Time.Format(time.DateTime), points[i-1].Line)
		}
	}
	if len(points) < 2 {
		return nil, fmt.Errorf("%s needs values for at least two times", t.name)
	}
	return points, nil
}

func (t *Table) valueColumn(name string, timeColumn int) (int, error) {
	names := []string{"value", "rate"}
	if name != "" {
		names = []string{name}
	}
	if named := t.Column(names...); named >= 0 && named != timeColumn {
		return named, nil
	} else if name != "" {
		return 0, fmt.Errorf("%s has no column of values named %q. Its header is %.200q", t.name, name, strings.Join(t.Header, ", "))
	}
	var candidates []int
	for column := range t.Rows[0].Cells {
		hasFigure := func(r Row) bool { return figure.MatchString(r.Cells[column]) }
		if column != timeColumn && (t.Header == nil || t.Header[column] != "") && slices.ContainsFunc(t.Rows, hasFigure) {
			candidates = append(candidates, column)
		}
	}
	if len(candidates) != 1 {
		return 0, fmt.Errorf("%s:%d: %d columns beside the time hold figures: name the one to use \"value\"", t.name, t.Rows[0].Line, len(candidates))
	}
	return candidates[0], nil
}
