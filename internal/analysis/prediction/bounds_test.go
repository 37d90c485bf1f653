package prediction

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// running asks about a topology in one worker. Its spout c0 has 2 executors, and its bolt c1 has 6 for 12 tasks.
// Each of those can do 1,000 tuples a second, and so can a node.
func running(own scheduler.ScalingSettings) Question {
	topology := ct.Chain("t", 1, 2, 12)
	topology = topology.Resized(scheduler.Size{Workers: 1, Executors: map[string]int{"c1": 6}})
	worker := ct.Worker("node-1", 0)
	for _, c := range topology.Components {
		worker.Executors = append(worker.Executors, c.Executors...)
	}
	topology.Workers, topology.Rebalancing, topology.Settings.Scaling = []scheduler.Worker{worker}, false, own
	topology.Costs = &scheduler.Costs{
		Components: map[string]scheduler.ComponentCost{"c0": {CPUMicros: 1}, "c1": {CPUMicros: 200, BlockedMicros: 800}},
	}
	return Question{
		Subject: Running(&topology, nil), Library: fakeLibrary{}, Cluster: EqualNodes(4, 1, 4), Placement: Flow,
		Limits: Limits{DataSize: 1, Price: 1, Utilization: 0.7},
	}
}

func holding(q Question, liveMB float64) Question {
	q.Terms.Observation = &scheduler.Observation{Workers: []scheduler.WorkerLoad{{LiveHeapMB: &liveMB}}}
	return q
}

func TestRunningTopologyKeepsWithinItsBounds(t *testing.T) {
	type own = scheduler.ScalingSettings
	for name, c := range map[string]struct {
		own            own
		target, liveMB float64
		workers, bolts int
		note           string
	}{
		"a spout does not shrink": {target: 500, liveMB: 50, workers: 1, bolts: 1},
		"fixed": {
			own: own{Fixed: []string{"c1"}}, target: 500, liveMB: 50, workers: 1, bolts: 6, note: "scale.fixed",
		},
		"fewest executors": {
			own: own{MinExecutors: map[string]int{"": 3}}, target: 500, liveMB: 50, workers: 1, bolts: 3,
			note: "scale.min.executors",
		},
		"most executors and workers": {
			own: own{MaxExecutors: map[string]int{"c1": 8}, MaxWorkers: 2}, workers: 2, bolts: 8,
			note: "scale.max.executors",
		},
		"a latency limit": {
			own: own{LatencyMillis: 50}, target: 500, liveMB: 50, workers: 1, bolts: 6, note: "latency limit",
		},
		"a large heap":    {target: 500, liveMB: 380, workers: 1, bolts: 4, note: "MB of heap"},
		"an unknown heap": {target: 500, workers: 1, bolts: 6, note: "live heap is unknown"},
		"one worker":      {workers: 1, bolts: 6, note: "may not be serializable"},
	} {
		q := holding(running(c.own), c.liveMB)
		q.Target = c.target
		a := answer(t, q)
		want := scheduler.Size{Workers: c.workers, Executors: map[string]int{"c0": 2, "c1": c.bolts}}
		assert.Equal(t, want, a.Best.Size, name)
		assert.Contains(t, strings.Join(a.Notes, " "), c.note, name)
	}
}

func TestOneWorkerIsNotSplitUnderResourcesPacking(t *testing.T) {
	q := running(scheduler.ScalingSettings{})
	q.Cluster = EqualNodes(4, 4, 8)
	q.Cluster.review.Settings.Packing, q.Subject.topology.Settings.MaxHeapMB = scheduler.PackResources, 10*128
	for _, o := range answer(t, q).Front {
		assert.Equal(t, 1, o.Workers)
	}
	assert.Equal(t, 8, answer(t, q).Best.Executors["c1"], "as many as the heap cap allows")
	q.Terms.OwnerAgrees = true
	assert.Greater(t, answer(t, q).Best.Workers, 1)
}

func TestFixingAFigureOutsideTheBoundsNamesTheBound(t *testing.T) {
	q := running(scheduler.ScalingSettings{Fixed: []string{"c1"}})
	q.Fixed.Executors = map[string]int{"c1": 7}
	_, err := Predict(q)
	require.ErrorContains(t, err, "topology.stormvane.scale.fixed")
}

func TestFilesSpoutIsNotMultipliedNorItsOneWorkerSplitUnasked(t *testing.T) {
	q := question(t, "components: [{id: read, cpu: 1ms}, {id: work, cpu: 1ms}]", nil)
	assert.Equal(t, 1, answer(t, q).Best.Executors["read"])
	q.Fixed.Executors = map[string]int{"read": 3}
	assert.Equal(t, 3, answer(t, q).Best.Executors["read"])
	q.MostWorkers = 0
	assert.Equal(t, 1, answer(t, q).Best.Workers)
}

func TestFluxFilesBoundsHold(t *testing.T) {
	const flux = `
config:
  topology.stormvane.scale.max.workers: 2
  topology.stormvane.scale.max.executors: {work: 3}
  topology.stormvane.scale.fixed: [store]
spouts: [{id: read, className: x.Fast}]
bolts: [{id: work, className: x.Slow}, {id: store, className: x.Fast, parallelism: 2}]
streams: [{from: read, to: work, grouping: {type: FIELDS, args: [a]}}, {from: work, to: store, grouping: {type: ALL}}]`
	q := question(t, flux, fakeLibrary{"x.Fast": {row(1, 1, 1, 0)}, "x.Slow": {row(1, 1, 2000, 2000)}})
	want := scheduler.Size{Workers: 2, Executors: map[string]int{"read": 1, "work": 3, "store": 2}}
	assert.Equal(t, want, answer(t, q).Best.Size)
}

func TestLatencyLimitTakesMoreExecutorsOrBinds(t *testing.T) {
	q := question(t, "components: [{id: read, cpu: 10us}, {id: work, cpu: 10us, blocked: 10ms}]", nil)
	q.MostWorkers, q.MostExecutors, q.Target = 1, 32, 400
	free := answer(t, q).Best
	q.LatencyMillis = 13
	held := answer(t, q).Best
	assert.Equal(t, 6, free.Executors["work"])
	assert.InDelta(t, 20, free.LatencyMillis, 1)
	assert.Equal(t, 11, held.Executors["work"])
	assert.LessOrEqual(t, held.LatencyMillis, 13.0)
	q.LatencyMillis = 9
	assert.Equal(t, []string{"latency"}, answer(t, q).Infeasible.Binds)
}

func TestPoolsAndThePendingLimitCount(t *testing.T) {
	q := holding(running(scheduler.ScalingSettings{}), 50)
	own := &q.Subject.topology
	own.Costs.Components["c1"] = scheduler.ComponentCost{CPUMicros: 10, BlockedMicros: 39_990, Concurrency: 4}
	assert.InDelta(t, 600, answer(t, q).Present.Rate, 1)
	own.Settings.MaxSpoutPending, q.Subject.present.MaxSpoutPending = 4, 4
	present := answer(t, q).Present
	assert.InDelta(t, 200, present.Rate, 2)
	assert.Equal(t, "topology.max.spout.pending", present.LimitedBy)
	assert.Positive(t, present.QueuedMB)
}
