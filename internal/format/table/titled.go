package table

import (
	"fmt"
	"math"
	"slices"
)

// ReadTitled is for a table that is known by one of its columns, and whose rows may be mostly words. It may have no rows.
// Where no row has such a title it is Read, so that the caller can say which titles there are.
func ReadTitled(name string, content []byte, isTitle func(cell string) bool) (*Table, error) {
	text, err := decode(name, content)
	if err != nil {
		return nil, err
	}
	t, body, widest := &Table{name: name}, 0, 0
	for _, separator := range separators {
		rows, err := split(text, separator)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if at, width := findHeader(rows, isTitle); width > 0 && (width > widest || width == 1 && widest == 1) {
			t.Header, t.Rows, t.separator, body, widest = rows[at].Cells, rows, separator, at+1, width
		}
	}
	if widest == 0 {
		return Read(name, content)
	}
	if err := t.keepFrom(body); err != nil {
		return nil, err
	}
	return t, nil
}

// findHeader takes the row with the most words among those with the title, since a caption or a remark can hold the same word.
func findHeader(rows []Row, isTitle func(string) bool) (at, width int) {
	inBody := false
	for i, row := range rows {
		if slices.ContainsFunc(row.Cells, isTitle) {
			words := row.count(func(cell string) bool { return cell != "" && !isNumber(cell) })
			if words > width || words == width && !inBody {
				at, width, inBody = i, words, false
				continue
			}
		}
		inBody = inBody || slices.ContainsFunc(row.Cells, isNumber)
	}
	return at, width
}

func isNumber(cell string) bool {
	_, byPoint := decimalPoint.read(cell)
	if byPoint {
		return true
	}
	_, byComma := decimalComma.read(cell)
	return byComma
}

// NumbersAmongWords is Numbers for a column that may also hold words, such as "unlimited", which give NaN. So does all of a column
// without one plain number. Beside a plain number, a cell that only starts like one is a mistake.
func (t *Table) NumbersAmongWords(column int) ([]float64, error) {
	if !slices.ContainsFunc(t.Rows, func(r Row) bool { return isNumber(r.Cells[column]) }) {
		return slices.Repeat([]float64{math.NaN()}, len(t.Rows)), nil
	}
	figures := Table{name: t.name, separator: t.separator, Rows: make([]Row, len(t.Rows))}
	for i, row := range t.Rows {
		figures.Rows[i] = Row{Line: row.Line, Cells: make([]string, column+1)}
		if figure.MatchString(row.Cells[column]) {
			figures.Rows[i].Cells[column] = row.Cells[column]
		}
	}
	return figures.Numbers(column)
}
