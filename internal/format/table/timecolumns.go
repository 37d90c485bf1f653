package table

import (
	"slices"
	"strconv"
	"strings"
)

// timeColumns is one, or those that together give the time.
func (t *Table) timeColumns(o TraceOptions) (columns []int, err error) {
	for _, name := range o.TimeColumns {
		if columns = append(columns, t.named(name)); t.named(name) < 0 {
			return nil, t.noColumn("times", name)
		}
	}
	if len(columns) > 0 {
		return columns, nil
	}
	if columns = t.dateColumns(); len(columns) == 0 {
		return t.undatedColumns(o.Column)
	}
	if date := t.Rows[0].Cells[columns[0]]; len(date) > len("20060102") && (isDigits(date) || strings.Contains(date, ":")) {
		return columns, nil
	}
	return append(columns, t.clockColumns(columns[0])...), nil
}

// dateColumns is one, or those of the year, the month and the day, or none.
func (t *Table) dateColumns() []int {
	first, last := t.Rows[0].Cells, t.Rows[len(t.Rows)-1].Cells
	dates := t.columnsWhere(func(c int) bool { return isDate(first[c]) || isTimeTitle(t.title(c)) && t.hasCompactDates(c) })
	// Some exports repeat the query's range in every row, and some the date beside the whole time.
	varies := func(c int) bool { return first[c] != last[c] }
	if best := slices.IndexFunc(dates, func(c int) bool { return varies(c) && strings.Contains(first[c], ":") }); best >= 0 {
		return dates[best : best+1]
	}
	if len(dates) > 0 {
		return []int{dates[max(0, slices.IndexFunc(dates, varies))]}
	}
	if parts := []int{t.Column("year"), t.Column("month"), t.Column("day")}; slices.Min(parts) >= 0 {
		return parts
	}
	return nil
}

// clockColumns give the time of day beside a date, if any do.
func (t *Table) clockColumns(date int) []int {
	first := t.Rows[0].Cells
	if column := slices.IndexFunc(first, isClock); column >= 0 {
		return []int{column}
	}
	if hour := t.Column("hour", "hr", "hour of day", "hour_of_day", "stunde"); hour >= 0 {
		return slices.DeleteFunc([]int{hour, t.Column("minute")}, func(c int) bool { return c < 0 })
	}
	compact := t.Column("time", "hhmm", "hhmmss")
	if compact >= 0 && compact != date && len(first[compact]) <= len("150405") && len(slices.Compact(t.cells(date))) < len(t.Rows) {
		return []int{compact}
	}
	return nil
}

func (t *Table) undatedColumns(valueName string) ([]int, error) {
	first := t.Rows[0].Cells
	if titled := t.Column("time", "timestamp", "seconds", "secs", "t"); titled >= 0 {
		return []int{titled}, nil
	}
	if both := []int{t.Column("day"), t.Column("hour")}; slices.Min(both) >= 0 {
		return both, nil
	}
	figures := t.columnsWhere(func(c int) bool { return isFigure(first[c]) && (valueName == "" || c != t.named(valueName)) })
	if titled := slices.IndexFunc(figures, func(c int) bool { return isTimeTitle(t.title(c)) }); titled >= 0 {
		return []int{figures[titled]}, nil
	}
	if clockColumn := slices.IndexFunc(first, isClock); clockColumn >= 0 || len(figures) == 0 {
		return []int{max(0, clockColumn)}, nil
	}
	column, err := t.likeliestTime(figures, len(figures) > 2 || valueName != "")
	return []int{column}, err
}

// likeliestTime is the first of the columns of figures, unless a later one looks more like times.
func (t *Table) likeliestTime(figures []int, hasThird bool) (int, error) {
	isStamp := func(c int) bool {
		return (unixTime.MatchString(t.Rows[0].Cells[c]) || t.hasCompactDates(c)) && t.isSorted(c)
	}
	first, stamps := figures[0], slices.IndexFunc(figures, isStamp)
	isIndex := hasThird && len(figures) > 1 && t.countsRows(first)
	switch {
	case stamps >= 0 && (stamps == 0 || isIndex || stampTitle.MatchString(t.title(figures[stamps]))):
		return figures[stamps], nil
	case stamps > 0:
		return 0, t.fault(t.Rows[0], figures[stamps], "may hold the times: name them with --time-column")
	case isIndex && indexTitle.MatchString(t.title(first)) && t.isSorted(figures[1]):
		return 0, t.fault(t.Rows[0], first, "may hold times or the rows' numbers: name the times with --time-column")
	}
	return first, nil
}

func (t *Table) countsRows(column int) bool {
	start := whole(t.Rows[0].Cells[column])
	for i, row := range t.Rows {
		if row.Cells[column] != strconv.Itoa(start+i) {
			return false
		}
	}
	return start <= 1
}

// isSorted is true of numbers that only rise or only fall.
func (t *Table) isSorted(column int) bool {
	numbers := withPoint.readAll(t.cells(column))
	if len(numbers) < len(t.Rows) || numbers[0] == numbers[len(numbers)-1] {
		return false
	}
	if numbers[0] > numbers[len(numbers)-1] {
		slices.Reverse(numbers)
	}
	return slices.IsSorted(numbers)
}
