package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/format/input"
)

// The limits hold a year of minutes in nine columns, and keep any table well within half a gigabyte.
const (
	// MostMB is the limit on a table's file.
	MostMB      = 32
	mostRows    = 1_000_000
	mostColumns = 1000
	mostCells   = 5_000_000
	longestCell = 64 << 10
)

// The comma comes last, because it can also be part of a number.
const separators = "\t;|,"

// sampleRows is how many rows decide on the separator, and how far down the header may be.
const sampleRows = 1000

// decode gives UTF-8 whose lines end in a line feed.
func decode(name string, content []byte) (string, error) {
	text, err := input.Text(name, content)
	return input.WithLineFeeds(string(text)), err
}

// splitter cuts text into rows. encoding/csv would either refuse every stray quote or let one swallow the rows below it,
// and cannot stop within a row that is beyond the limits.
type splitter struct {
	name, rest string
	separator  byte
	line       int
	// fault is the first. Splitting goes on after it, because it may only mean that the separator is the wrong one.
	fault error
}

// split gives the first so many rows that are not blank, even with an error.
func split(name, text string, separator byte, most int) (rows []Row, err error) {
	s := splitter{name: name, rest: text, separator: separator, line: 1}
	rows = make([]Row, 0, min(most, mostRows+1, strings.Count(text, "\n")+1))
	for cells := 0; s.rest != "" && len(rows) < most; {
		if row := s.row(); len(row.Cells) > 0 {
			rows, cells = append(rows, row), cells+len(row.Cells)
		}
		if err := checkSize(name, len(rows), cells); err != nil {
			return rows, err
		}
	}
	return rows, s.fault
}

func checkSize(name string, rows, cells int) error {
	switch {
	case rows > mostRows:
		return input.Badf("%s has more than %d rows, the limit for a table: keep fewer", name, mostRows)
	case cells > mostCells:
		return input.Badf("%s has more than %d cells, the limit for a table: keep fewer rows or columns", name, mostCells)
	}
	return nil
}

func (s *splitter) row() Row {
	row, filled := Row{Line: s.line}, 0
	for more := true; more; {
		column := len(row.Cells)
		if column == mostColumns {
			s.fail(column, fmt.Sprintf("is beyond the limit of %d columns: keep fewer", mostColumns))
			s.rest = ""
			break
		}
		cell := strings.TrimSpace(s.cell(column))
		if len(cell) > longestCell {
			s.fail(column, fmt.Sprintf("is longer than %d KB, the limit for a cell", longestCell>>10))
			cell = ""
		}
		if row.Cells = append(row.Cells, cell); cell != "" {
			filled = len(row.Cells)
		}
		more = s.rest != "" && s.rest[0] == s.separator
		s.rest = s.rest[min(1, len(s.rest)):]
	}
	s.line++
	if filled < len(row.Cells) {
		row.Cells = slices.Clone(row.Cells[:filled])
	}
	return row
}

// cell stops before the separator or the line's end.
func (s *splitter) cell(column int) (cell string) {
	if inner, quoted := strings.CutPrefix(strings.TrimLeft(s.rest, " "), `"`); quoted {
		return s.quoted(inner, column)
	}
	cell, s.rest = s.cut(s.rest)
	return cell
}

func (s *splitter) cut(text string) (cell, rest string) {
	end := 0
	for end < len(text) && text[end] != s.separator && text[end] != '\n' {
		end++
	}
	return text[:end], text[end:]
}

// quoted takes the text after an opening quote.
func (s *splitter) quoted(text string, column int) (cell string) {
	if end := closingQuote(text); end >= 0 {
		inner := text[:end]
		tail, rest := s.cut(text[end+1:])
		lines, closed := strings.Count(inner, "\n"), strings.TrimSpace(tail) == ""
		switch {
		case closed && !s.holdsRow(inner, column):
			s.rest, s.line = rest, s.line+lines
			return strings.ReplaceAll(inner, `""`, `"`)
		case lines == 0:
			s.rest = rest
			return `"` + inner + `"` + tail
		}
	}
	s.fail(column, "opens a quote that its line does not close: remove the quote, or close it")
	cell, s.rest = s.cut(text)
	return cell
}

func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if !strings.HasPrefix(text[i+1:], `"`) {
				return i
			}
			i++
		}
	}
	return -1
}

// holdsRow tells two stray quotes with rows between them from a note of several lines.
func (s *splitter) holdsRow(quoted string, column int) bool {
	_, below, _ := strings.Cut(quoted, "\n")
	for line := range strings.SplitSeq(below, "\n") {
		if strings.Count(line, string(s.separator)) < max(1, column) {
			continue
		}
		for cell := range strings.SplitSeq(line, string(s.separator)) {
			if isNumber(strings.TrimSpace(cell)) {
				return true
			}
		}
	}
	return false
}

func (s *splitter) fail(column int, problem string) {
	if s.fault == nil {
		s.fault = input.Badf("%s:%d: column %d %s", s.name, s.line, column+1, problem)
	}
}
