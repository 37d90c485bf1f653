package snapshotfile

import (
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

// testdata/version-1.json stands for files that users have saved. It must never be edited.
func saved(t testing.TB) string {
	content, err := os.ReadFile("testdata/version-1.json")
	require.NoError(t, err)
	return string(content)
}

func TestVersion1OpensWhole(t *testing.T) {
	s, err := Decode("f", []byte(saved(t)))
	require.NoError(t, err)
	assert.Equal(t, scheduler.Executor{FirstTask: 2, LastTask: 3}, s.Topologies[0].Components[1].Executors[0])
	again, err := Encode(s)
	require.NoError(t, err)
	assert.JSONEq(t, saved(t), string(again))
}

func TestFilesSavedOnWindowsReadTheSame(t *testing.T) {
	want, err := Decode("f", []byte(saved(t)))
	require.NoError(t, err)
	text := "\ufeff" + strings.ReplaceAll(saved(t), "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, content := range [][]byte{[]byte(text), wide} {
		got, err := Decode("f", content)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAFaultIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2`, "f has format version 2, and this stormvane reads 1 to 1"},
		{`stormvane-snapshot`, `other`, "f is not a snapshot"},
		{`"rack": "r",`, `"rack": "r"`, "f:5: not valid JSON"},
		{`"rack"`, `"rac"`, `f:5: unknown field "rac"`},
		{`[6700, 6701]`, `"6700"`, `f:5: a JSON string does not fit at "supervisors.ports"`},
		{`"2-3"`, `"2"`, `f:15: executor "2" is not a range`},
		{`"memory_mb": 4096`, `"memory_mb": -1`, `f: supervisor "n0": -1 is not an amount`},
		{`"r"`, "\"\xe9\"", "not UTF-8"},
		{`"memory_mb": 4096`, `"memory_mb": null`, `f:5: memory_mb is null`},
		{`"rack": "r",`, `"rack": "r", "rack": "s",`, `f:5: the key "rack" stands twice`},
		{`"2-3"`, `"2-3000000000"`, `beyond the limit of 1000000 tasks`},
		{saved(t), " \n", "f is empty"},
	} {
		_, err := Decode("f", []byte(strings.Replace(saved(t), c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}

func FuzzWhatDecodesIsStable(f *testing.F) {
	f.Add([]byte(saved(f)))
	f.Fuzz(func(t *testing.T, content []byte) {
		s, err := Decode("f", content)
		if err != nil {
			return
		}
		first, err := Encode(s)
		require.NoError(t, err)
		s, err = Decode("f", first)
		require.NoError(t, err)
		second, err := Encode(s)
		require.NoError(t, err)
		require.Equal(t, first, second)
	})
}
