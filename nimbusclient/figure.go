package nimbusclient

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// figure is a count or an average from the UI. That writes some as numbers, and others
// as text in its JVM's locale, with no separator of thousands: "11,235" is a little over 11.
type figure float64

// UnmarshalJSON takes null, empty text and NaN as zero, which is how the UI writes an average of nothing.
func (f *figure) UnmarshalJSON(content []byte) error {
	text := string(content)
	if strings.HasPrefix(text, `"`) {
		if err := json.Unmarshal(content, &text); err != nil {
			return err
		}
	}
	if *f = 0; text == "null" || text == "" || text == "NaN" {
		return nil
	}
	value, err := strconv.ParseFloat(strings.Map(plainNumeral, text), 64)
	if err != nil || math.IsNaN(value) || math.Abs(value) > math.MaxInt64 {
		return fmt.Errorf("%.40q is not a figure", text)
	}
	// A worker whose clock was set back reports a negative latency.
	if value >= leastFigure {
		*f = figure(value)
	}
	return nil
}

// leastFigure is far below the UI's three decimals, and keeps a quotient of two figures finite.
const leastFigure = 1e-9

func plainNumeral(r rune) rune {
	const arabicDecimalSeparator = '\u066b'
	switch {
	case r == ',' || r == arabicDecimalSeparator:
		return '.'
	case r > unicode.MaxASCII && unicode.IsDigit(r):
		// Each script's digits follow its zero.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	default:
		return r
	}
}

func (f figure) per(secs float64) float64 { return float64(f) / secs }
