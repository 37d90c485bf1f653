package table

import (
	"math"
	"slices"
	"strings"
	"time"
)

// dateOrders are the ways to read a column's dates.
var dateOrders = [][]string{
	{"2006-1-2", "2006/1/2", "2.1.2006", "2-Jan-2006", "2 Jan 2006", "2 January 2006"}, {"1/2/2006", "1/2/06"}, {"2/1/2006", "2/1/06"},
}

var clocks = []string{
	" 15:04:05", "T15:04:05Z07:00", "T15:04:05", " 15:04", "T15:04", "", " 15:04:05Z07:00", "T15:04Z07:00", "T15:04:05Z0700",
	" 15:04:05 Z07:00", " 15:04:05 Z0700", " 15:04:05Z07", " 15:04:05 UTC", " 3:04:05 PM", " 3:04 PM",
}

func parseTime(cell string, dates []string) (time.Time, bool) {
	for _, date := range dates {
		for _, clock := range clocks {
			if at, err := time.Parse(date+clock, cell); err == nil {
				return at, true
			}
		}
	}
	return time.Time{}, false
}

func isDate(cell string) bool {
	_, ok := parseTime(cell, slices.Concat(dateOrders...))
	return ok
}

// Times has one for each row. Those without a zone are in UTC, and plain numbers are Unix time.
func (t *Table) Times(column int) ([]time.Time, error) {
	if !isDate(t.Rows[0].Cells[column]) {
		return t.unixTimes(column)
	}
	var best, rival []time.Time
	for _, dates := range dateOrders {
		var times []time.Time
		for _, row := range t.Rows {
			at, ok := parseTime(row.Cells[column], dates)
			if !ok {
				break
			}
			times = append(times, at)
		}
		if len(times) >= len(best) {
			best, rival = times, best
		}
	}
	if len(best) < len(t.Rows) {
		return nil, t.fault(t.Rows[len(best)], column, "is not a time like those above it")
	}
	for i := 0; i < len(rival) && len(rival) == len(best); i++ {
		if !best[i].Equal(rival[i]) {
			return nil, t.fault(t.Rows[i], column, "may start with the day or with the month: write dates as in 2014-07-01")
		}
	}
	return best, nil
}

func (t *Table) unixTimes(column int) ([]time.Time, error) {
	// As seconds, leastMillis is in the year 5138. A spreadsheet's days run from 1954 to 2119 between the other two.
	const leastMillis, firstDay, lastDay = 1e11, 20_000, 80_000
	const notATime = "is not a time such as 2014-07-01 00:30:00, or a number of seconds"
	if !isNumber(t.Rows[0].Cells[column]) {
		return nil, t.fault(t.Rows[0], column, notATime)
	}
	numbers, err := t.Numbers(column)
	if err != nil {
		return nil, err
	}
	saysSeconds := t.Header != nil && strings.Contains(strings.ToLower(t.Header[column]), "sec")
	if !saysSeconds && slices.Min(numbers) > firstDay && slices.Max(numbers) < lastDay {
		return nil, t.fault(t.Rows[0], column, "may be seconds or a spreadsheet's date: name the column seconds, or write dates as in 2014-07-01")
	}
	times := make([]time.Time, len(numbers))
	for i, number := range numbers {
		if numbers[0] < leastMillis {
			number *= 1000
		}
		if !(number >= 0 && number < 1000*leastMillis) {
			return nil, t.fault(t.Rows[i], column, notATime)
		}
		times[i] = time.UnixMilli(int64(math.Round(number))).UTC()
	}
	return times, nil
}
