package profiles

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/table"
)

// Version is that of the columns, and stands in each row. A file without it is read as the first.
const Version = 1

// The formats of a profile, by their files' extension.
const (
	ARFF = ".arff"
	CSV  = ".csv"
)

// mostRows is far beyond the hundred that predictions use.
const mostRows = 20_000

const roughSource, exactSource = "nimbus", "plugin"

// texts lists the other columns. Set is false for a cell that it cannot read.
var texts = []struct {
	name, wanted string
	get          func(*Row) string
	set          func(*Row, string) bool
}{
	{"streams", "STREAM=OUT_PER_IN/BYTES, separated by blanks", formatStreams, parseStreams},
	{"topology", "", func(r *Row) string { return r.Topology }, func(r *Row, cell string) bool { r.Topology = cell; return true }},
	{"component", "", func(r *Row) string { return r.Component }, func(r *Row, cell string) bool { r.Component = cell; return true }},
	{"origin", "", func(r *Row) string { return string(r.Origin) }, func(r *Row, cell string) bool { r.Origin = Origin(cell); return true }},
	{"run", "", func(r *Row) string { return r.Run }, func(r *Row, cell string) bool { r.Run = cell; return true }},
	{"measuredBy", roughSource + " or " + exactSource, formatSource, func(r *Row, cell string) bool {
		r.Rough = cell == roughSource
		return r.Rough || cell == exactSource
	}},
	{"version", fmt.Sprint(Version, ", the newest that this release reads"), func(*Row) string { return strconv.Itoa(Version) },
		func(_ *Row, cell string) bool {
			version, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
			return err == nil && version >= 1 && version <= Version
		}},
}

// ReadFile reads ARFF if the name ends so, and CSV otherwise.
func ReadFile(path string) ([]Row, error) {
	content, err := input.ReadFile(path, table.MostMB)
	if err != nil {
		return nil, err
	}
	return Decode(path, content)
}

// ReadImport is ReadFile with a limit on the rows, which the library's own files do not have, since they grow.
func ReadImport(path string, decimal table.Decimal) ([]Row, error) {
	content, err := input.ReadFile(path, table.MostMB)
	if err != nil {
		return nil, err
	}
	t, err := readTable(path, content)
	if err != nil {
		return nil, err
	}
	if err := t.LimitRows(mostRows, "a profile"); err != nil {
		return nil, err
	}
	t.Decimal = cmp.Or(t.Decimal, decimal)
	return rowsOf(path, t)
}

// Decode goes by the name's extension, like [ReadFile].
func Decode(name string, content []byte) ([]Row, error) {
	t, err := readTable(name, content)
	if err != nil {
		return nil, err
	}
	return rowsOf(name, t)
}

func rowsOf(name string, t *table.Table) ([]Row, error) {
	rows := slices.Repeat([]Row{NewRow()}, len(t.Rows))
	used, err := readFigures(name, t, rows)
	if err != nil {
		return nil, err
	}
	for i := range rows {
		if problem := rows[i].finish(t, t.Rows[i].Cells, used); problem != "" {
			return nil, fmt.Errorf("%s:%d: %s", name, t.Rows[i].Line, problem)
		}
	}
	return rows, nil
}

func readTable(name string, content []byte) (*table.Table, error) {
	if strings.EqualFold(filepath.Ext(name), ARFF) {
		return table.ReadARFF(name, content)
	}
	t, err := table.ReadTitled(name, content, func(cell string) bool {
		return slices.ContainsFunc(figures[0].names, func(title string) bool { return strings.EqualFold(title, cell) })
	})
	if err != nil {
		return nil, err
	}
	for _, row := range append([]table.Row{{Cells: t.Header}}, t.Rows...) {
		for i, cell := range row.Cells {
			row.Cells[i] = table.Unguard(cell)
		}
	}
	return t, nil
}

func readFigures(name string, t *table.Table, rows []Row) (used []int, err error) {
	const required = 2
	for f, figure := range figures {
		column := t.Column(figure.names[0])
		if column < 0 {
			column = t.Column(figure.names...)
		}
		if column < 0 && f < required {
			return nil, fmt.Errorf("%s has no column %s. Its header is %.300q", name, figure.names[0], strings.Join(t.Header, ", "))
		} else if column < 0 {
			continue
		}
		numbers, err := t.Numbers(column)
		if err != nil {
			return nil, err
		}
		for i, number := range numbers {
			const most = 1e15
			if number < 0 || number > most || f < required && !(number >= 1) {
				return nil, fmt.Errorf("%s:%d: %s is out of range", name, t.Rows[i].Line, t.Header[column])
			}
			*figure.in(&rows[i]) = number
		}
		used = append(used, column)
	}
	return used, nil
}

// finish takes the cells that are no figures, and says what is wrong with the row.
func (r *Row) finish(t *table.Table, cells []string, used []int) (problem string) {
	used = slices.Clone(used)
	for _, text := range texts {
		column := t.Column(text.name)
		if used = append(used, column); column >= 0 && cells[column] != "" && !text.set(r, cells[column]) {
			return fmt.Sprintf("%s must be %s", text.name, text.wanted)
		}
	}
	for column, cell := range cells {
		if !slices.Contains(used, column) && cell != "" && t.Header[column] != "" {
			if r.Others == nil {
				r.Others = map[string]string{}
			}
			r.Others[t.Header[column]] = cell
		}
	}
	if math.IsNaN(r.Micros()) {
		return "the row says nothing of a tuple's cost: it needs cpuMicros, executeLatency, or avgCapacity with acked/sec"
	}
	r.Rough = r.Rough || math.IsNaN(r.CPUMicros)
	return ""
}

func formatSource(r *Row) string {
	if r.Rough {
		return roughSource
	}
	return exactSource
}

func formatStreams(r *Row) string {
	var words []string
	for _, s := range r.Streams {
		words = append(words, url.QueryEscape(s.Name)+"="+formatFigure(s.OutPerIn)+"/"+formatFigure(s.Bytes))
	}
	return strings.Join(words, " ")
}

func parseStreams(r *Row, cell string) bool {
	for word := range strings.FieldsSeq(cell) {
		escaped, amounts, _ := strings.Cut(word, "=")
		out, size, _ := strings.Cut(amounts, "/")
		name, errName := url.QueryUnescape(escaped)
		outPerIn, errOut := strconv.ParseFloat(out, 32)
		bytes, errSize := strconv.ParseFloat(size, 32)
		if errName != nil || errOut != nil || errSize != nil || !(min(outPerIn, bytes) >= 0) || math.IsInf(outPerIn+bytes, 0) {
			return false
		}
		r.Streams = append(r.Streams, Stream{Name: name, OutPerIn: outPerIn, Bytes: bytes})
	}
	return true
}
