package table

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Decimal is the sign before a number's decimals. Empty leaves it to the file.
type Decimal string

// The values of --decimal.
const (
	DecimalPoint Decimal = "point"
	DecimalComma Decimal = "comma"
)

// Set makes it a flag's value, with String and Type.
func (d *Decimal) Set(text string) error {
	sign, known := map[string]Decimal{"point": DecimalPoint, ".": DecimalPoint, "comma": DecimalComma, ",": DecimalComma}[text]
	if !known {
		return errors.New("it must be point or comma")
	}
	*d = sign
	return nil
}

func (d *Decimal) String() string { return string(*d) }

// Type is for a flag's help.
func (d *Decimal) Type() string { return "sign" }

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

var withPoint, withComma = notationWith(".", ","), notationWith(",", ".")

func (n notation) read(cell string) (float64, bool) {
	if !isDigits(cell) {
		if !isFigure(cell) || !n.pattern.MatchString(cell) {
			return 0, false
		}
		cell = n.plain.Replace(cell)
	}
	number, err := strconv.ParseFloat(cell, 64)
	return number, err == nil
}

// readAll stops before the first cell that it cannot read.
func (n notation) readAll(cells []string) []float64 {
	numbers := make([]float64, 0, len(cells))
	for _, cell := range cells {
		number, ok := n.read(cell)
		if !ok && !isMissing(cell) {
			break
		} else if !ok {
			number = math.NaN()
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func isDigits(cell string) bool {
	return cell != "" && !strings.ContainsFunc(cell, func(r rune) bool { return r < '0' || r > '9' })
}

func isNumber(cell string) bool {
	if _, ok := withPoint.read(cell); ok {
		return true
	}
	_, ok := withComma.read(cell)
	return ok
}

func isMissing(cell string) bool {
	return slices.Contains([]string{"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "no data"}, strings.ToLower(cell))
}

// Numbers has one for each row, which is NaN where the cell is empty or says that it is. The whole column must be in one notation.
func (t *Table) Numbers(column int) ([]float64, error) { return t.numbers(column, t.cells(column)) }

// NumbersAmongWords is Numbers for a column that may also hold words, such as "unlimited", which give NaN. So does all of a column
// without one plain number. Beside a plain number, a cell that only starts like one is a mistake.
func (t *Table) NumbersAmongWords(column int) ([]float64, error) {
	cells := t.cells(column)
	hasNumber := slices.ContainsFunc(cells, isNumber)
	for i, cell := range cells {
		if !hasNumber || !isFigure(strings.TrimLeft(cell, "# ")) {
			cells[i] = ""
		}
	}
	return t.numbers(column, cells)
}

// numbers reads cells that stand for those of the column.
func (t *Table) numbers(column int, cells []string) ([]float64, error) {
	var byPoint, byComma []float64
	if t.Decimal != DecimalComma {
		byPoint = withPoint.readAll(cells)
	}
	if t.Decimal != DecimalPoint {
		byComma = withComma.readAll(cells)
	}
	switch read := max(len(byPoint), len(byComma)); {
	case read < len(cells):
		return nil, t.fault(t.Rows[read], column, "is not a number, or not written like those above it")
	case len(byPoint) < read:
		return byComma, nil
	case len(byComma) < read:
		return byPoint, nil
	}
	for i, cell := range cells {
		if math.Abs(byPoint[i]-byComma[i]) > 0 {
			if !strings.Contains(cell, ",") && t.pointsAreDecimal(cells) {
				break
			}
			return nil, t.fault(t.Rows[i], column, "may have decimals or thousands, in "+cell+": say which with --decimal point or --decimal comma")
		}
	}
	return byPoint, nil
}

var (
	// surePoint is neither grouped in thousands nor like a version.
	surePoint = regexp.MustCompile(`^(\d{3,}\.\d{1,2}|\d+\.\d{4,}|(0|\d{4,})\.\d{3})$`)
	sureComma = regexp.MustCompile(`^([\d.]+,(\d{1,2}|\d{4,})|\d{1,3}(\.\d{3}){2,})$`)
)

// pointsAreDecimal settles a column in which every point has three digits after it.
func (t *Table) pointsAreDecimal(cells []string) bool {
	anywhere := func(pattern *regexp.Regexp) bool {
		return slices.ContainsFunc(t.Rows[:min(len(t.Rows), sampleRows)], func(r Row) bool { return r.count(pattern.MatchString) > 0 })
	}
	// What writes decimals pads all of them with zeros, or none. So 950 beside 3.400 points to thousands.
	isWhole := func(cell string) bool { return isDigits(cell) && cell != "0" }
	isPadded := func(cell string) bool { return strings.Contains(cell, ".") && strings.HasSuffix(cell, "0") }
	if slices.ContainsFunc(cells, isWhole) && slices.ContainsFunc(cells, isPadded) || anywhere(sureComma) {
		return false
	}
	// Where commas are decimal, spreadsheets separate by something else.
	return t.separator == ',' || t.separator != ';' && anywhere(surePoint)
}
