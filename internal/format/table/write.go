package table

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"strings"
)

// WriteCSV puts an apostrophe before each cell that a spreadsheet would run as a formula. [Unguard] takes that off.
func WriteCSV(rows [][]string) []byte {
	var out bytes.Buffer
	writer := csv.NewWriter(&out)
	for _, row := range rows {
		guarded := make([]string, len(row))
		for i, cell := range row {
			guarded[i] = cell
			if needsGuard(cell) {
				guarded[i] = "'" + cell
			}
		}
		_ = writer.Write(guarded) // A buffer takes everything.
	}
	writer.Flush()
	return out.Bytes()
}

// Unguard is the cell as it was before [WriteCSV].
func Unguard(cell string) string {
	rest, guarded := strings.CutPrefix(cell, "'")
	if guarded && needsGuard(rest) {
		return rest
	}
	return cell
}

// needsGuard looks past apostrophes, so that a cell which has one of its own comes back with it.
func needsGuard(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	if err == nil && cell[0] == '-' {
		return false
	}
	return strings.IndexAny(strings.TrimLeft(cell, "' \t\r\n"), "=+-@") == 0
}
