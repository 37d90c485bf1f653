package tuning

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Value is a setting's word or, if it has none, its number.
type Value struct {
	Word   string
	Number float64
}

func (v Value) String() string {
	if v.Word != "" {
		return v.Word
	}
	return strconv.FormatFloat(v.Number, 'f', -1, 64)
}

// MarshalJSON gives a string or a number.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Word != "" {
		return json.Marshal(v.Word)
	}
	return json.Marshal(v.Number)
}

// compareValues ignores case, because spreadsheets turn true into TRUE.
func compareValues(a, b Value) int {
	return cmp.Or(strings.Compare(strings.ToLower(a.Word), strings.ToLower(b.Word)), cmp.Compare(a.Number, b.Number))
}

// Configuration has a value for each setting, in the order of the columns.
type Configuration []Value

func compareConfigurations(a, b Configuration) int { return slices.CompareFunc(a, b, compareValues) }

// distinct also sorts, so that the order of a file's rows decides nothing.
func distinct[T any](all []T, compare func(a, b T) int) []T {
	return slices.CompactFunc(slices.SortedStableFunc(slices.Values(all), compare), func(a, b T) bool { return compare(a, b) == 0 })
}

// valuesOf has each setting's distinct values: the numbers in ascending order, then the words.
func valuesOf(configurations []Configuration) [][]Value {
	values := make([][]Value, len(configurations[0]))
	for setting := range values {
		for _, c := range configurations {
			values[setting] = append(values[setting], c[setting])
		}
		values[setting] = distinct(values[setting], compareValues)
	}
	return values
}

func numbersIn(values []Value) (numbers []float64) {
	for _, v := range values {
		if v.Word == "" {
			numbers = append(numbers, v.Number)
		}
	}
	return numbers
}
