// Package table reads tables as people and spreadsheets save them. Where a value can be read in two ways, it stops and says so.
package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/format/input"
)

// ErrNoFigures follows a file's name in the error for one that is no table.
var ErrNoFigures = errors.New("has no row of two or more figures, separated by commas, semicolons or tabs")

// Table is the rows of figures in a file, without titles, comments and blank rows.
type Table struct {
	// Header is nil if the file has none. Otherwise it is as wide as every row.
	Header []string
	Rows   []Row
	// Decimal is for the caller to set, if the user has said it.
	Decimal Decimal
	// Notes say what was left out or adjusted.
	Notes []string

	name      string
	separator byte
}

// Row has its cells without the spaces around them.
type Row struct {
	Line  int
	Cells []string
}

// read finds the separator that yields the most figures. The name is for messages.
func read(name, text string) (t *Table, err error) {
	t = &Table{name: name}
	most := -1
	for _, separator := range []byte(separators) {
		rows, _ := split(name, text, separator, sampleRows)
		count := 0
		for _, row := range rows {
			count += row.count(isFigure)
		}
		if count > most {
			t.separator, most = separator, count
		}
	}
	if t.Rows, err = split(name, text, t.separator, math.MaxInt); err != nil {
		return nil, err
	}
	if err := t.findBody(); err != nil {
		return nil, err
	}
	return t, nil
}

// isFigure is true of what starts like a number or a time.
func isFigure(cell string) bool {
	digits := strings.TrimLeft(cell, "-+−.,")
	if digits == "" || strings.ContainsAny(cell, ";\t|") {
		return false
	}
	return digits[0] >= '0' && digits[0] <= '9' || len(cell) <= longestTime && monthAndDay.MatchString(cell)
}

func (r Row) count(matches func(string) bool) (n int) {
	for _, cell := range r.Cells {
		if matches(cell) {
			n++
		}
	}
	return n
}

func (r Row) isWide() bool { return r.count(func(cell string) bool { return cell != "" }) >= 2 }

func (r Row) hasHash() bool { return strings.HasPrefix(r.Cells[0], "#") }

// isComment is false of a row whose first cell merely starts with #, such as a run's number.
func (r Row) isComment() bool {
	isLabelled := len(r.Cells) > 2 && !strings.HasPrefix(r.Cells[0], "# ")
	return r.hasHash() && !isLabelled && !slices.ContainsFunc(r.Cells[1:], isNumber)
}

func (t *Table) findBody() error {
	if header := findTimeHeader(t.Rows); header >= 0 {
		return t.keepBelow(header)
	}
	first := slices.IndexFunc(t.Rows, func(r Row) bool {
		return !r.hasHash() && (r.count(isFigure) >= 2 || r.isWide() && isFigure(r.Cells[0]))
	})
	if first < 0 {
		return input.Badf("%s %w", t.name, ErrNoFigures)
	}
	for header, row := range slices.Backward(t.Rows[:first]) {
		if row.isWide() && (!row.hasHash() || row.Cells[0] == "#") {
			return t.keepBelow(header)
		}
	}
	return t.keepFrom(first)
}

// findTimeHeader knows a header by a title such as Time above a figure, or by a first word above a date.
// Its other titles may be numbers, as partitions are.
func findTimeHeader(rows []Row) int {
	const mostCaptions = 20
	for i := range min(len(rows)-1, mostCaptions) {
		row, next := rows[i], rows[i+1]
		if !row.isWide() || !next.isWide() || slices.ContainsFunc(row.Cells, isDate) {
			continue
		}
		isFirst := (i == 0 || !rows[i-1].isWide()) && !row.hasHash() && len(row.Cells) >= len(next.Cells)
		if isFirst && !isFigure(row.Cells[0]) && isDate(next.Cells[0]) {
			return i
		}
		for column, cell := range row.Cells[:min(len(row.Cells), len(next.Cells))] {
			if isTimeTitle(cell) && isFigure(next.Cells[column]) {
				return i
			}
		}
	}
	return -1
}

func (t *Table) keepBelow(header int) error {
	t.Header = t.Rows[header].Cells
	t.Header[0] = strings.TrimPrefix(t.Header[0], "# ")
	return t.keepFrom(header + 1)
}

// keepFrom makes the rows from there on the body, all of one width and without repeats of the header.
func (t *Table) keepFrom(first int) error {
	t.noteLines("Left out as captions", t.Rows[:max(0, first-min(1, len(t.Header)))], func(r Row) bool { return r.count(isFigure) >= 2 })
	t.noteLines("Left out as comments", t.Rows[first:], Row.isComment)
	t.Rows = slices.DeleteFunc(t.Rows[first:], func(r Row) bool { return r.isComment() || slices.Equal(r.Cells, t.Header) })
	width := len(t.Header)
	if t.Header == nil {
		width = len(t.Rows[0].Cells)
	}
	if err := checkSize(t.name, len(t.Rows), width*len(t.Rows)); err != nil {
		return err
	}
	for i, row := range t.Rows {
		if len(row.Cells) > width {
			return input.Badf("%s:%d: the row has %d cells, and the table %d columns: put quotes around a number that has a comma",
				t.name, row.Line, len(row.Cells), width)
		}
		t.Rows[i].Cells = append(row.Cells, make([]string, width-len(row.Cells))...)
	}
	return nil
}

func (t *Table) noteLines(remark string, rows []Row, applies func(Row) bool) {
	var lines []string
	for _, row := range rows {
		if applies(row) {
			lines = append(lines, fmt.Sprint("line ", row.Line))
		}
	}
	if len(lines) > 0 {
		t.notef("%s: %s.", remark, firstFew(lines))
	}
}

// notef says nothing twice, though each of many series may bring the same note.
func (t *Table) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(t.Notes, note) {
		t.Notes = append(t.Notes, note)
	}
}

func firstFew(items []string) string {
	const few = 8
	if len(items) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
	}
	return strings.Join(items, ", ")
}

// Column is the position of the first with one of the names, in any case, or -1.
func (t *Table) Column(names ...string) int {
	return slices.IndexFunc(t.Header, func(title string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(title, name) })
	})
}

// LimitRows is for a kind of table whose rows cost more than most.
func (t *Table) LimitRows(most int, kind string) error {
	if len(t.Rows) > most {
		return input.Badf("%s has more than %d rows, the limit for %s: keep fewer", t.name, most, kind)
	}
	return nil
}

func (t *Table) title(column int) string {
	if t.Header == nil {
		return ""
	}
	return t.Header[column]
}

// label is how the output names a column.
func (t *Table) label(column int) string {
	if t.title(column) == "" {
		return fmt.Sprint("column ", column+1)
	}
	return fmt.Sprintf("%.80q", t.title(column))
}

func (t *Table) cells(column int) []string {
	cells := make([]string, len(t.Rows))
	for i, row := range t.Rows {
		cells[i] = row.Cells[column]
	}
	return cells
}

func (t *Table) fault(row Row, column int, problem string) error {
	return input.Badf("%s:%d: column %d %s", t.name, row.Line, column+1, problem)
}
