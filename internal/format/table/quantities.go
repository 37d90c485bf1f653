package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Grafana writes 1.2K req/s, 1.2 Mil and 1.2 kB/s. Its B is a billion only before another unit.
var (
	quantity = regexp.MustCompile(`^(.*\d)[\s\x{a0}]*([\pL%/][\pL%/ ]*)$`)
	scaled   = regexp.MustCompile(`^(Mil|Bil|Tri|[KMGT]i|[kKMGT])( .+|/.+|[Bb](?:/s|ps)?|(?:ops|req|msg)\S*|)$|^(B)( .+)$`)
	scales   = map[string]float64{
		"k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6, "G": 1e9, "B": 1e9, "Bil": 1e9, "T": 1e12, "Tri": 1e12,
		"Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40,
	}
)

func splitQuantity(cell string) (number string, scale float64, unit string) {
	if cell == "" || isDigits(cell[len(cell)-1:]) {
		return cell, 1, ""
	}
	match := quantity.FindStringSubmatch(cell)
	if match == nil {
		return cell, 1, ""
	}
	if parts := scaled.FindStringSubmatch(match[2]); parts != nil {
		return match[1], scales[parts[1]+parts[3]], strings.TrimSpace(parts[2] + parts[4])
	}
	return match[1], 1, match[2]
}

func isQuantity(cell string) bool {
	number, _, _ := splitQuantity(cell)
	return isNumber(number)
}

// quantities is Numbers for cells that may be formatted for reading. All must have one unit.
func (t *Table) quantities(column int) (numbers []float64, unit string, err error) {
	cells, factors, first := t.cells(column), make([]float64, len(t.Rows)), true
	for i, cell := range cells {
		var own string
		if cells[i], factors[i], own = splitQuantity(cell); !isFigure(cell) || cell == "0" {
			continue
		}
		if !first && own != unit {
			problem := fmt.Sprintf("is not a number in the unit of those above it (%.40s): export the values unformatted", cmp.Or(unit, "none"))
			return nil, "", t.fault(t.Rows[i], column, problem)
		}
		unit, first = own, false
	}
	numbers, err = t.numbers(column, cells)
	for i := range numbers {
		if factors[i] != 1 {
			// Rounding takes off what the product adds, so that 1.1K is 1100.
			if numbers[i], err = strconv.ParseFloat(strconv.FormatFloat(numbers[i]*factors[i], 'g', 15, 64), 64); err != nil || math.IsInf(numbers[i], 0) {
				return nil, "", t.fault(t.Rows[i], column, "is too large")
			}
		}
	}
	return numbers, unit, err
}
