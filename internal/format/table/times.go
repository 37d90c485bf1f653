package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// timeline has a time for each row.
type timeline struct {
	times []time.Time
	// local is true of dates without a zone, whose clocks may change.
	local bool
	// unit is that of times which count from 0, and 0 for dates.
	unit time.Duration
	// reading says how numbers were taken, and is empty for dates.
	reading string
}

type timeUnit struct {
	flag, name string
	title      *regexp.Regexp
	length     time.Duration
}

func unitOf(flag, name, words string, length time.Duration) timeUnit {
	return timeUnit{flag, name, regexp.MustCompile(`(?i)(^|[^a-z])(` + words + `)([^a-z]|$)`), length}
}

const day, spreadsheetDays = 24 * time.Hour, "spreadsheet"

var timeUnits = []timeUnit{
	unitOf("ms", "milliseconds", "ms|msecs?|millis(econds?)?", time.Millisecond),
	unitOf("s", "seconds", "s|secs?|seconds?", time.Second),
	unitOf("m", "minutes", "mins?|minutes?", time.Minute),
	unitOf("h", "hours", "h|hrs?|hours?|stunden?", time.Hour),
	unitOf("d", "days", "d|days?", day),
	unitOf("w", "weeks", "weeks?", 7*day),
}

var (
	dottedDate = regexp.MustCompile(`^\d\d?\.`)
	dateTitle  = regexp.MustCompile(`(?i)date|datum|day|month|period`)
	packedDate = regexp.MustCompile(`^\d{6,8}$`)
)

const notATime = "is not a time such as 2014-07-01 00:30:00, or a number of seconds: correct it, or name another with --time-column"

// timeline takes the columns that together give the time.
func (t *Table) timeline(columns []int, o TraceOptions) (timeline, error) {
	column, cells := columns[0], t.timeCells(columns)
	switch {
	case isClock(cells[0]):
		return t.timesOfDay(column, cells)
	case isDate(cells[0]) || o.TimeUnit == "" && t.hasCompactDates(column):
		return t.dates(column, cells, o.DateOrder)
	case len(columns) == 2 && isDigits(t.Rows[0].Cells[column]):
		return t.daysAndHours(column, columns[1])
	case len(columns) > 1 || !isNumber(cells[0]):
		return timeline{}, t.fault(t.Rows[0], column, notATime)
	case o.TimeUnit == "" && dateTitle.MatchString(t.title(column)) && packedDate.MatchString(cells[0]):
		return t.months(column, cells)
	}
	return t.counted(column, o.TimeUnit)
}

// timeCells joins a date with its time of day or its hour, or a year with its month, day, hour and minute.
func (t *Table) timeCells(columns []int) []string {
	cells, clockDigits := t.cells(columns[0]), 2
	if len(columns) == 2 {
		// Spreadsheets take the zeros off 0030.
		for _, cell := range t.cells(columns[1]) {
			clockDigits = max(clockDigits, min(len(cell)+len(cell)%2, len("150405")))
		}
	}
	for i := 0; i < len(cells) && len(columns) > 1; i++ {
		var parts []string
		for _, column := range columns {
			parts = append(parts, t.Rows[i].Cells[column])
		}
		if len(parts[0]) == len("2006") && len(parts) > 2 {
			parts = append([]string{strings.Join(parts[:3], "-")}, parts[3:]...)
		} else if m := compactDate.FindStringSubmatch(parts[0]); m != nil {
			parts[0] = strings.Join(m[1:4], "-")
		}
		if len(parts) > 1 && isDigits(parts[1]) {
			parts = []string{parts[0], clockOf(fmt.Sprintf("%0*s", clockDigits, parts[1]), append(parts, "0")[2])}
		}
		cells[i] = strings.Join(parts, " ")
	}
	return cells
}

// clockOf takes an hour and its minute, or digits such as 1705 or 170500.
func clockOf(digits, minute string) string {
	if len(digits) < len("1504") {
		return fmt.Sprintf("%s:%02s", digits, minute)
	}
	return strings.TrimSuffix(digits[:2]+":"+digits[2:4]+":"+digits[4:], ":")
}

// months reads 202403. Other dates without separators do not say where their year is.
func (t *Table) months(column int, cells []string) (line timeline, err error) {
	for i, cell := range cells {
		month, err := time.Parse("200601", cell)
		if err != nil || month.Year() < 1900 || month.Year() > 2099 {
			return line, t.fault(t.Rows[i], column, "may be a date: write it as in 20140701, or give --time-unit if it is a count")
		}
		line.times = append(line.times, month)
	}
	line.reading = "as years and months"
	return line, nil
}

func (t *Table) daysAndHours(dayColumn, hourColumn int) (timeline, error) {
	days, errDays := t.counted(dayColumn, "d")
	hours, errHours := t.counted(hourColumn, "h")
	if err := cmp.Or(errDays, errHours); err != nil {
		return hours, err
	}
	for i, at := range hours.times {
		hours.times[i] = time.UnixMilli(days.times[i].UnixMilli() + at.UnixMilli()).UTC()
	}
	return hours, nil
}

// hasCompactDates goes by most cells, so that one wrong date is reported and does not turn all into seconds.
func (t *Table) hasCompactDates(column int) bool {
	sample, dates := t.Rows[:min(len(t.Rows), sampleRows)], 0
	for _, row := range sample {
		if cell := row.Cells[column]; compactDate.MatchString(cell) {
			times, _ := parseTimes([]string{cell}, DayFirst)
			dates += len(times)
		}
	}
	return 2*dates > len(sample) && !strings.Contains(strings.ToLower(t.title(column)), "sec")
}

func (t *Table) dates(column int, cells []string, order string) (timeline, error) {
	best, zoned := parseTimes(cells, cmp.Or(order, DayFirst))
	if first, _ := splitStamp(cells[0]); order == "" && yearLast.MatchString(first.date) && !dottedDate.MatchString(first.date) {
		rival, rivalZoned := parseTimes(cells, MonthFirst)
		if len(rival) > len(best) {
			best, rival, zoned = rival, best, rivalZoned
		}
		for i := 0; i < len(rival) && len(rival) == len(cells); i++ {
			if !best[i].Equal(rival[i]) {
				return timeline{}, t.fault(t.Rows[i], column, "may start with the day or with the month: say which with --date-order day-first or month-first")
			}
		}
	}
	if len(best) < len(cells) {
		return timeline{}, t.fault(t.Rows[len(best)], column, "is not a time like those above it")
	}
	return timeline{times: best, local: !zoned}, nil
}

func (t *Table) timesOfDay(column int, cells []string) (timeline, error) {
	line := timeline{unit: time.Hour, reading: "as times of one day"}
	for i, cell := range cells {
		s, _ := splitStamp(cell)
		at := time.Unix(0, 0).UTC().Add(s.clock)
		if !isClock(cell) || i > 0 && at.Before(line.times[i-1]) {
			return line, t.fault(t.Rows[i], column, "is not a later time of the same day: add the dates")
		}
		line.times = append(line.times, at)
	}
	return line, nil
}

// counted reads plain numbers.
func (t *Table) counted(column int, flag string) (timeline, error) {
	// The last second is in the year 5138. A spreadsheet's days run from 1954 to 2119 between the other two.
	const lastSecond, firstDay, lastDay, daysTo1970 = 1e11, 20_000, 80_000, 25_569
	numbers, err := t.Numbers(column)
	if err != nil {
		return timeline{}, err
	}
	line, length := countedIn(t.title(column), flag, numbers[0])
	isSaid := flag != "" || line.reading != assumedSeconds && length != day
	if !isSaid && slices.Min(numbers) > firstDay && slices.Max(numbers) < lastDay {
		return line, t.fault(t.Rows[0], column, "may be seconds or a spreadsheet's date: say which with --time-unit s or --time-unit spreadsheet")
	}
	for i, number := range numbers {
		millis := number * (float64(length) / float64(time.Millisecond))
		if flag == spreadsheetDays {
			millis = 1000 * math.Round((number-daysTo1970)*day.Seconds())
		}
		if !(millis >= 0 && millis < 1000*lastSecond) {
			return line, t.fault(t.Rows[i], column, notATime)
		}
		line.times = append(line.times, time.UnixMilli(int64(math.Round(millis))).UTC())
	}
	return line, nil
}

const assumedSeconds = "taken as seconds (--time-unit changes that)"

// countedIn goes by the flag, then by the size of the first number, and then by the title.
func countedIn(title, flag string, first float64) (line timeline, length time.Duration) {
	// As seconds, the first is in 1973. Each finer unit starts a thousand times higher.
	const leastUnixTime = 1e8
	switch {
	case flag == spreadsheetDays:
		return timeline{local: true, reading: "as a spreadsheet's dates"}, day
	case flag == "" && first >= leastUnixTime:
		for length = time.Second; first >= 1000*leastUnixTime && length > time.Nanosecond; first /= 1000 {
			length /= 1000
		}
		return timeline{reading: "as Unix time"}, length
	}
	for _, unit := range timeUnits {
		if unit.flag == flag || flag == "" && unit.title.MatchString(title) {
			return timeline{unit: unit.length, reading: "in " + unit.name}, unit.length
		}
	}
	return timeline{unit: time.Second, reading: assumedSeconds}, time.Second
}
