package graphfile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/scheduler"
)

const short = `workers: 2
components:
  - {id: read, class: a.Read}
  - {id: split, cpu: 1ms, blocked: 2 ms, bytes: 80, executors: 2, tasks: 8}
  - {id: rules, kind: spout, class: a.Rules, profile: slow}
  - {id: count, inputs: [{from: split, grouping: fields, stream: words}, retry]}
  - {id: retry, inputs: count}
`

func TestAShortGraphFillsInWhatIsLeftOut(t *testing.T) {
	shuffled := func(from string) scheduler.Input { return inputOf(from, "default", scheduler.Shuffle) }
	want := []Component{
		{ID: "read", Kind: scheduler.Spout, Class: "a.Read", Profile: "a.Read", Executors: 1},
		{
			ID: "split", Kind: scheduler.Bolt, Profile: "split", Executors: 2, Tasks: 8, Inputs: []scheduler.Input{shuffled("read")},
			Cost: &Cost{CPU: time.Millisecond, Blocked: 2 * time.Millisecond, OutPerIn: 1, Bytes: 80},
		},
		{ID: "rules", Kind: scheduler.Spout, Class: "a.Rules", Profile: "slow", Executors: 1},
		{
			ID: "count", Kind: scheduler.Bolt, Profile: "count", Executors: 1,
			Inputs: []scheduler.Input{inputOf("split", "words", "fields"), shuffled("retry")},
		},
		{ID: "retry", Kind: scheduler.Bolt, Profile: "retry", Executors: 1, Inputs: []scheduler.Input{shuffled("count")}},
	}
	for i := range want {
		want[i].File, want[i].Line = "t.yaml", 3+i
	}
	assert.Equal(t, &Graph{Workers: 2, Components: want}, files{"t.yaml": short}.graph(t))
}

func TestTheExampleIsAChainOfFourWithoutAckers(t *testing.T) {
	g, err := Read("../../../examples/graph.yaml", Options{})
	require.NoError(t, err)
	var costs []int64
	for _, c := range g.Components {
		costs = append(costs, c.Cost.CPU.Milliseconds())
	}
	assert.Equal(t, []int64{1, 2, 1, 2}, costs)
	assert.Equal(t, []int{2, 0}, []int{g.Workers, *g.Ackers})
}

func TestShortFaultsNameTheirLine(t *testing.T) {
	for _, c := range []struct{ from, to, message string }{
		{"workers", "worker", `t.yaml:1: the graph has no key "worker"`},
		{"bytes", "size", `t.yaml:4: a component has no key "size"`},
		{"1ms", "1", "t.yaml:4: cpu must be a time with a unit"},
		{"cpu: 1ms, blocked: 2 ms, ", "", `t.yaml:4: "split" needs cpu or blocked too`},
		{"tasks: 8", "tasks: 1", `t.yaml:4: "split" has 2 executors`},
		{"id: rules", "id: read", `t.yaml:5: the id "read" is taken`},
		{"profile: slow", "inputs: read", `t.yaml:5: "rules" is a spout`},
		{"slow", `"${p}"`, "t.yaml:5: ${p} is not filled"},
		{"class: a.Read", "kind: bolt", `t.yaml:3: "read" needs inputs`},
		{"inputs: count", "inputs: cuont", `t.yaml:7: the input "cuont" is not defined`},
		{"inputs: count", "inputs: [count, count]", `t.yaml:7: inputs has the stream "default" of "count" twice`},
		{short, "components: [{id: a, inputs: a}]", "t.yaml:1: the graph needs a spout"},
	} {
		_, err := files{"t.yaml": edited(short, c.from, c.to)}.read("t.yaml")
		assert.ErrorContains(t, err, c.message)
	}
}
