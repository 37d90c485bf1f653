package stormyaml

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// edits maps a file to what setting storm.scheduler makes of it. + and ~ stand for the marks.
var edits = map[string][2]string{
	"empty":                 {"", "storm.scheduler: X+\n"},
	"only comments":         {"# a\n# b", "# a\n# b\nstorm.scheduler: X+"},
	"only a document start": {"---\n", "---\nstorm.scheduler: X+\n"},
	"no last line end":      {"a: 1", "a: 1\nstorm.scheduler: X+"},
	"trailing comment":      {"a: 1\n# end", "a: 1\n# end\nstorm.scheduler: X+"},
	"CRLF with a mark":      {"\ufeffa:\r\n  - 1\r\n", "\ufeffa:\r\n  - 1\r\nstorm.scheduler: X+\r\n"},
	"indented keys":         {"# c\n a: 1\n b:\n   - 2\n", "# c\n a: 1\n b:\n   - 2\n storm.scheduler: X+\n"},
	"document end":          {"---\na: 1\n...\n", "---\na: 1\nstorm.scheduler: X+\n...\n"},
	"Latin-1 comment":       {"# caf\xe9\na: 1\n", "# caf\xe9\na: 1\nstorm.scheduler: X+\n"},
	"Storm's placeholders":  {"a: \"-Xmx%HEAP-MEM%m\"\n", "a: \"-Xmx%HEAP-MEM%m\"\nstorm.scheduler: X+\n"},
	"open block of text":    {"a: |\n  text", "storm.scheduler: X+\na: |\n  text"},
	"nested namesake":       {"a:\n  storm.scheduler: Y\n", "a:\n  storm.scheduler: Y\nstorm.scheduler: X+\n"},
	"merged key":            {"b: &b {storm.scheduler: Y}\n<<: *b\n", "b: &b {storm.scheduler: Y}\n<<: *b\nstorm.scheduler: X+\n"},
	"existing key": {
		"\"storm.scheduler\":\n  Y # why\n\n# about a\na: 1\n",
		"~\"storm.scheduler\":\n~  Y # why\nstorm.scheduler: X+\n\n# about a\na: 1\n",
	},
	"JSON on one line": {`{"a": "é", "b": [2]}`, "{^\n\"storm.scheduler\": \"X\",+\n\"a\": \"é\", \"b\": [2]}"},
	"indented JSON":    {"{\r\n  \"a\": 1\r\n}\r\n", "{\r\n  \"storm.scheduler\": \"X\",+\r\n  \"a\": 1\r\n}\r\n"},
	"empty braces":     {"--- {} # none\n", "--- {^\n\"storm.scheduler\": \"X\",+\n} # none\n"},
	"key amid braces": {
		"{é: 1, storm.scheduler: Y, b: {c: 2}}\n",
		"{é: 1, ^\n~storm.scheduler: Y, ^\n\"storm.scheduler\": \"X\",+\nb: {c: 2}}\n",
	},
	"last key in braces": {
		"{a: 1,\n  storm.scheduler: Y}\n# {}\n",
		"{a: 1,\n~  storm.scheduler: Y^\n\"storm.scheduler\": \"X\",+\n}\n# {}\n",
	},
	"repeated key": {
		"storm.scheduler: Y\na: 1\nstorm.scheduler: Z",
		"~storm.scheduler: Y\na: 1\n~storm.scheduler: Z\nstorm.scheduler: X+",
	},
}

func parse(t *testing.T, content string) *File {
	t.Helper()
	f, err := Parse("storm.yaml", []byte(content))
	require.NoError(t, err)
	return f
}

func TestSetEditsOnlyWhatItMustAndRevertRestoresEveryByte(t *testing.T) {
	marks := strings.NewReplacer("+", "  # added by stormvane (v1)", "~", "# replaced by stormvane (v1): ",
		"^", "  # split by stormvane (v1)")
	for name, c := range edits {
		t.Run(name, func(t *testing.T) {
			edited, err := parse(t, c[0]).Set("storm.scheduler", "X")
			require.NoError(t, err)
			assert.Equal(t, marks.Replace(c[1]), string(edited.Bytes()))
			again, err := edited.Set("storm.scheduler", "X")
			require.NoError(t, err)
			assert.Equal(t, edited.Bytes(), again.Bytes())
			reverted, err := edited.Revert()
			require.NoError(t, err)
			assert.Equal(t, c[0], string(reverted.Bytes()))
		})
	}
}

func TestUnsetDeletesOurLineAndCommentsOutTheAdmins(t *testing.T) {
	ours, err := parse(t, "a: 1\n").Set("b", "x")
	require.NoError(t, err)
	for key, want := range map[string]string{"b": "a: 1\n", "a": replacedMark + "a: 1\nb: x" + addedMark + "\n"} {
		edited, err := ours.Unset(key)
		require.NoError(t, err)
		assert.Equal(t, want, string(edited.Bytes()))
	}
}

func TestValuesFollowYAML11(t *testing.T) {
	f := parse(t, "a: yes\nb: off\nc: 10_000\nd: 'yes'\ne: 1\ne: 2\nf: 1\nf:\ng: &g [x, 010, {k: no}]\nh: *g\n")
	list := `["x",8,{"k":false}]`
	assert.Equal(t, map[string]string{"a": "true", "b": "false", "c": "10000", "d": "yes", "e": "2", "g": list, "h": list}, f.Values)
}

var faults = map[string]string{
	"a: 1\nb:2\nc:\n  - 3\n":                  "storm.yaml:2: not valid YAML: could not find expected ':' (a space must follow the colon)",
	"a: 1\nport: %ui_port%\n":                 ":2: not valid YAML: found character that cannot start any token (this looks like",
	"a:\n  - \"{{ getv \"/x\" }}\"\r\nb: 1\n": `:2: not valid YAML: did not find expected '-' indicator (this looks like`,
	"a: 1\nb: {{ port }}\n":                   ":2: this looks like an unfilled template",
	"a: [\"%nimbus%\"]\n":                     ":1: this looks like an unfilled template",
	"a:\n\t- 1\n":                             ":2: not valid YAML: found character that cannot start any token (indent with spaces",
	"a: 1\nb:\t2\n":                           ":2: Storm's parser does not accept a tab",
	" a: 1\n b: 2\nc: 3\n":                    ":3: ",
	"a: 1\n---\nb: 2\n":                       ":2: a second YAML document",
	"a=1\nb=2\n":                              ":1: expected settings of the form `key: value` (write `key: value`",
	"a: 1\nb: !env HOME\n":                    ":2: Storm does not accept this tag",
	"a: 1\nb: *c\n":                           ":2: not valid YAML: an alias names no anchor",
	"a: &a [*a]\n":                            ":1: this is nested deeper than the limit of 100 levels, or its aliases refer to themselves",
	"\xff\xfea\x00:\x00":                      ":1: the file looks like UTF-16",
	"a: 1\n\x1a":                              ":2: YAML does not allow the control character U+001A",
}

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	for content, want := range faults {
		_, err := Parse("storm.yaml", []byte(content))
		assert.ErrorContains(t, err, want, "%q", content)
	}
}

func TestAnEditThatWouldChangeOtherKeysIsRefused(t *testing.T) {
	_, err := parse(t, "a: 1\nstorm.scheduler: &s Y\nb: *s\n").Set("storm.scheduler", "X")
	require.ErrorContains(t, err, "storm.yaml:2: an edit here would change other settings")
}

func TestSeveralEditsInBracesAreUndoneButTheAdminsStay(t *testing.T) {
	const content = `{"a": 1, "b": "old", "c": [1]}`
	f, err := parse(t, content).Set("b", "new")
	require.NoError(t, err)
	f, err = f.Set("address", "0.0.0.0:7628")
	require.NoError(t, err)
	f, err = f.Set("hooks", `["x","y"]`)
	require.NoError(t, err)
	f, err = f.Unset("c")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a": "1", "b": "new", "address": "0.0.0.0:7628", "hooks": `["x","y"]`}, f.Values)
	reverted, err := f.Revert()
	require.NoError(t, err)
	assert.Equal(t, parse(t, content).Bytes(), reverted.Bytes())

	f, err = f.Disown("b")
	require.NoError(t, err)
	reverted, err = f.Revert()
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a": "1", "b": "new", "c": "[1]"}, reverted.Values)
	assert.NotContains(t, string(reverted.Bytes()), "stormvane")
}

func FuzzSetChangesOneKeyAndCanBeUndone(f *testing.F) {
	for _, c := range edits {
		f.Add(c[0])
	}
	for content := range faults {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		file, err := Parse("storm.yaml", []byte(content))
		var edited *File
		if err == nil {
			edited, err = file.Set("storm.scheduler", "X")
		}
		if err != nil {
			require.ErrorAs(t, err, new(*Error))
			return
		}
		want := maps.Clone(file.Values)
		want["storm.scheduler"] = "X"
		require.Equal(t, want, edited.Values)
		if !strings.Contains(content, "by stormvane") {
			reverted, err := edited.Revert()
			require.NoError(t, err)
			require.Equal(t, content, string(reverted.Bytes()))
		}
	})
}
