package graphfile

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These files use all that the first manual calls readable. They stand for users' files, so neither they nor their readings may change.
const (
	releasedShort = `version: 1
name: words
workers: 2
ackers: 0
components:
  - {id: read, class: com.example.SentenceSpout}
  - {id: split, executors: 2, cpu: 200us, out_per_in: 9}
  - id: count
    class: com.example.CountBolt
    tasks: 16
    inputs: {from: split, grouping: fields}
  - {id: clock, kind: spout, blocked: 5ms, bytes: 80}
  - {id: rank, profile: ranking, inputs: [count, {from: clock, stream: ticks, grouping: all}, {from: merge, grouping: direct}]}
  - {id: merge, inputs: rank}
`
	releasedFlux = `name: ${name}
includes:
  - {file: parts.yaml, override: false}
  - {resource: true, file: /over.yaml, override: true}
config:
  topology.workers: ${ENV-N}
  topology.acker.executors: 1
  topology.max.task.parallelism: 64
  topology.disable.loadaware.messaging: true
  unread: ${unset}
spouts:
  - id: read
    className: a.Read
    parallelism: ${sizes[1]}
    numTasks: 8
bolts:
  - {id: split, className: a.Early}
  - {id: split, className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt, parallelism: 9, config: {topology.tasks: 5}}
  - {id: unreached, className: a.Unreached}
streams:
  - {from: read, to: split, grouping: {type: SHUFFLE}}
  - {from: read, to: split, grouping: {type: LOCAL_OR_SHUFFLE}}
  - {from: __system, to: split, grouping: {type: ALL, streamId: __tick}}
`
	releasedParts = `name: ignored
bolts: [{id: count, className: a.Count}]
streams: [{from: split, to: count, grouping: {type: FIELDS, streamId: words, args: [word]}}]
`
)

func reading(g *Graph) []string {
	lines := []string{fmt.Sprintln(g.Name, g.Workers, *g.Ackers, g.MaxTaskParallelism, g.UniformShuffle)}
	for _, c := range g.Components {
		lines = append(lines, fmt.Sprintln(c.ID, c.Kind, c.Profile, c.Executors, c.Tasks, c.Inputs, c.Cost))
	}
	return lines
}

func TestReleasedGraphsReadTheSame(t *testing.T) {
	assert.Equal(t, []string{
		"words 2 0 0 false\n",
		"read spout com.example.SentenceSpout 1 0 [] <nil>\n",
		"split bolt split 2 0 [{read default shuffle}] &{200µs 0s 9 0}\n",
		"count bolt com.example.CountBolt 1 16 [{split default fields}] <nil>\n",
		"clock spout clock 1 0 [] &{0s 5ms 1 80}\n",
		"rank bolt ranking 1 0 [{count default shuffle} {clock ticks all} {merge default direct}] <nil>\n",
		"merge bolt merge 1 0 [{rank default shuffle}] <nil>\n",
	}, reading(files{"t.yaml": releasedShort}.graph(t)))

	assert.Equal(t, []string{
		"café 7 3 64 true\n",
		"read spout a.Read 4 8 [] <nil>\n",
		"split bolt org.apache.storm.flux.wrappers.bolts.FluxShellBolt 5 5 [{read default local_or_shuffle}] <nil>\n",
		"count bolt a.Count 1 6 [{split words fields}] <nil>\n",
	}, reading(files{
		"t.yaml": releasedFlux, "t.properties": "name=caf\xe9\nsizes=[\"2\", \"4\"]\n", "parts.yaml": releasedParts,
		"src/main/resources/over.yaml": "config: {topology.acker.executors: 3, topology.tasks: 6}",
	}.graph(t)))
}
