package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// notation is a way to write numbers.
type notation struct {
	pattern *regexp.Regexp
	plain   *strings.Replacer
}

func notationWith(decimal, thousands string) notation {
	whole := `(\d*|[1-9]\d{0,2}([` + thousands + ` '’\x{a0}\x{202f}]\d{3})+)`
	return notation{
		pattern: regexp.MustCompile(`^[-+−]?` + whole + `([` + decimal + `]\d*)?([eE][-+]?\d+)?$`),
		plain:   strings.NewReplacer(decimal, ".", thousands, "", " ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "", "−", "-"),
	}
}

var decimalPoint, decimalComma = notationWith(".", ","), notationWith(",", ".")

func (n notation) read(cell string) (float64, bool) {
	number, err := strconv.ParseFloat(n.plain.Replace(cell), 64)
	return number, err == nil && n.pattern.MatchString(cell)
}

func isMissing(cell string) bool {
	return slices.Contains([]string{"", "-", "na", "n/a", "#n/a", "nan", "null"}, strings.ToLower(cell))
}

// Numbers has one for each row, which is NaN where the cell is empty or says that it is. The whole column must be in one notation.
func (t *Table) Numbers(column int) ([]float64, error) {
	in := func(n notation) (numbers []float64) {
		for _, row := range t.Rows {
			number, ok := n.read(row.Cells[column])
			if isMissing(row.Cells[column]) {
				number = math.NaN()
			} else if !ok {
				break
			}
			numbers = append(numbers, number)
		}
		return numbers
	}
	byPoint, byComma := in(decimalPoint), in(decimalComma)
	switch read := max(len(byPoint), len(byComma)); {
	case read < len(t.Rows):
		return nil, t.fault(t.Rows[read], column, "is not a number, or not written like those above it")
	case len(byPoint) < read:
		return byComma, nil
	case len(byComma) < read:
		return byPoint, nil
	}
	for i, row := range t.Rows {
		// Where commas are decimal, spreadsheets separate by semicolons. Without those, a point is what it seems.
		if doubtful := t.separator == ';' || strings.Contains(row.Cells[column], ","); doubtful && math.Abs(byPoint[i]-byComma[i]) > 0 {
			return nil, t.fault(row, column, "may have decimals or thousands: write it without a thousands separator, or with a fourth decimal")
		}
	}
	return byPoint, nil
}
