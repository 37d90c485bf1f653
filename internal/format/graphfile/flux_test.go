package graphfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

const flux = `name: words
config:
  topology.workers: 2
spouts:
  - id: read
    className: a.Read
bolts:
  - id: count
    className: a.Count
    parallelism: 3
streams:
  - from: read
    to: count
    grouping: {type: SHUFFLE}
`

func TestFluxGivesItsGraph(t *testing.T) {
	assert.Equal(t, &Graph{Name: "words", Flux: true, Workers: 2, Components: []Component{
		{ID: "read", Kind: scheduler.Spout, Class: "a.Read", Profile: "a.Read", Executors: 1, File: "t.yaml", Line: 5},
		{
			ID: "count", Kind: scheduler.Bolt, Class: "a.Count", Profile: "a.Count", Executors: 3, File: "t.yaml", Line: 8,
			Inputs: []scheduler.Input{inputOf("read", "default", scheduler.Shuffle)},
		},
	}}, files{"t.yaml": flux}.graph(t))
	assert.Len(t, files{"t.yaml": strings.Split(flux, "bolts")[0]}.graph(t).Components, 1)
}

func TestFluxIsYAML11WithMergesAndRepeatedKeys(t *testing.T) {
	g := files{"t.yaml": edited(flux, "count", "no", "parallelism: 3", "numTasks: 0x10", "  topology.workers: 2", `
  base: &base {topology.workers: 5, topology.acker.executors: 0, topology.tasks: 4}
  topology.workers: 2
  topology.workers: 1_0
  <<: *base
  topology.max.task.parallelism: 010
  topology.disable.loadaware.messaging: yes`)}.graph(t)
	assert.Equal(t, []int{10, 0, 8, 4, 16}, []int{g.Workers, *g.Ackers, g.MaxTaskParallelism, g.Components[0].Tasks, g.component("no").Tasks})
	assert.True(t, g.UniformShuffle)
}

func TestEveryGroupingIsReadAndCyclesAreAllowed(t *testing.T) {
	for written, want := range map[string]scheduler.Grouping{
		"ALL": scheduler.All, "DIRECT": scheduler.Direct, "GLOBAL": scheduler.Global, "NONE": scheduler.None,
		"LOCAL_OR_SHUFFLE": scheduler.LocalOrShuffle, "CUSTOM, customClass: {className: a.G}": scheduler.Custom,
		"FIELDS, args: [word]": scheduler.Fields, "FIELDS, args: []": scheduler.Global,
	} {
		g := files{"t.yaml": flux + "  - {from: count, to: count, grouping: {streamId: again, type: " + written + "}}"}.graph(t)
		assert.Equal(t, inputOf("count", "again", want), g.Components[1].Inputs[1])
	}
}

func TestWhatFluxDoesSilentlyIsNoted(t *testing.T) {
	for _, c := range []struct {
		text, note string
		executors  int
		grouping   scheduler.Grouping
	}{
		{edited(flux, "bolts:", "bolts:\n  - {id: idle, className: a.B}"), `t.yaml:8: no stream leads to the bolt "idle"`, 3, "shuffle"},
		{edited(flux, "streams:", "  - {id: count, className: a.B}\nstreams:"), `t.yaml:11: "count" is also defined in line 8`, 1, "shuffle"},
		{edited(flux, "3", "3\n    numTasks: 2"), `t.yaml:8: "count" asks for 3 executors`, 2, "shuffle"},
		{edited(flux, "parallelism", "paralelism"), `t.yaml:10: ignored "paralelism"`, 1, "shuffle"},
		{edited(flux, "words", "${name}"), "t.yaml:1: the topology has no name", 3, "shuffle"},
		{flux + "  - {from: read, to: count, grouping: {type: ALL}}", `t.yaml:15: "count" already reads`, 3, "all"},
	} {
		g := files{"t.yaml": c.text}.graph(t)
		require.Len(t, g.Notes, 1, c.note)
		require.Len(t, g.Components, 2)
		assert.Contains(t, g.Notes[0], c.note)
		assert.Equal(t, c.executors, g.Components[1].Executors)
		assert.Equal(t, []scheduler.Input{inputOf("read", "default", c.grouping)}, g.Components[1].Inputs)
	}
}

func TestFluxFaultsNameTheirLine(t *testing.T) {
	for _, c := range []struct{ from, to, message string }{
		{"from: read", "from: raed", `t.yaml:12: the stream comes from "raed", which is not defined. The topology has read, count`},
		{"to: count", "to: cuont", `t.yaml:13: the stream leads to "cuont"`},
		{"to: count", "to: read", `t.yaml:13: the stream leads to the spout "read"`},
		{"from: read\n    to: count", "from: count\n    to: read", `t.yaml:12: the stream comes from the bolt "count", which Flux leaves out`},
		{"count", "read", `t.yaml:8: the id "read" is taken`},
		{"SHUFFLE", "shuffle", "t.yaml:14: type must be one of SHUFFLE, "},
		{"SHUFFLE", "FIELDS", "t.yaml:14: grouping needs args"},
		{"    grouping: {type: SHUFFLE}", "", "t.yaml:12: an entry of streams needs grouping"},
		{"className: a.Read", "", "t.yaml:5: an entry of spouts needs className"},
		{"3", "0", "t.yaml:10: parallelism must be a whole number"},
		{"3", "${n}", "t.yaml:10: parallelism is needed, but ${n} is not filled: pass --filter"},
		{"2", "${ENV-N}", "t.yaml:3: topology.workers is needed, but ${ENV-N} is not filled: pass --env-filter"},
		{"2", "2\n  a: ${fine}\n  b: [${n}, 1]", "t.yaml:5: not valid YAML while ${n} is not filled: pass --filter"},
		{"streams:", "includes: [{file: gone.yaml}]\nstreams:", "t.yaml:11: cannot read the include (open gone.yaml"},
	} {
		_, err := files{"t.yaml": edited(flux, c.from, c.to)}.read("t.yaml")
		assert.ErrorContains(t, err, c.message)
	}
}

func TestPlaceholdersAreFilledBeforeParsing(t *testing.T) {
	f := files{
		"t.yaml":       edited(flux, "words", "${a}-${list[1]}", "2", "${ENV-N}\n  unused: ${unset}\n  tall: ${tall}", "3", `"${n}"`),
		"t.properties": "a=x\nn: 4\nlist=[\"y\", \\\n  \"z\"]\nbare=[123]\ntall=[1,\\n    2]",
	}
	g := f.graph(t)
	assert.Equal(t, "x-z", g.Name)
	assert.Equal(t, []int{7, 4, 10}, []int{g.Workers, g.Components[1].Executors, g.Components[1].Line})
	require.Len(t, g.Notes, 1)
	assert.Contains(t, g.Notes[0], "t.yaml:1: ${a} is filled here, but Flux 2.8")
	for mark, message := range map[string]string{
		"${m}": "set m in t.properties", "${ENV-M}": "set M in the environment", "${list[2]}": "at position 2", "${bare[0]}": "quoted entry",
		`"${list}"`: "once filled: check the value of ${list}",
	} {
		f["t.yaml"] = edited(flux, "3", mark)
		_, err := f.read("t.yaml")
		assert.ErrorContains(t, err, message)
	}
}

func TestOverrideDecidesWhoWinsAndIncludesGoOneLevelDeep(t *testing.T) {
	included := `name: other
config: {topology.workers: 9, topology.acker.executors: 1}
bolts: [{id: count, className: b.Count}, {id: log, className: b.Log}]
streams: [{from: count, to: log, grouping: {type: NONE}}]
includes: [{file: gone.yaml}]`
	kept := files{"t.yaml": flux + "includes: [{file: i.yaml}]", "i.yaml": included}.graph(t)
	assert.Equal(t, []string{"words", "a.Count", "i.yaml"}, []string{kept.Name, kept.Components[1].Class, kept.Components[2].File})
	assert.Equal(t, []int{2, 1}, []int{kept.Workers, *kept.Ackers})
	assert.Equal(t, []string{"i.yaml:5: Flux ignores includes in a file that is itself included"}, kept.Notes)
	lost := files{"t.yaml": edited(flux, "2", "${unset}") + "includes: [{file: i.yaml, override: true}]", "i.yaml": included}.graph(t)
	assert.Equal(t, []string{"other", "b.Count"}, []string{lost.Name, lost.Components[1].Class})
	assert.Equal(t, 9, lost.Workers)
}

func TestAResourceIsSoughtAboveTheFileAndMayBeMissing(t *testing.T) {
	const include = "includes: [{resource: true, file: /parts/i.yaml}]"
	g, err := files{"p/flux/t.yaml": include, "p/src/main/resources/parts/i.yaml": flux}.read("p/flux/t.yaml")
	require.NoError(t, err)
	assert.Len(t, g.Components, 2)
	assert.Contains(t, files{"t.yaml": flux + include}.graph(t).Notes[0], "t.yaml:15: the resource /parts/i.yaml was not found")
	for _, incomplete := range []string{"", edited(flux, "from: read", "from: other"), strings.Split(flux, "streams")[0]} {
		_, err := files{"t.yaml": incomplete + include}.read("t.yaml")
		assert.ErrorContains(t, err, "/parts/i.yaml was not found, and the graph is incomplete")
	}
}

func TestPropertiesAreReadAsJavaDoes(t *testing.T) {
	got, err := parseProperties("p", []byte("# c\\\r\n ! c\na=1\na = 2 \nb:x\\\r\n   #y\nc d=e\n"+
		"empty\nk\\ \\:=\\u00e9\xe9\\t\\\\\nlast=\\"))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"a": "2 ", "b": "x#y", "c": "d=e", "empty": "", "k :": "éé\t\\", "last": ""}, got)
	_, err = parseProperties("p", []byte("\ndir=C:\\users"))
	require.ErrorContains(t, err, `p:2: a line needs a key, and \u four`)
	_, err = parseProperties("p", []byte("=secret"))
	require.ErrorContains(t, err, "p:1:")
	assert.NotContains(t, err.Error(), "secret")
}
