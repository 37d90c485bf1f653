package table

import (
	"math"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/format/input"
)

// allSeries has one for each group in each column, but for those without a value.
func (t *Table) allSeries(line timeline, columns []int, groups []group) (all [][]Point, unit string, err error) {
	t.noteLines("Without a value", t.rowsOf(groups), func(r Row) bool {
		return slices.ContainsFunc(columns, func(column int) bool { return isMissing(r.Cells[column]) })
	})
	for _, column := range columns {
		for _, g := range groups {
			part := Table{Rows: t.rowsOf([]group{g}), Decimal: t.Decimal, name: t.name, separator: t.separator}
			values, own, err := part.quantities(column)
			if err != nil {
				return nil, "", err
			}
			points := make([]Point, len(values))
			for at, i := range g.rows {
				points[at] = Point{Time: line.times[i], Value: values[at], Line: t.Rows[i].Line}
			}
			if points, err = t.ordered(points, line.local); err != nil {
				return nil, "", err
			} else if len(points) == 0 {
				continue
			}
			if len(all) > 0 && own != unit {
				return nil, "", t.fault(part.Rows[0], column, "has another unit than the series before it: choose one with --column or --series")
			}
			all, unit = append(all, points), own
		}
	}
	return all, unit, nil
}

// ordered takes points in the file's order, and leaves out gaps and exact repeats.
func (t *Table) ordered(points []Point, local bool) ([]Point, error) {
	if points[0].Time.After(points[len(points)-1].Time) {
		slices.Reverse(points)
	}
	if local && len(points) > 2 {
		t.undoClockChanges(points)
	}
	points = slices.DeleteFunc(points, func(p Point) bool { return math.IsNaN(p.Value) })
	slices.SortStableFunc(points, func(a, b Point) int { return a.Time.Compare(b.Time) })
	points = slices.CompactFunc(points, func(a, b Point) bool { return a.Time.Equal(b.Time) && a.Value == b.Value })
	for i := 1; i < len(points); i++ {
		if p := points[i]; p.Time.Equal(points[i-1].Time) {
			return nil, input.Badf("%s:%d: %s has another value in line %d: keep one, or name each row's series in a column \"series\"",
				t.name, p.Line, p.Time.Format(time.DateTime), points[i-1].Line)
		}
	}
	return points, nil
}

// undoClockChanges puts all times on the clock of the last, which is the one that a forecast continues.
func (t *Table) undoClockChanges(points []Point) {
	step, read := UsualStep(points), slices.Clone(points)
	var shift time.Duration
	for i := len(read) - 1; i > 0 && step > 0; i-- {
		if jump := clockChange(read, i, step); jump != 0 {
			shift += jump
			t.notef("The clocks changed on %s. Earlier times are moved by an hour to match.", read[i].Time.Format(time.DateOnly))
		}
		points[i-1].Time = read[i-1].Time.Add(shift)
	}
}

// clockChange is by how much the clocks jumped just before that point, or 0.
func clockChange(points []Point, i int, step time.Duration) time.Duration {
	excess := func(i int) time.Duration {
		if i < 1 || i >= len(points) {
			return 0
		}
		return (points[i].Time.Sub(points[i-1].Time) - step).Round(time.Minute)
	}
	before, after, jump := points[i-1], points[i], excess(i)
	// An hour that is a whole number of steps does no harm as a gap, and cannot be told from one.
	looksLikeGap := jump > 0 && time.Hour%step == 0
	isRepeat := before.Time.Equal(after.Time) && before.Value == after.Value
	if jump.Abs() != time.Hour || looksLikeGap || isRepeat || excess(i-1) == -jump || excess(i+1) == -jump {
		return 0
	}
	// Clocks change in the small hours of a Sunday, in spring or autumn.
	sunday := after.Time.Truncate(day).AddDate(0, 0, -int(after.Time.Weekday()))
	months := []time.Month{time.March, time.April, time.September, time.October, time.November}
	if !slices.Contains(months, sunday.Month()) || before.Time.After(sunday.Add(4*time.Hour)) || after.Time.Before(sunday.Add(time.Hour)) {
		return 0
	}
	return jump
}
