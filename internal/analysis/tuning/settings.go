package tuning

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/internal/format/table"
)

// kind is how the cells of a setting are read.
type kind int

const (
	numbersOrWords kind = iota
	// versions are words, since 2.1 is not 2.10.
	versions
	// sizes become numbers of MB.
	sizes
)

var (
	versionTitle = regexp.MustCompile(`(?i)version|release|(^|[^a-z])ver$|^(storm|kafka|flink|spark|java|jdk|jvm|python|scala|zookeeper)$`)
	dotted       = regexp.MustCompile(`^\d+\.\d+`)
	// longVersion has a third part that is no group of thousands, or a suffix.
	longVersion = regexp.MustCompile(`^\d+\.\d\d?(\.\d+|-[A-Za-z])|^[vV]\d+\.\d`)
	lowMinor    = regexp.MustCompile(`^[1-9]\d?\.\d$`)
	roundMinor  = regexp.MustCompile(`^[1-9]\d?\.[1-9]0$`)

	memoryTitle    = regexp.MustCompile(`(?i)heap|mem|xm[xs]|(^|[^a-z])(ram|mi?b)([^a-z]|$)`)
	otherUnitTitle = regexp.MustCompile(`(?i)bytes|(^|[^a-z])[kgt]i?b([^a-z]|$)`)
	size           = regexp.MustCompile(`(?i)^(?:-?Xm[xs])?(\d+(?:[.,]\d\d?)?) ?(?:([kmgt])(i?b?))?$`)
	megabytesIn    = map[string]float64{"k": 1.0 / 1024, "m": 1, "": 1, "g": 1 << 10, "t": 1 << 20}
)

func kindOf(t *table.Table, column int) kind {
	has := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(t.Rows, func(r table.Row) bool { return pattern.MatchString(r.Cells[column]) })
	}
	switch {
	case holdsSizes(t, column):
		return sizes
	// What writes decimals pads all with zeros or none, so 2.10 beside 2.9 is a version.
	case versionTitle.MatchString(t.Header[column]) && has(dotted), has(longVersion), has(lowMinor) && has(roundMinor):
		return versions
	}
	return numbersOrWords
}

// holdsSizes needs a title or a suffix that speaks of memory, because 10k may be a count and 5m a time.
// A bare number among sizes is in MB, which only a title can say.
func holdsSizes(t *table.Table, column int) bool {
	isMemory := memoryTitle.MatchString(t.Header[column])
	var suffixed, sure, bare bool
	for _, row := range t.Rows {
		cell := row.Cells[column]
		match := size.FindStringSubmatch(cell)
		if match == nil && strings.IndexAny(cell, "0123456789") == 0 {
			return false
		} else if match != nil {
			suffixed, bare = suffixed || match[2] != "", bare || match[2] == "" && cell != "0"
			sure = sure || match[3] != "" || strings.ContainsAny(match[2], "gGtT")
		}
	}
	if bare {
		return suffixed && isMemory && !otherUnitTitle.MatchString(t.Header[column])
	}
	return suffixed && (isMemory || sure)
}

// numbers has NaN for each cell that is a word.
func (k kind) numbers(t *table.Table, column int) ([]float64, error) {
	if k == numbersOrWords {
		return t.NumbersAmongWords(column)
	}
	numbers := slices.Repeat([]float64{math.NaN()}, len(t.Rows))
	for i, row := range t.Rows {
		if match := size.FindStringSubmatch(row.Cells[column]); k == sizes && match != nil {
			amount, _ := strconv.ParseFloat(strings.Replace(match[1], ",", ".", 1), 64)
			numbers[i] = amount * megabytesIn[strings.ToLower(match[2])]
		}
	}
	return numbers, nil
}
