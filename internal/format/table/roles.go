package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/internal/format/input"
)

const timeWord = `(time|stamp|date|ts|t|epoch|unix|elapsed|when|zeit|datum|ms|millis|milliseconds|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|` +
	`stunden?|days?|weeks?)`

var (
	// timeTitle has no other words, so that "requests per hour" is none.
	timeTitle  = regexp.MustCompile(`(?i)^[^\pL\d]*` + timeWord + `([^\pL\d]*(` + timeWord + `|s|d|in|of|utc))*[^\pL\d]*$`)
	stampTitle = regexp.MustCompile(`(?i)time|stamp|epoch|date|[ _]at$`)
	// unixTime runs from 2001 to 2033, in seconds or finer.
	unixTime    = regexp.MustCompile(`^1\d{9}(\d{3}){0,3}(\.\d+)?$`)
	indexTitle  = regexp.MustCompile(`(?i)^(|#|no\.?|nr\.?|id|idx|index|row|unnamed: \d+)$`)
	seriesTitle = regexp.MustCompile(`(?i)(^|[^a-z])(series|metric|name|label|field|host(name)?|instance|server|node|pod|job|topic|partition|` +
		`topology|component|worker|task|region|cluster|shard|broker|executor|container|machine|service|stream)([ _]?(id|name))?$`)
)

func isTimeTitle(cell string) bool { return len(cell) <= longestTime && timeTitle.MatchString(cell) }

// columnsWhere gives the positions of those that pass.
func (t *Table) columnsWhere(passes func(column int) bool) (columns []int) {
	for column := range t.Rows[0].Cells {
		if passes(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (t *Table) hasFigures(column int) bool {
	return slices.ContainsFunc(t.Rows, func(r Row) bool { return isQuantity(r.Cells[column]) })
}

// named finds a column by its title, or by its number from 1 if the table has no titles.
func (t *Table) named(name string) int {
	if number, err := strconv.Atoi(name); t.Header == nil && err == nil && number >= 1 && number <= len(t.Rows[0].Cells) {
		return number - 1
	}
	return t.Column(name)
}

func (t *Table) noColumn(kind, name string) error {
	return input.Badf("%s has no column of %s named %q. Its header is %.200q", t.name, kind, name, strings.Join(t.Header, ", "))
}

// valueColumns is one, unless they are to be added up.
func (t *Table) valueColumns(o TraceOptions, times []int) ([]int, error) {
	if o.Column != "" {
		if named := t.named(o.Column); named >= 0 && !slices.Contains(times, named) {
			return []int{named}, nil
		}
		return nil, t.noColumn("values", o.Column)
	}
	if named := t.Column("value", "_value", "rate"); named >= 0 && !slices.Contains(times, named) && t.countTitled(t.title(named)) == 1 {
		return []int{named}, nil
	}
	columns := t.columnsWhere(func(c int) bool {
		isIndex := t.Header != nil && t.title(c) == "" || c < times[0] && indexTitle.MatchString(t.title(c)) && t.countsRows(c)
		return !slices.Contains(times, c) && !isIndex && t.hasFigures(c)
	})
	// A partition's number, beside times that repeat, names a series.
	if others := slices.DeleteFunc(slices.Clone(columns), func(c int) bool { return seriesTitle.MatchString(t.title(c)) }); len(others) == 1 {
		if cells := t.timeCells(times); len(slices.Compact(slices.Sorted(slices.Values(cells)))) < len(cells) {
			columns = others
		}
	}
	if len(columns) == 0 {
		return nil, input.Badf("%s:%d: no column beside the time holds figures", t.name, t.Rows[0].Line)
	}
	if len(columns) > 1 && !o.Sum {
		return nil, input.Badf("%s:%d: %d columns beside the time hold figures: --column chooses among %s, and --sum adds them up",
			t.name, t.Rows[0].Line, len(columns), t.labels(columns))
	}
	if total := t.Column("total", "sum", "all"); len(columns) > 1 && slices.Contains(columns, total) {
		return nil, input.Badf("%s: %s may be the sum already: name it with --column, or remove it", t.name, t.label(total))
	}
	return columns, nil
}

func (t *Table) countTitled(title string) int {
	return Row{Cells: t.Header}.count(func(cell string) bool { return strings.EqualFold(cell, title) })
}

func (t *Table) labels(columns []int) string {
	var labels []string
	for _, column := range columns {
		labels = append(labels, t.label(column))
	}
	return firstFew(labels)
}
