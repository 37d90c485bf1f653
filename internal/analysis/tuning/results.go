package tuning

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/stormvane/stormvane/internal/format/table"
)

var (
	failure  = regexp.MustCompile(`(?i)^(fail(ed|ure)?|error|crash(ed)?|timeout|timed out|oom)$`)
	unit     = regexp.MustCompile(`(?i)\d\s*([nuµμm]?s|tps|(tuples|records|events|messages|msgs|ops)?/s(ec)?)$`)
	noResult = regexp.MustCompile(`(?i)^(|[-–—?]|#?n/?a|nan|null|none|undefined|tbd|todo)$`)
)

// isUnits is true of a row without a digit that has a word in place of a result, or brackets, or only dashes.
func isUnits(row table.Row, l layout) bool {
	isWord := func(column int) bool {
		return column >= 0 && !noResult.MatchString(row.Cells[column]) && !failure.MatchString(row.Cells[column])
	}
	all := strings.Join(row.Cells, "")
	isMarked := strings.IndexAny(all, "([") == 0 || strings.Trim(all, "-") == ""
	return !strings.ContainsAny(all, "0123456789") && (isWord(l.throughput) || isWord(l.latency) || isMarked)
}

// dropUnit takes the first unit in a column from every cell that has it. Another unit stays, and is then refused.
func dropUnit(t *table.Table, column int) {
	first := ""
	for _, row := range t.Rows {
		if match := unit.FindStringSubmatch(row.Cells[column]); match != nil && (first == "" || match[1] == first) {
			first = match[1]
			row.Cells[column] = strings.TrimSpace(strings.TrimSuffix(row.Cells[column], first))
		}
	}
}

// readResults gives 0 for a failure, and NaN where there is no result.
func readResults(name string, t *table.Table, column int) ([]float64, error) {
	dropUnit(t, column)
	results, err := t.NumbersAmongWords(column)
	if err != nil {
		return nil, err
	}
	var faults []error
	for i, row := range t.Rows {
		switch cell := row.Cells[column]; {
		case results[i] >= 0 && results[i] <= largest || noResult.MatchString(cell):
		case failure.MatchString(cell):
			results[i] = 0
		default:
			faults = append(faults, fmt.Errorf("%s:%d: %q holds no result: write a number without a unit, 0 if the run failed, or nothing",
				name, row.Line, t.Header[column]))
		}
	}
	return results, joinFaults(faults)
}
