package telemetry

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

func TestMain(m *testing.M) { ct.Seeded(m) }

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// tracked has a spout with task 1 and a keyed bolt with tasks 2 to 4. The first worker has 1 and 2.
func tracked() (*Telemetry, *scheduler.Snapshot) {
	s := ct.Cluster(3, 2)
	topology := ct.Chain("t", 2, 1, 3)
	topology.Components[1].Inputs[0].Grouping = scheduler.Fields
	topology.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2), ct.Worker("n1", 0, 3, 4)}
	s.Topologies = []scheduler.Topology{topology}
	t := &Telemetry{}
	t.Track(s, settings.DefaultControl(), start)
	return t, s
}

func firstWorker(secs int, delivered exchange.Packed) *exchange.Report {
	return &exchange.Report{
		Topology: "t", Host: "n0", Port: ct.FirstPort, Uptime: time.Duration(secs) * time.Second,
		Executors: []exchange.ExecutorCounts{
			{Executor: scheduler.Executor{FirstTask: 2, LastTask: 2}}, {Executor: scheduler.Executor{FirstTask: 1, LastTask: 1}},
		},
		Streams: []exchange.StreamCounts{{Component: "c0", ID: "default", Delivered: delivered, Sized: 2, SizedBytes: 60}},
	}
}

func TestDeliveriesAreJoinedWithTheAssignment(t *testing.T) {
	telemetry, _ := tracked()
	require.NoError(t, telemetry.Collect(firstWorker(10, exchange.Packed{}.Append(2, 50).Append(2, 1000)), start))
	require.NoError(t, telemetry.Collect(firstWorker(20,
		exchange.Packed{}.Append(2, 150).Append(1, 200).Append(1, 1700)), start))
	o := telemetry.Observe(start.Add(3*time.Second)).Of("t", start).Observation
	assert.Equal(t, []scheduler.StreamLoad{{
		From: "c0", To: "c1", Stream: "default", Rate: 100, RemoteRate: new(90.0), Bytes: new(30.0), TaskShares: []float64{0.1, 0.2, 0.7},
		ToWorkers: []scheduler.SlotRate{{Slot: ct.Worker("n0", 0).Slot, Rate: 10}, {Slot: ct.Worker("n1", 0).Slot, Rate: 90}},
	}}, o.Streams)
	assert.Equal(t, scheduler.Quality{AgeSecs: 3, Completeness: 0.5}, o.Quality)
	assert.InDelta(t, 1.0/3, o.Component("c1").Completeness, 1e-9)
	assert.Nil(t, o.Component("c1").Executors[0].Cores, "what was not reported is unknown")
}

func TestRatesSurviveRestartsLostReportsAndAnySpacing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		telemetry, s := tracked()
		topology, now, restarts := &s.Topologies[0], start, 0
		load := ct.Steady{Rate: 3000, CPUMicros: []float64{10, 200}, Cores: 4}
		var last *exchange.Report
		var reported int64
		for range rapid.IntRange(1, 30).Draw(t, "reports") {
			passed := time.Duration(rapid.IntRange(1, 60).Draw(t, "secs")) * time.Second
			if last != nil && rapid.IntRange(0, 4).Draw(t, "restart") == 0 {
				last = &exchange.Report{Incarnation: last.Incarnation + 1}
			}
			if now, last = now.Add(passed), load.Advance(topology, topology.Workers[0], last, passed); rapid.Bool().Draw(t, "arrives") {
				require.NoError(t, telemetry.Collect(last, now))
				if reported != 0 && reported != last.Incarnation {
					restarts++
				}
				reported = last.Incarnation
			}
			measured := telemetry.Observe(now).Of("t", now)
			require.Equal(t, restarts, measured.Restarts["n0"])
			if o := measured.Observation; o != nil {
				require.InEpsilon(t, 3000, o.Rate, 0.001)
				require.InEpsilon(t, 0.2, o.Component("c1").MaxCapacity, 0.01)
				require.LessOrEqual(t, o.AgeSecs, 32.0)
			}
		}
	})
}

func TestWorkerThatNimbusGaveUpOnCountsAsARestartAndAMovedOneDoesNot(t *testing.T) {
	telemetry, s := tracked()
	beat := func(host string, uptime time.Duration, at time.Time) {
		telemetry.CollectFromNimbus("t", []nimbusclient.Counters{
			{FirstTask: 3, LastTask: 3, Host: host, Port: ct.FirstPort, Uptime: uptime},
			{FirstTask: 4, LastTask: 4, Host: host, Port: ct.FirstPort, Uptime: uptime},
		}, at)
	}
	next := s.After(&scheduler.Plan{})
	next.Topologies[0].Workers = []scheduler.Worker{ct.Worker("n2", 0, 3, 4)}
	next.Supervisors = slices.Clone(s.Supervisors)
	next.Supervisors[0].Ports = s.Supervisors[0].Ports[1:]
	now := start.Add(10 * time.Second)
	telemetry.Track(next, settings.DefaultControl(), now)
	beat("n2", time.Hour, now)
	beat("n2", time.Second, now)
	assert.Equal(t, map[string]int{"n0": 1}, telemetry.Observe(now).Of("t", now).Restarts)
}

func TestNodeWithoutAWorkerIsTakenToBeLikeItsPeers(t *testing.T) {
	telemetry, s := tracked()
	s.Supervisors[1].CPUPercent = 150
	topology, load := &s.Topologies[0], ct.Steady{Rate: 3000, CPUMicros: []float64{10, 200}, Cores: 16}
	for _, w := range topology.Workers {
		first := load.Advance(topology, w, nil, time.Minute)
		second := load.Advance(topology, w, first, 10*time.Second)
		first.Node.BusyNanos, second.Node.BusyNanos = new(int64), new(*second.CPUNanos-*first.CPUNanos+40e9)
		require.NoError(t, telemetry.Collect(first, start))
		require.NoError(t, telemetry.Collect(second, start))
	}
	cpu := telemetry.Observe(start).CPU
	assert.Equal(t, []float64{1600, 150, 1600}, []float64{cpu["n0"].CapacityPercent, cpu["n1"].CapacityPercent, cpu["n2"].CapacityPercent})
	assert.InDelta(t, 23, cpu["n0"].Topologies["t"], 0.1)
	// Something else uses four cores of each, which n1 does not declare.
	assert.InDeltaSlice(t, []float64{423, 40, 400}, []float64{cpu["n0"].UsedPercent, cpu["n1"].UsedPercent, cpu["n2"].UsedPercent}, 0.1)
}

func TestOneBusyMomentTeachesNoCosts(t *testing.T) {
	telemetry, s := tracked()
	topology, now, last := &s.Topologies[0], start, make([]*exchange.Report, 2)
	observe := func(micros float64) *scheduler.Costs {
		now = now.Add(10 * time.Second)
		for i, w := range topology.Workers {
			last[i] = ct.Steady{Rate: 30, CPUMicros: []float64{10, micros}, Cores: 4}.Advance(topology, w, last[i], 10*time.Second)
			require.NoError(t, telemetry.Collect(last[i], now))
		}
		return telemetry.Observe(now).Costs["t"].Costs
	}
	for range 20 {
		require.Nil(t, observe(10))
		require.Nil(t, observe(20_000))
	}
	require.Nil(t, observe(20_000))
	assert.NotNil(t, observe(20_000))
}

func TestPollingIsNoCostOfATuple(t *testing.T) {
	_, s := tracked()
	idle := func(first int, rate, cores, wakeUps float64) scheduler.ExecutorLoad {
		return scheduler.ExecutorLoad{Executor: scheduler.Executor{FirstTask: first, LastTask: first}, Rate: rate, Cores: &cores, WakeUpRate: &wakeUps}
	}
	// A poll takes 5 µs, and a tuple 1,000 in the bolt.
	o := &scheduler.Observation{Source: scheduler.FromPlugin, Rate: 100, Workers: []scheduler.WorkerLoad{{Cores: new(0.24)}}}
	o.Components = []scheduler.ComponentLoad{
		{ID: "c0", Kind: scheduler.Spout, EmitRate: 100, Executors: []scheduler.ExecutorLoad{idle(1, 100, 0.07, 14_000)}},
		{ID: "c1", Kind: scheduler.Bolt, ExecuteRate: 100, MaxCapacity: 0.2, Executors: []scheduler.ExecutorLoad{idle(2, 100, 0.16, 12_000)}},
	}
	costs := Estimate(&s.Topologies[0], o)
	assert.InDelta(t, 1, costs.Components["c0"].CPUMicros, 0.1)
	assert.InDelta(t, 1000, costs.Components["c1"].CPUMicros, 1)
	o.Components[1].MaxCapacity = 0.01
	assert.Nil(t, Estimate(&s.Topologies[0], o), "too light a load tells nothing")
}

func FuzzAcceptedReportsGiveValidCosts(f *testing.F) {
	f.Add([]byte{2, 50, 2, 100}, []byte{2, 60, 1, 5, 1, 120}, int64(1e9), int64(5000), int64(900), 2.0)
	f.Fuzz(func(t *testing.T, before, after []byte, nanos, tuples, millis int64, cores float64) {
		telemetry, s := tracked()
		first, second := firstWorker(200, before), firstWorker(210, after)
		first.CPUNanos, second.CPUNanos, second.Node.Cores = new(int64), &nanos, &cores
		for i := range second.Executors {
			e := &second.Executors[i]
			first.Executors[i].CPUNanos, e.CPUNanos, e.Emitted, e.Executed, e.Timed, e.TimedMillis = new(int64), &nanos, tuples, tuples, tuples, millis
		}
		if telemetry.Collect(first, start) != nil || telemetry.Collect(second, start) != nil {
			return
		}
		picture := telemetry.Observe(start)
		picture.Inform(s, start)
		s.Topologies[0].Costs = Estimate(&s.Topologies[0], picture.Of("t", start).Observation)
		require.NoError(t, s.Validate())
	})
}
