package jsondoc

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type shelf struct {
	Name  string  `json:"name"`
	Count int     `json:"count"`
	Items []shelf `json:"items"`
}

func read(content string) (s shelf, err error) {
	d, err := Parse("f", []byte(content), Limits{Values: 200, Entries: map[string]int{"items": 3}})
	if err == nil {
		err = Decode(d, &s)
	}
	return s, err
}

func TestPunctuationInTextIsNotCounted(t *testing.T) {
	s, err := read(`{"name": "[{,,,,\"null\\", "items": [{"items": null}, {"items": [{"count": 2}]}]}`)
	require.NoError(t, err)
	assert.Equal(t, shelf{Name: `[{,,,,"null\`, Items: []shelf{{}, {Items: []shelf{{Count: 2}}}}}, s)
}

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	for _, c := range [][2]string{
		{"{\"count\": 1,\n\"count\": 2}", `f:2: the key "count" stands twice`},
		{"{\"count\": 1,\n\"c\\u006funt\": 2}", `f:2: the key "count" stands twice`},
		{"{\"items\": [{\n\"count\": null}]}", "f:2: count is null"},
		{`{"count": 1.0}`, `f:1: a JSON number 1.0 does not fit at "count": write a whole number`},
		{"{\n\"cuont\": 1}", `f:2: unknown field "cuont"`},
		{"{\"count\": 1,\n}", "comma too many"},
		{"// mine\n{}", "JSON has no comments"},
		{"{\n\"name\": \"caf\xe9\"}", "f:2: it is not UTF-8"},
		{"{\"items\": [{}, {\"Items\": [{},\n{}]}]}", "f:2: the file is beyond the limit of 3 items"},
		{"[" + strings.Repeat("0,", 200) + "0]", "limit of 200 values"},
		{strings.Repeat("[", 101) + strings.Repeat("]", 101), "limit of 100 levels"},
		{strings.Repeat("[", 100_000), "limit of 100 levels"},
	} {
		_, err := read(c[0])
		assert.ErrorContains(t, err, c[1])
	}
}

func FuzzWhatIsReadIsWhatTheLibraryReads(f *testing.F) {
	f.Add(`{"name": "a\"\\", "count": -1, "items": [{"items": null}, {}]}`)
	f.Add(`[true, 1e3, {"": null}]`)
	f.Fuzz(func(t *testing.T, content string) {
		got, err := read(content)
		if err != nil {
			require.Regexp(t, `^f[: ]`, err.Error())
			return
		}
		var want shelf
		if json.Unmarshal([]byte(content), &want) == nil {
			require.Equal(t, want, got)
		}
	})
}
