package optimizer

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
)

func (w *world) metrics() string { return w.get("/metrics", "").Body.String() }

func TestStatusNamesRateBottleneckAndHeadroom(t *testing.T) {
	w := newWorld(t, "off")
	w.input = 900
	w.run(5 * time.Minute)
	topology := w.status().Topologies[0]
	assert.InDelta(t, 900, topology.Load.Rate, 1)
	assert.Equal(t, "the CPU of n0", topology.Load.Bottleneck)
	assert.InDelta(t, 1, *topology.Load.Headroom, 0.02)
	assert.True(t, topology.Prediction.Measured)
	assert.InEpsilon(t, w.capacity(), topology.Prediction.Rate, 0.05)

	w.silent = true
	w.run(time.Minute)
	assert.Nil(t, w.status().Topologies[0].Load, "stale figures are unknown")
	assert.NotContains(t, w.metrics(), "stormvane_topology_tuples_per_second")
	assert.Contains(t, w.metrics(), `stormvane_topology_workers{topology="t"} 2`)
}

func TestAbsurdReportsAreRejectedAndCounted(t *testing.T) {
	w := newWorld(t, "off")
	w.run(time.Minute)
	accepted := w.status().Reports.Accepted
	spoilers := []func(*exchange.Report){
		func(r *exchange.Report) { r.Executors[0].Emitted = -1 },
		func(r *exchange.Report) { r.Executors[0].Executed = math.MaxInt64 },
		func(r *exchange.Report) { r.Executors[0].QueueFill = new(math.NaN()) },
		func(r *exchange.Report) { r.Node.Cores = new(math.Inf(1)) },
		func(r *exchange.Report) { r.Uptime = -time.Second },
		func(r *exchange.Report) { r.Host = strings.Repeat("h", 1<<20) },
		func(r *exchange.Report) { r.Streams[0].ID = strings.Repeat("s", 1<<20) },
		func(r *exchange.Report) { r.Streams[0].Component = "absent" },
		func(r *exchange.Report) { r.Streams[0].Delivered = exchange.Deliveries{}.Append(99, 1) },
		func(r *exchange.Report) { r.Streams[0].Delivered = []byte{0x80} },
		func(r *exchange.Report) { r.Topology = "absent" },
		func(r *exchange.Report) { r.Port++ },
		func(r *exchange.Report) { r.Host = "n1" },
		func(r *exchange.Report) { r.Executors = nil },
	}
	for _, spoil := range spoilers {
		r := *w.processes[0].report
		r.Executors, r.Streams = append([]exchange.ExecutorCounts(nil), r.Executors...), append([]exchange.StreamCounts(nil), r.Streams...)
		spoil(&r)
		w.Collect(&r)
		assert.Less(t, len(w.status().Reports.LastRejection), 400)
	}
	assert.Equal(t, accepted, w.status().Reports.Accepted)
	assert.Equal(t, map[string]int64{"absurd": 10, "unknown_topology": 1, "unassigned": 3}, w.status().Reports.Rejected)
	assert.Contains(t, w.metrics(), `stormvane_reports_total{result="absurd"} 10`)
	w.step()
	assert.InEpsilon(t, w.capacity(), w.explain().Load.Rate, 0.01)
}

func TestRestartsAreCountedAndALoopNamesItsHost(t *testing.T) {
	w := newWorld(t, "act")
	w.run(time.Minute)
	restart := func() {
		w.processes[1].report = &exchange.Report{Incarnation: w.processes[1].report.Incarnation + 1}
		for range 6 {
			require.Empty(t, w.step())
			load := w.explain().Load
			require.True(t, load.Completeness < 1 || math.Abs(load.Rate/w.capacity()-1) < 0.01, "a restart does not bend the rate: %+v", load)
		}
	}
	restart()
	assert.Equal(t, map[string]int{"n1": 1}, w.explain().Restarts)
	assert.Empty(t, w.status().Warnings)
	restart()
	restart()
	assert.Equal(t, []string{crashLoop("t", "n1")}, w.status().Warnings)
	assert.Contains(t, w.lastReason(), "keep crashing on n1")
	assert.Contains(t, w.metrics(), `stormvane_worker_restarts_total{host="n1",topology="t"} 3`)
	assert.Len(t, w.history("host=n1").Entries, 1)
}

type statisticsFunc func(id string) ([]nimbusclient.Counters, error)

func (f statisticsFunc) Counters(_ context.Context, id string) ([]nimbusclient.Counters, error) {
	return f(id)
}

// heartbeats are those of workers that have run for so long, in which the first heavy executor was timed at 130%.
func (w *world) heartbeats(uptime time.Duration) statisticsFunc {
	return func(string) (all []nimbusclient.Counters, _ error) {
		for _, worker := range w.topology().Workers {
			for _, e := range worker.Executors {
				c := nimbusclient.Counters{
					Component: "c1", FirstTask: e.FirstTask, LastTask: e.LastTask, Host: worker.Supervisor, Port: worker.Port, Uptime: uptime,
				}
				switch secs := int64(uptime.Seconds()); e.FirstTask {
				case 1, 2:
					c.Component, c.Emitted = "c0", map[string]int64{"default": 200 * secs, "__ack_init": 200 * secs}
				case 3:
					c.Executed, c.LatencyMillis = 100*secs, 1300*uptime.Seconds()
				default:
					c.Executed, c.LatencyMillis = 100*secs, 100*uptime.Seconds()
				}
				all = append(all, c)
			}
		}
		return all, nil
	}
}

func TestWithoutThePluginNimbusServesAndACapacityAboveOneIsSaturated(t *testing.T) {
	w := newWorld(t, "advise")
	w.silent = true
	for minute := range 8 {
		for range 6 {
			w.step()
			require.NoError(t, w.pollWith(w.heartbeats(time.Duration(60+minute)*time.Minute)))
		}
	}
	w.step()
	e := w.explain()
	assert.InDelta(t, 400, e.Load.Rate, 0.01)
	assert.InDelta(t, 60, e.Load.AgeSecs, 1, "seeing a heartbeat again makes it no younger")
	assert.True(t, e.Load.Saturated)
	assert.Contains(t, e.Load.Notes[0], "less exact")
	assert.True(t, e.Prediction.Rough)
	bolt := e.Observation.Component("c1")
	assert.InDelta(t, 0.4, bolt.MeanCapacity, 0.001)
	assert.InDelta(t, 4, *bolt.LatencyMillis, 0.001)
	assert.Contains(t, w.metrics(), `stormvane_component_capacity_max{component="c1",topology="t"} 1.3`)
	assert.Contains(t, strings.Join(e.Advice.Reasons, " "), "less exact")
}

func TestSlowNimbusIsAskedOneThingAtATimeAndStaleFiguresTriggerNothing(t *testing.T) {
	w := newWorld(t, "act")
	w.silent = true
	w.step()
	for _, uptime := range []time.Duration{time.Hour, time.Hour + time.Minute} {
		require.NoError(t, w.pollWith(w.heartbeats(uptime)))
	}
	calls := 0
	err := w.pollWith(statisticsFunc(func(string) ([]nimbusclient.Counters, error) {
		calls++
		w.nimbus.step() // Rounds go on meanwhile.
		w.now = w.now.Add(5 * time.Minute)
		return nil, errors.New("it did not answer")
	}))
	require.Error(t, err)
	assert.Equal(t, 1, calls)
	assert.Empty(t, w.run(time.Hour))
	assert.Contains(t, w.lastReason(), "load is unknown")
	assert.Contains(t, w.status().Warnings[0], "are not measured, because it did not answer")
}

func TestWorkerThatNimbusNeverSeesGrowOlderIsInACrashLoop(t *testing.T) {
	w := newWorld(t, "off")
	w.silent = true
	for range 30 {
		w.step()
		require.NoError(t, w.pollWith(w.heartbeats(0)))
	}
	assert.Equal(t, []string{"n0", "n1"}, w.explain().CrashLoops)
}

func TestPluginSparesNimbusThePolls(t *testing.T) {
	w := newWorld(t, "off")
	w.run(time.Minute)
	assert.NoError(t, w.pollWith(statisticsFunc(func(string) ([]nimbusclient.Counters, error) { return nil, errors.New("asked") })))
}

func TestCostsPlaceTheNextTopologyOfThatNameButNoOtherGraph(t *testing.T) {
	w := newWorld(t, "off")
	w.run(5 * time.Minute)
	require.NoError(t, w.Optimizer.history.Store.Flush(t.Context()))
	w.crash()
	remembered, err := w.Optimizer.history.Store.Costs(t.Context())
	require.NoError(t, err)
	w.telemetry.Recall(remembered)
	w.silent = true
	w.step()
	w.topology().ID, w.topology().Workers = "t-2", nil
	w.nimbus.step()
	assert.InEpsilon(t, 1000, w.explain().Costs.Components["c1"].CPUMicros, 0.02)
	w.topology().Components[1].ID = "other"
	w.nimbus.step()
	assert.Nil(t, w.explain().Costs)
}

func TestDamagedOrUnwritableStoreStopsNoRoundAndNoAction(t *testing.T) {
	for problem, spoil := range map[string]func(path string) error{
		"was damaged":         func(path string) error { return os.WriteFile(path, []byte(strings.Repeat("junk", 2000)), 0o600) },
		"are not being saved": func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		w := newWorld(t, "act")
		require.NoError(t, spoil(filepath.Join(w.options.DataDir, "store.db")))
		assert.Len(t, w.until("checking"), 2)
		_ = w.Optimizer.history.Store.Flush(t.Context())
		w.until("kept")
		assert.Contains(t, w.status().Warnings[0], problem)
	}
}

func TestEveryMetricIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/metrics.md")
	require.NoError(t, err)
	for _, file := range []string{"samples.go", "metrics.go"} {
		source, err := os.ReadFile("internal/httpapi/metrics/" + file)
		require.NoError(t, err)
		names := regexp.MustCompile(`(?:s\.(?:gauge|counter|flag|ifKnown)\(|prefix \+ )"(\w+)"`).FindAllSubmatch(source, -1)
		require.NotEmpty(t, names)
		for _, name := range names {
			assert.Contains(t, string(page), "`"+string(name[1])+"`")
		}
	}
}

func (w *world) pollWith(statistics statisticsFunc) error {
	return w.telemetry.Poll(w.t.Context(), statistics.Counters, w.options.Now)
}
