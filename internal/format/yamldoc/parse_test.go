package yamldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// doubling has so many lines, each of which stands for twice the one before.
func doubling(first string, lines int) string {
	text := "a0: &a0 " + first + "\n"
	for i := 1; i < lines; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

func TestWhatCannotBeParsedIsNamedWithItsLine(t *testing.T) {
	for _, c := range [][2]string{
		{"a: 1\nb:\n  c: 1\n  d: 2\n e: 3\nf: 4\n", "f:5: not valid YAML"},
		{"a: 1\nb: *secret\n", "f:2: not valid YAML: an alias names no anchor"},
		{"a: 1\n---\n---\nb: 2\n", "f:3: the file holds more than one YAML document"},
		{"a: 1\nb: \x1b[0m\n", "f:2: YAML does not allow the control character U+001B"},
		{"- a\n", "f:1: expected settings"},
		{"a: 1\nb: &b {<<: *b}\n", "f:2: this is nested deeper than the limit of 100 levels, or its aliases refer to themselves"},
		{"a: " + strings.Repeat("[", 101) + strings.Repeat("]", 101), "f:1: this is nested deeper"},
		{"a: " + strings.Repeat("[", 20_000), "f:1: this is nested deeper"},
		{doubling("x", 60), "f:18: with its aliases written out, the file is beyond the limit of 500000 keys and values"},
		{doubling(strings.Repeat("x", 10_000), 12), "f:10: with its aliases written out, the file is beyond the limit of 8 MB"},
	} {
		_, err := Parse("f", c[0])
		assert.ErrorContains(t, err, c[1])
	}
}

func TestAWrittenKeyWinsOverMergedOnesAndTheFirstOfThose(t *testing.T) {
	root, err := Parse("f", "---\n<<: [{a: 1, b: 1}, {b: 2, c: 2}]\na: 3\n---\n")
	require.NoError(t, err)
	d := Document{Name: "f"}
	var a, b, c int
	d.Object(Fields{"a": d.Whole(&a, 0, 9), "b": d.Whole(&b, 0, 9), "c": d.Whole(&c, 0, 9)}, "c")("it", root)
	require.NoError(t, d.Err())
	assert.Equal(t, []int{3, 1, 2}, []int{a, b, c})
}

func FuzzWhatParsesCanBeWalked(f *testing.F) {
	f.Add("a: &a {b: [1, 2]}\nc: {<<: *a, d: !!null [x]}\n---\n")
	f.Add("a: &a [*a]\n\tb: {{ c }}")
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse("f", text)
		if err != nil {
			require.Regexp(t, `^f:[1-9]`, err.Error())
			return
		}
		d := Document{Name: "f"}
		var walk func(_, value *yaml.Node)
		walk = func(_, value *yaml.Node) { d.Entries("it", value, walk) }
		if root != nil {
			walk(nil, root)
		}
	})
}
