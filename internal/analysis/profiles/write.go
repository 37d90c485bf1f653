package profiles

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/internal/format/table"
)

// Encode writes a class's rows as [ARFF], or else as CSV.
func Encode(format, class string, rows []Row) []byte {
	header, cells := tabulate(rows)
	if format != ARFF {
		return table.WriteCSV(append([][]string{header}, cells...))
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, "@relation %s\n\n", table.QuoteARFF(class))
	for column, name := range header {
		kind := "numeric"
		if column >= len(figures) {
			kind = "string"
		}
		fmt.Fprintf(&out, "@attribute %s %s\n", table.QuoteARFF(name), kind)
	}
	out.WriteString("\n@data\n")
	for _, row := range cells {
		for column, cell := range row {
			if cell == "" {
				row[column] = "?"
			} else if column >= len(figures) {
				row[column] = table.QuoteARFF(cell)
			}
		}
		out.WriteString(strings.Join(row, ",") + "\n")
	}
	return out.Bytes()
}

func tabulate(rows []Row) (header []string, cells [][]string) {
	all := map[string]string{}
	for i := range rows {
		maps.Copy(all, rows[i].Others)
	}
	others := slices.Sorted(maps.Keys(all))
	for _, f := range figures {
		header = append(header, f.names[0])
	}
	for _, text := range texts {
		header = append(header, text.name)
	}
	for i := range rows {
		var row []string
		for _, f := range figures {
			row = append(row, formatFigure(*f.in(&rows[i])))
		}
		for _, text := range texts {
			row = append(row, text.get(&rows[i]))
		}
		for _, name := range others {
			row = append(row, rows[i].Others[name])
		}
		cells = append(cells, row)
	}
	return append(header, others...), cells
}

// formatFigure keeps seven digits, which is more than any measurement has.
func formatFigure(figure float64) string {
	if math.IsNaN(figure) {
		return ""
	}
	return strconv.FormatFloat(figure, 'f', -1, 32)
}
