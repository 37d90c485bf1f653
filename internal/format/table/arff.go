package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/stormvane/stormvane/internal/format/input"
)

var errTooWide = fmt.Errorf("the table is beyond the limit of %d columns", mostColumns)

// ReadARFF reads Weka's format. A missing value becomes an empty cell.
func ReadARFF(name string, content []byte) (*Table, error) {
	text, err := decode(name, content)
	if err != nil {
		return nil, err
	}
	t, inData := &Table{name: name, Decimal: DecimalPoint}, false
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		words, err := arffWords(line, !inData)
		switch {
		case err != nil:
		case len(words) == 0:
		case len(t.Header) > mostColumns:
			err = errTooWide
		case inData && len(words) != len(t.Header):
			err = fmt.Errorf("the row has %d values, and there are %d attributes", len(words), len(t.Header))
		case inData:
			t.Rows = append(t.Rows, Row{Line: number, Cells: words})
		case strings.EqualFold(words[0], "@attribute") && len(words) > 2:
			t.Header = append(t.Header, words[1])
		case strings.EqualFold(words[0], "@data"):
			inData = true
		case !strings.EqualFold(words[0], "@relation"):
			err = errors.New("the line is not @relation, @attribute with a name and a type, or @data")
		}
		if err != nil {
			return nil, input.Badf("%s:%d: %w", name, number, err)
		}
		if err := checkSize(name, len(t.Rows), len(t.Rows)*len(t.Header)); err != nil {
			return nil, err
		}
	}
	if !inData {
		return nil, input.Badf("%s has no line @data", name)
	}
	return t, nil
}

// arffWords splits a line of the head at blanks, and one of the data at commas or tabs.
func arffWords(line string, inHead bool) (words []string, err error) {
	ends := ",\t%"
	if inHead {
		ends = " \t%"
	}
	for line = strings.TrimSpace(line); line != "" && line[0] != '%'; {
		var word string
		end := strings.IndexAny(line, ends)
		if end < 0 {
			end = len(line)
		}
		switch {
		case len(words) == mostColumns:
			return nil, errTooWide
		case inHead && len(words) == 2:
			return append(words, line), nil
		case line[0] == '{' && !inHead:
			return nil, errors.New("sparse rows and weights are not read: save it with every value")
		case line[0] == '\'' || line[0] == '"':
			if word, line, err = unquote(line); err != nil {
				return nil, err
			}
		default:
			if word, line = strings.TrimSpace(line[:end]), line[end:]; word == "?" {
				word = ""
			}
		}
		if len(word) > longestCell {
			return nil, fmt.Errorf("a value is longer than %d KB, the limit for a cell", longestCell>>10)
		}
		words, line = append(words, word), strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), ","))
	}
	return words, nil
}

func unquote(text string) (word, rest string, err error) {
	var plain strings.Builder
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == text[0]:
			return plain.String(), text[i+1:], nil
		case c == '\\' && i+1 < len(text):
			i++
			if escape := strings.IndexByte("nrt", text[i]); escape >= 0 {
				plain.WriteByte("\n\r\t"[escape])
			} else {
				plain.WriteByte(text[i])
			}
		default:
			plain.WriteByte(c)
		}
	}
	return "", "", errors.New("a quote is not closed")
}

// QuoteARFF makes any text one value of that format.
func QuoteARFF(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(text) + "'"
}
