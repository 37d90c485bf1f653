package table

import (
	"math"
	"slices"
)

// ReadTitled is for a table that is known by one of its columns, and whose rows may be mostly words. It may have no rows.
// Where no row has such a title it goes by the figures, so that the caller can say which titles there are.
func ReadTitled(name string, content []byte, isTitle func(cell string) bool) (*Table, error) {
	text, err := decode(name, content)
	if err != nil {
		return nil, err
	}
	t, header, widest := &Table{name: name}, 0, 0
	for _, separator := range []byte(separators) {
		rows, _ := split(name, text, separator, sampleRows)
		if at, width := findHeader(rows, isTitle); width > 0 && (width > widest || width == 1 && widest == 1) {
			t.separator, header, widest = separator, at, width
		}
	}
	if widest == 0 {
		return read(name, text)
	}
	if t.Rows, err = split(name, text, t.separator, math.MaxInt); err != nil {
		return nil, err
	}
	if err := t.keepBelow(header); err != nil {
		return nil, err
	}
	return t, nil
}

// findHeader takes the row with the most words among those with the title, since a caption or a remark can hold the same word.
func findHeader(rows []Row, isTitle func(string) bool) (at, width int) {
	const longestTitle = 200
	mayBeTitle := func(cell string) bool { return len(cell) <= longestTitle && isTitle(cell) }
	words := func(r Row) int { return r.count(func(cell string) bool { return cell != "" && !isNumber(cell) }) }
	inBody := false
	for i, row := range rows {
		// A comment is the header only if it fits the row below it.
		isComment := row.isComment() && (i+1 == len(rows) || len(rows[i+1].Cells) != len(row.Cells) || words(rows[i+1]) == len(row.Cells))
		if !isComment && slices.ContainsFunc(row.Cells, mayBeTitle) {
			if n := words(row); n > width || n == width && !inBody {
				at, width, inBody = i, n, false
				continue
			}
		}
		if inBody = inBody || slices.ContainsFunc(row.Cells, isNumber); inBody && width > 1 && row.count(isNumber) >= 2 && len(row.Cells) <= width {
			break
		}
	}
	return at, width
}
