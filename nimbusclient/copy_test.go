package nimbusclient

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

const dependency = "dep-extra-0c5f3e1a-1111-2222-3333-444455556666.jar"

func spec(class, conf string) *wire.ComponentSpec {
	return &wire.ComponentSpec{
		Code: &wire.ComponentObject{SerializedJava: []byte("\xac\xed" + class)},
		Common: &wire.ComponentCommon{
			Inputs: map[*wire.GlobalStreamId]*wire.Grouping{}, Streams: map[string]*wire.StreamInfo{}, ParallelismHint: new(int32(1)), JSONConf: &conf,
		},
	}
}

func plainGraph() *wire.StormTopology {
	return &wire.StormTopology{
		Spouts:      map[string]*wire.ComponentSpec{"spout": spec("Spout", `{"topology.tasks":1}`)},
		Bolts:       map[string]*wire.ComponentSpec{"bolt": spec("Bolt", `{"topology.tasks":4}`)},
		StateSpouts: map[string]*wire.ComponentSpec{},
	}
}

func sized(spout, bolt int) Copy {
	return Copy{Name: "t-sv1", Executors: map[string]int{"spout": spout, "bolt": bolt}}
}

func TestCopyIsInactiveAndSubmittedOnce(t *testing.T) {
	f, controller := newControl(t)
	for range 2 {
		require.NoError(t, controller.Copy(t.Context(), "t-1", sized(1, 1)))
	}
	require.Len(t, f.submitted, 1)
	assert.Equal(t, wire.TopologyInitialStatus_INACTIVE, f.submitted[0].status)
	assert.Equal(t, "code", string(f.blobs[f.submitted[0].jar]))
	assert.JSONEq(t, `{"topology.workers":7}`, f.submitted[0].conf, "the workers are those of the present assignment")

	f.statuses["t-sv1"] = Killed
	require.ErrorContains(t, controller.Copy(t.Context(), "t-1", sized(1, 1)), "a killed topology still has that name")
}

func TestCopysConfIsTheOneThatWasSubmitted(t *testing.T) {
	f, controller := newControl(t)
	f.nimbusConf = `{"storm.topology.metrics.system.reporters":[{"class":"System","period":1}]}`
	f.conf = `{"storm.id":"t-1","topology.name":"t","topology.submitter.user":"storm","topology.submitter.principal":"",
		"big":9007199254740993,"whole":1.0,"topology.users":["ann",null],"topology.kryo.register":{"A":null,"B":"BSerializer"},
		"topology.metrics.reporters":[{"class":"Own"},{"period":1,"class":"System"}],"topology.max.task.parallelism":4,"topology.workers":1}`
	c := sized(1, 6)
	c.Workers, c.MaxSpoutPending, c.Conf = 3, 50, map[string]string{"origin": "t"}
	require.NoError(t, controller.Copy(t.Context(), "t-1", c))
	assert.JSONEq(t, `{"big":9007199254740993,"whole":1.0,"origin":"t","topology.users":["ann"],"topology.kryo.register":["A",{"B":"BSerializer"}],
		"topology.metrics.reporters":[{"class":"Own"}],"topology.max.task.parallelism":6,"topology.workers":3,"topology.max.spout.pending":50}`,
		f.submitted[0].conf)
	assert.Regexp(t, `"big":9007199254740993,.*"whole":1\.0}`, f.submitted[0].conf)
}

func TestTasksRiseWithExecutorsAndFallOnlyWhenAsked(t *testing.T) {
	for want, c := range map[int]struct{ executors, tasks int }{4: {2, 0}, 6: {6, 0}, 2: {1, 2}, 3: {3, 1}} {
		f, controller := newControl(t)
		larger := sized(1, c.executors)
		larger.Tasks = map[string]int{"bolt": c.tasks}
		require.NoError(t, controller.Copy(t.Context(), "t-1", larger))
		bolt := f.submitted[0].graph.Bolts["bolt"].Common
		own, err := parseConf(bolt.GetJSONConf())
		require.NoError(t, err)
		assert.Equal(t, []int{c.executors, want}, []int{int(bolt.GetParallelismHint()), own.count(keyTasks)})
	}
}

func TestCopyKeepsTheRestOfTheGraph(t *testing.T) {
	f, controller := newControl(t)
	g := f.graph
	g.WorkerHooks, g.DependencyArtifacts, g.StormVersion = [][]byte{{1}}, []string{"dep-a-b-1.jar"}, new("2.8.3")
	g.SharedMemory = map[string]*wire.SharedMemory{"cache": {Name: "cache", OnHeap: new(0.0)}}
	g.ComponentToSharedMemory = map[string][]string{"bolt": {"cache"}}
	g.Spouts["spout"].Code = &wire.ComponentObject{Shell: &wire.ShellComponent{ExecutionCommand: new("python3"), Script: new("")}}
	groupings := []*wire.Grouping{
		{Fields: []string{}}, {CustomSerialized: []byte{2}},
		{CustomObject: &wire.JavaObject{FullClassName: "Own", ArgsList: []*wire.JavaObjectArg{{BoolArg: new(false)}}}},
	}
	inputs := map[*wire.GlobalStreamId]*wire.Grouping{}
	for _, grouping := range groupings {
		inputs[&wire.GlobalStreamId{ComponentId: "spout", StreamId: grouping.String()}] = grouping
	}
	g.Bolts["bolt"].Common.Inputs = inputs
	require.NoError(t, controller.Copy(t.Context(), "t-1", sized(1, 1)))
	copied := f.submitted[0].graph
	bolt := copied.Bolts["bolt"].Common
	assert.ElementsMatch(t, groupings, slices.Collect(maps.Values(bolt.Inputs)))
	// The keys are pointers, which never match.
	bolt.Inputs = inputs
	assert.Equal(t, g, copied)
}

func TestLargeJarsOutlastTheTimeoutAndDependenciesGetNewKeys(t *testing.T) {
	f, controller := newControl(t)
	content := bytes.Repeat([]byte("0123456789"), 1<<20)
	f.blobs[dependency], f.graph.DependencyJars = content, []string{dependency}
	f.chunkTime, controller.options.Timeout = 150*time.Millisecond, time.Second
	require.NoError(t, controller.Copy(t.Context(), "t-1", sized(1, 1)))
	keys := f.submitted[0].graph.DependencyJars
	require.Equal(t, keys, f.announced)
	assert.NotEqual(t, dependency, keys[0])
	assert.Len(t, keys[0], len(dependency))
	assert.True(t, bytes.Equal(content, f.blobs[keys[0]]))
}

func TestFailedSubmissionHidesSecretsAndKeepsBlobsOnlyIfTheCopyMayRun(t *testing.T) {
	for want, c := range map[string]struct {
		refusal error
		kept    bool
	}{
		"the setting db.url is not valid": {refusal: &wire.InvalidTopologyException{Msg: "Field db.url must be a list. Object: ann:hunter2@db"}},
		"refused it: ***** is too short":  {refusal: &wire.InvalidTopologyException{Msg: "hunter2 is too short"}},
		"failed":                          {refusal: errors.New("the disk is full"), kept: true},
	} {
		f, controller := newControl(t)
		f.conf, f.refusal = `{"db.password":"hunter2"}`, c.refusal
		f.blobs[dependency], f.graph.DependencyJars = []byte("extra"), []string{dependency}
		err := controller.Copy(t.Context(), "t-1", sized(1, 1))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.Equal(t, c.kept, f.blobs[f.announced[0]] != nil)
	}
}

func TestSizesThatCannotBeMetAreRefused(t *testing.T) {
	f, controller := newControl(t)
	f.graph.Spouts["spout"] = spec("Spout", `{"topology.tasks":1,"topology.max.task.parallelism":1}`)
	blueprint, err := controller.Inspect(t.Context(), "t-1")
	require.NoError(t, err)
	assert.Equal(t, Blueprint{MessageTimeout: 30 * time.Second, MostTasks: map[string]int{"spout": 1}}, blueprint)
	for want, c := range map[string]Copy{
		"spout would have 2 tasks": sized(2, 1), "no number of executors was given for bolt": sized(1, 0),
		"it has no component blot": {Name: "c", Executors: map[string]int{"blot": 1}}, "must not be empty": {Name: "t.2"},
	} {
		require.ErrorContains(t, controller.Copy(t.Context(), "t-1", c), want)
	}
	assert.Empty(t, f.submitted)
}

func TestObstaclesAreNamedAndStopACopy(t *testing.T) {
	for want, prepare := range map[string]func(*fakeControl){
		"the bolt bolt keeps state": func(f *fakeControl) {
			f.graph.Bolts["bolt"] = spec("org.apache.storm.topology.StatefulBoltExecutor", "")
		},
		"some of its bolts keep state": func(f *fakeControl) { f.graph.Spouts["$checkpointspout"] = spec("", "") },
		"Trident":                      func(f *fakeControl) { f.graph.Spouts["$mastercoord-bg0"] = spec("", "") },
		"s is a state spout":           func(f *fakeControl) { f.graph.StateSpouts["s"] = spec("", "") },
		"DRPC":                         func(f *fakeControl) { f.graph.Spouts["spout"] = spec("org.apache.storm.drpc.DRPCSpout", "") },
		"another owner":                func(f *fakeControl) { f.conf = `{"topology.submitter.principal":"ann"}` },
		"topology.auto-credentials":    func(f *fakeControl) { f.conf = `{"topology.auto-credentials":["AutoTGT"]}` },
		"hides the value of db.pass":   func(f *fakeControl) { f.conf = `{"db.pass":"*****"}` },
	} {
		f, controller := newControl(t)
		prepare(f)
		blueprint, err := controller.Inspect(t.Context(), "t-1")
		require.NoError(t, err)
		require.Len(t, blueprint.Obstacles, 1)
		assert.Contains(t, blueprint.Obstacles[0], want)
		require.ErrorContains(t, controller.Copy(t.Context(), "t-1", sized(1, 1)), want)
	}
}
