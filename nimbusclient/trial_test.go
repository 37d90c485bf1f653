package nimbusclient

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// serialized has the classes as Java's serialization introduces them.
func serialized(classes ...string) string {
	text := "\x00\x05"
	for _, class := range classes {
		text += "sr\x00" + string(rune(len(class))) + class + "\x01\x02sr"
	}
	return text
}

// fork reads Kafka into parse, which feeds count and audit. Only store comes after count.
func fork() *wire.StormTopology {
	graph := plainGraph()
	graph.Spouts["spout"], graph.Bolts = spec(serialized("org.apache.storm.kafka.spout.KafkaSpout"), "{}"), map[string]*wire.ComponentSpec{}
	for _, b := range [][2]string{{"parse", "spout"}, {"count", "parse"}, {"audit", "parse"}, {"store", "count"}, {"archive", "store"}} {
		bolt := spec(serialized("org.apache.storm.topology.BasicBoltExecutor", "x."+b[0], "java.util.HashMap"), `{"topology.tasks":8}`)
		bolt.Common.Inputs[&wire.GlobalStreamId{ComponentId: b[1], StreamId: "default"}] = &wire.Grouping{Shuffle: &wire.NullStruct{}}
		bolt.Common.Streams["default"], graph.Bolts[b[0]] = &wire.StreamInfo{OutputFields: []string{"word"}}, bolt
	}
	return graph
}

func TestTrialRunsOnlyTheBoltAndWhatFeedsIt(t *testing.T) {
	f, controller := newControl(t)
	f.graph, f.conf = fork(), `{"topology.workers":9,"topology.acker.executors":9}`
	helper := filepath.Join(t.TempDir(), "helper.jar")
	require.NoError(t, os.WriteFile(helper, []byte("helper"), 0o644))
	draft, err := controller.Draft(t.Context(), "t-1")
	require.NoError(t, err)
	assert.Equal(t, "x.count", draft.Classes()["count"])
	assert.Equal(t, []Source{{Component: "parse", Stream: "default", Fields: []string{"word"}}}, draft.Sources("count"))

	trial := TrialTopology{Name: "trial", Bolt: "count", Workers: 2, SpoutExecutors: 1, BoltExecutors: 3, HelperJar: helper}
	own, spouts, err := draft.Runs(trial)
	require.NoError(t, err)
	assert.Equal(t, []string{"count", "parse", "spout"}, own)
	assert.Equal(t, []string{"spout"}, spouts)
	assert.Equal(t, []string{"spout"}, draft.KafkaSpouts())
	trial.Reads = spouts
	require.NoError(t, controller.SubmitTrial(t.Context(), draft, trial))
	sent := f.submitted[0]
	assert.Equal(t, []string{"audit", "count", "parse", "store"}, slices.Sorted(maps.Keys(sent.graph.Bolts)))
	assert.Equal(t, sinkClass, sent.graph.Bolts["store"].Code.JavaObject.FullClassName)
	assert.JSONEq(t, `{"topology.tasks":3}`, sent.graph.Bolts["count"].Common.GetJSONConf())
	assert.JSONEq(t, `{"topology.workers":2,"topology.acker.executors":2,"topology.max.spout.pending":1000,"topology.metrics.consumer.register":[]}`,
		sent.conf)
	assert.Equal(t, "helper", string(f.blobs[sent.graph.DependencyJars[0]]))

	trial.Feeds = map[string]string{"parse": "sample"}
	own, spouts, err = draft.Runs(trial)
	require.NoError(t, err)
	assert.Equal(t, []string{"count"}, own)
	assert.Empty(t, spouts)

	_, _, err = draft.Runs(TrialTopology{Bolt: "spout"})
	require.ErrorContains(t, err, `no bolt "spout", but archive, audit`)
	draft.whole.components["parse"].Code.SerializedJava = []byte("org.apache.storm.topology.StatefulBoltExecutor")
	_, _, err = draft.Runs(TrialTopology{Bolt: "count"})
	require.ErrorContains(t, err, "the bolt parse keeps state")
}

func FuzzSerializedClass(f *testing.F) {
	f.Add([]byte(serialized("x.Y")))
	f.Fuzz(func(t *testing.T, stream []byte) { require.Contains(t, string(stream), serializedClass(stream)) })
}

func TestNoSpoutRunsInATrialUnlessItIsNamed(t *testing.T) {
	f, controller := newControl(t)
	f.graph = fork()
	f.graph.Spouts["spout"] = spec(serialized("x.QueueSpout"), "{}")
	helper := filepath.Join(t.TempDir(), "helper.jar")
	require.NoError(t, os.WriteFile(helper, []byte("helper"), 0o644))
	draft, err := controller.Draft(t.Context(), "t-1")
	require.NoError(t, err)
	trial := TrialTopology{Name: "trial", Bolt: "count", Workers: 1, HelperJar: helper}
	require.ErrorContains(t, controller.SubmitTrial(t.Context(), draft, trial), "spout would consume real messages")
	trial.Reads = []string{"other"}
	require.Error(t, controller.SubmitTrial(t.Context(), draft, trial))
	assert.Empty(t, f.submitted)

	trial.Feeds = map[string]string{"parse": "sample"}
	require.NoError(t, controller.SubmitTrial(t.Context(), draft, trial), "a feed needs no leave")
}
