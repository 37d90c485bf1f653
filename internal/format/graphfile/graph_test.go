package graphfile

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/stormvane/stormvane/scheduler"
)

// files stands in for the disk.
type files map[string]string

// read filters by t.properties if there is one, in an environment where N is 7.
func (f files) read(path string) (*Graph, error) {
	l := &loader{readFile: func(path string) ([]byte, error) {
		if content, ok := f[path]; ok {
			return []byte(content), nil
		}
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}}
	if _, ok := f["t.properties"]; ok {
		l.Options = Options{Properties: "t.properties", Env: func(name string) (string, bool) { return "7", name == "N" }}
	}
	return l.read(path)
}

func (f files) graph(t *testing.T) *Graph {
	t.Helper()
	g, err := f.read("t.yaml")
	require.NoError(t, err)
	return g
}

func edited(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func inputOf(from, stream string, grouping scheduler.Grouping) scheduler.Input {
	return scheduler.Input{From: from, Stream: stream, Grouping: grouping}
}

func TestEncodingsAndLineEndsChangeNothing(t *testing.T) {
	for _, text := range []string{flux, short} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		for _, saved := range []string{"\ufeff" + text, edited(text, "\n", "\r\n"), edited(text, "\n", "\r"), wide, text + "# caf\xe9"} {
			assert.Equal(t, files{"t.yaml": text}.graph(t), files{"t.yaml": saved}.graph(t))
		}
	}
}

func TestAFileWithoutAGraphSaysWhatItIs(t *testing.T) {
	for content, message := range map[string]string{
		"# nothing":                       "t.yaml holds no topology",
		"topology: {components: []}":      "t.yaml looks like a scenario",
		"config: {topology.workers: 1}":   "t.yaml:1: this Flux file has no spouts",
		"components: [{className: a.B}]":  "t.yaml:1: this Flux file has no spouts",
		"topologySource: {className: a}":  "t.yaml:1: topologySource makes the graph by code",
		"```yaml\n" + short + "```":       "remove the Markdown fences",
		"components:\n\t- {id: a}":        "t.yaml:2: not valid YAML",
		"version: 2\ncomponents: [{x:1}]": "t.yaml:1: version must be 1",
	} {
		_, err := files{"t.yaml": content}.read("t.yaml")
		assert.ErrorContains(t, err, message)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(flux, "", "")
	f.Add(short, "", "")
	f.Add(edited(flux, "3", "${n[0]}")+"includes: [{file: i.yaml, override: on}]", `n=["4"]`, "config: &a {<<: [*a], topology.tasks: 2}")
	f.Fuzz(func(t *testing.T, content, properties, included string) {
		g, err := files{"t.yaml": content, "t.properties": properties, "i.yaml": included}.read("t.yaml")
		if err != nil {
			require.Regexp(t, `^([ti]\.yaml|t\.properties)`, err.Error())
			return
		}
		require.True(t, g.hasSpout())
		for i, c := range g.Components {
			require.Same(t, &g.Components[i], g.component(c.ID))
			require.True(t, c.ID != "" && c.Line > 0 && c.Executors > 0 && (c.Tasks == 0 || c.Tasks >= c.Executors), "%+v", c)
			for _, in := range c.Inputs {
				require.Equal(t, scheduler.Bolt, c.Kind)
				require.NotNil(t, g.component(in.From))
				require.Contains(t, groupings, string(in.Grouping))
			}
		}
	})
}
