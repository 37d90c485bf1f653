// Package table reads tables as people and spreadsheets save them. Where a value can be read in two ways, it stops and says so.
package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Table is the rows of figures in a file, without titles, comments and blank rows.
type Table struct {
	// Header is nil if the file has none. Otherwise it is as wide as every row.
	Header []string
	Rows   []Row

	name      string
	separator rune
}

// Row has its cells without the spaces around them.
type Row struct {
	Line  int
	Cells []string
}

// The comma comes last, because it can also be part of a number.
const separators = "\t;|,"

// figure matches what starts like a number or a time.
var figure = regexp.MustCompile(`^[-+−]?[.,]?\d[^;\t|]*$`)

// Read finds the separator that yields the most figures. The name is for messages.
func Read(name string, content []byte) (*Table, error) {
	text, err := decode(name, content)
	if err != nil {
		return nil, err
	}
	t, most := &Table{name: name}, -1
	for _, separator := range separators {
		rows, err := split(text, separator)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		count := 0
		for _, row := range rows {
			count += row.count(figure.MatchString)
		}
		if count > most {
			t.Rows, t.separator, most = rows, separator, count
		}
	}
	if err := t.findBody(); err != nil {
		return nil, err
	}
	return t, nil
}

// decode gives UTF-8 whose lines end in a line feed.
func decode(name string, content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not text: save it as CSV in UTF-8", name)
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

func split(text []byte, separator rune) (rows []Row, err error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if line, _ := reader.FieldPos(0); len(cells) > 0 && !strings.HasPrefix(cells[0], "#") {
			rows = append(rows, Row{Line: line, Cells: cells})
		}
	}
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

// findBody takes the last wide row above the figures for the header.
func (t *Table) findBody() error {
	first := slices.IndexFunc(t.Rows, func(r Row) bool {
		return r.count(figure.MatchString) >= 2 || r.isWide() && figure.MatchString(r.Cells[0])
	})
	if first < 0 {
		return fmt.Errorf("%s has no row of two or more figures, separated by commas, semicolons or tabs", t.name)
	}
	for _, row := range t.Rows[:first] {
		if row.isWide() {
			t.Header = row.Cells
		}
	}
	return t.keepFrom(first)
}

// keepFrom makes the rows from there on the body, all of one width and without repeats of the header.
func (t *Table) keepFrom(first int) error {
	t.Rows = slices.DeleteFunc(t.Rows[first:], func(r Row) bool { return slices.Equal(r.Cells, t.Header) })
	width := len(t.Header)
	if t.Header == nil {
		width = len(t.Rows[0].Cells)
	}
	for i, row := range t.Rows {
		if len(row.Cells) > width {
			return fmt.Errorf("%s:%d: the row has %d cells, and the table %d columns: put quotes around a number that has a comma",
				t.name, row.Line, len(row.Cells), width)
		}
		t.Rows[i].Cells = append(row.Cells, make([]string, width-len(row.Cells))...)
	}
	return nil
}

// Column is the position of the first with one of the names, in any case, or -1.
func (t *Table) Column(names ...string) int {
	return slices.IndexFunc(t.Header, func(title string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(title, name) })
	})
}

func (t *Table) fault(row Row, column int, problem string) error {
	return fmt.Errorf("%s:%d: column %d %s", t.name, row.Line, column+1, problem)
}
