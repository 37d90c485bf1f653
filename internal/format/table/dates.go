package table

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"
)

// The values of --date-order.
const (
	DayFirst   = "day-first"
	MonthFirst = "month-first"
)

// longestTime is beyond any spelling, and keeps long notes from the patterns.
const longestTime = 64

const monthName = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`

var (
	monthAndDay  = regexp.MustCompile(`(?i)^((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +(\d\d? )?)?` + monthName + ` +\d`)
	monthAndYear = regexp.MustCompile(`(?i)^` + monthName + ` \d{4}$`)
	weekday      = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,?( +|$)`)
	yearLast     = regexp.MustCompile(`^(\d\d?)([./-]) ?(\d\d?)[./-] ?(\d{4}|\d\d)$`)
	// plainDate is all that the library gets to see, since it would find a date in almost anything.
	plainDate = regexp.MustCompile(`(?i)^(\d{4}[-/]\d\d?([-/]\d\d?)?|\d{4}\.\d\d?\.\d\d?|\d{4}-` + monthName + `-\d\d|` +
		`\d\d?[- ]` + monthName + `[- ](\d\d|\d{4})|` + monthName + ` \d\d?(st|nd|rd|th)?,? \d{4})$`)
	compactDate = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T _-]?(\d\d)(\d\d)?(\d\d)?(Z|[-+]\d{4})?)?$`)
	clock       = regexp.MustCompile(`(?i)(?:^|T|[ ,_:@]+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(?: ?([ap])\.?m\b\.?)?` +
		`(?: ?(?:UTC|GMT)?([-+]\d\d?(?::?\d\d)?)(?: [a-z]{3,4}\b)?| ?(Z|[a-z]{3,4})\b)?`)
)

// zoneHours leaves out names with several meanings, such as CST and IST.
var zoneHours = map[string]int{
	"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11,
	"EDT": -4, "EST": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}

// stamp is a cell taken apart.
type stamp struct {
	date  string
	clock time.Duration
	// zone is nil if the cell has none.
	zone *time.Location
}

func whole(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func splitStamp(cell string) (s stamp, ok bool) {
	if len(cell) > longestTime {
		return s, false
	}
	cell = strings.ReplaceAll(strings.ReplaceAll(cell, "\u202f", " "), "\u00a0", " ")
	if m := compactDate.FindStringSubmatch(cell); m != nil {
		cell = m[1] + "-" + m[2] + "-" + m[3] + " " + cmp.Or(m[4], "00") + ":" + cmp.Or(m[5], "00") + ":" + cmp.Or(m[6], "00") + m[7]
	}
	m := clock.FindStringSubmatch(cell)
	if m == nil {
		return stamp{date: cell}, true
	}
	hour, minute, second := whole(m[1]), whole(m[2]), whole(m[3])
	ok = minute < 60 && second < 60 && (hour < 24 || hour == 24 && minute+second == 0) && (m[5] == "" || hour <= 12)
	if m[5] != "" {
		hour %= 12
	}
	if strings.EqualFold(m[5], "p") {
		hour += 12
	}
	s.date = strings.Replace(cell, m[0], "", 1)
	s.clock = time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(whole((m[4] + "000000000")[:9]))
	if m[6]+m[7] != "" {
		s.zone = zoneOf(m[6], m[7])
		ok = ok && s.zone != nil
	}
	return s, ok
}

func zoneOf(offset, name string) *time.Location {
	hours, known := zoneHours[strings.ToUpper(name)]
	minutes := 60 * hours
	if digits := strings.ReplaceAll(offset, ":", ""); len(digits) > len("+02") {
		minutes = whole(digits)/100*60 + whole(digits)%100
	} else if digits != "" {
		minutes = 60 * whole(digits)
	} else if !known {
		return nil
	}
	if minutes == 0 {
		return time.UTC
	}
	return time.FixedZone("", 60*minutes)
}

// parseDate decides between day and month itself, because the library would guess.
func parseDate(text, order string) (time.Time, bool) {
	text = strings.Join(strings.Fields(weekday.ReplaceAllString(text, "")), " ")
	if m := yearLast.FindStringSubmatch(text); m != nil {
		day, separator, month, year := m[1], m[2], m[3], m[4]
		if order == MonthFirst {
			day, month = month, day
		}
		layout := "2006-1-2"
		if len(year) == 2 {
			layout = "06-1-2"
		}
		date, err := time.Parse(layout, year+"-"+month+"-"+day)
		// 24-03-04 may as well start with the year.
		return date, err == nil && (len(year) == 4 || separator != "-")
	}
	if monthAndYear.MatchString(text) {
		text = "1 " + text
	}
	if text = strings.ReplaceAll(text, "/", "-"); !plainDate.MatchString(text) {
		return time.Time{}, false
	}
	if isDigits(text[:4]) {
		text = strings.ReplaceAll(text, ".", "-")
	}
	date, err := dateparse.ParseIn(text, time.UTC)
	return date, err == nil && date.Year() > 0
}

// parseTimes stops before the first cell that it cannot read. Times without a zone are in UTC.
func parseTimes(cells []string, order string) (times []time.Time, zoned bool) {
	times = make([]time.Time, 0, len(cells))
	var date time.Time
	var dateText string
	for i, cell := range cells {
		s, ok := splitStamp(cell)
		if ok && (i == 0 || s.date != dateText) {
			date, ok = parseDate(s.date, order)
			dateText = s.date
		}
		if !ok {
			break
		}
		zoned = zoned || s.zone != nil
		times = append(times, time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, cmp.Or(s.zone, time.UTC)).Add(s.clock))
	}
	return times, zoned
}

// isDate is false of plain numbers, which only their whole column can show to be dates.
func isDate(cell string) bool {
	if !isFigure(cell) || isNumber(cell) {
		return false
	}
	byDay, _ := parseTimes([]string{cell}, DayFirst)
	byMonth, _ := parseTimes([]string{cell}, MonthFirst)
	return len(byDay)+len(byMonth) > 0
}

func isClock(cell string) bool {
	s, ok := splitStamp(cell)
	return ok && cell != "" && s.date == ""
}
