package keys

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The comma comes last, because it can also be part of a number.
const separators = "\t;|,"

// picker takes a key's fields out of a record.
type picker func(record []byte) ([]value, error)

func whole(record []byte) ([]value, error) { return []value{{text: string(record)}}, nil }

func (o Options) key(pick picker, record []byte) (Key, error) {
	values, err := pick(record)
	if err != nil {
		return Key{}, err
	}
	return keyOf(values, o.Types)
}

// pickerFor learns the records' form from one, which may be a header. It returns nil if that record does not show where the fields are.
func (o Options) pickerFor(record []byte) (pick picker, isHeader bool) {
	if len(o.Fields) == 0 {
		return whole, false
	}
	if bytes.HasPrefix(bytes.TrimSpace(record), []byte("{")) {
		return o.fromJSON, false
	}
	widest := 0
	for _, separator := range separators {
		cells, _ := splitCells(record, separator)
		if columns, titled := o.columnsIn(cells); columns != nil && len(cells) > widest {
			pick, isHeader, widest = fromColumns(separator, columns, record, titled), titled, len(cells)
		}
	}
	return pick, isHeader
}

func (o Options) columnsIn(cells []string) (columns []int, titled bool) {
	for _, field := range o.Fields {
		column := slices.IndexFunc(cells, func(title string) bool { return strings.EqualFold(strings.TrimSpace(title), field) })
		if number, err := strconv.Atoi(field); err == nil {
			column = number - 1
		} else {
			titled = true
		}
		if column < 0 || column >= len(cells) {
			return nil, false
		}
		columns = append(columns, column)
	}
	return columns, titled
}

func splitCells(record []byte, separator rune) ([]string, error) {
	reader := csv.NewReader(bytes.NewReader(record))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
	return reader.Read()
}

// fromColumns holds rows to the header's width, since a row of another has its cells in other places.
func fromColumns(separator rune, columns []int, first []byte, titled bool) picker {
	header, _ := splitCells(first, separator)
	return func(record []byte) (values []value, err error) {
		cells, err := splitCells(record, separator)
		switch {
		case err != nil:
			return nil, err
		case titled && slices.Equal(cells, header):
			return nil, errors.New("it repeats the header")
		case !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }):
			return nil, errors.New("all its cells are empty")
		case len(cells) <= slices.Max(columns) || titled && len(cells) != len(header):
			return nil, fmt.Errorf("it has %d cells, and the first row %d", len(cells), len(header))
		}
		for _, column := range columns {
			values = append(values, value{text: cells[column]})
		}
		return values, nil
	}
}

func (o Options) fromJSON(record []byte) (values []value, err error) {
	for _, field := range o.Fields {
		raw, err := lookUp(record, field)
		if err != nil {
			return nil, err
		}
		v := value{text: string(raw), null: string(raw) == "null"}
		if raw[0] == '"' {
			_ = json.Unmarshal(raw, &v.text)
		}
		values = append(values, v)
	}
	return values, nil
}

// lookUp follows dots into objects, unless a name has them itself.
func lookUp(object []byte, path string) (json.RawMessage, error) {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil {
		return nil, fmt.Errorf("it has no JSON object in which to find %q", path)
	}
	if raw, found := members[path]; found {
		return raw, nil
	}
	if name, rest, dotted := strings.Cut(path, "."); dotted && members[name] != nil {
		return lookUp(members[name], rest)
	}
	return nil, fmt.Errorf("it has no field %q, only %.200q", path, strings.Join(slices.Sorted(maps.Keys(members)), ", "))
}
