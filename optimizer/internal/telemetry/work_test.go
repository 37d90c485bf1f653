package telemetry

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// oneWorker runs components of one executor each, whose tasks are numbered in their order.
type oneWorker struct {
	*Telemetry
	topology *scheduler.Topology
	secs     int64
}

func reading(id string, from ...string) scheduler.Component {
	c := scheduler.Component{ID: id, Kind: scheduler.Bolt}
	if from == nil {
		c.Kind = scheduler.Spout
	}
	for _, sender := range from {
		c.Inputs = append(c.Inputs, scheduler.Input{From: sender, Grouping: scheduler.Shuffle})
	}
	return c
}

func running(components ...scheduler.Component) *oneWorker {
	s, worker := ct.Cluster(1, 1), ct.Worker("n0", 0)
	for c := range components {
		components[c].Executors = []scheduler.Executor{{FirstTask: c + 1, LastTask: c + 1}}
		worker.Executors = append(worker.Executors, components[c].Executors...)
	}
	s.Topologies = []scheduler.Topology{{ID: "t", Name: "t", Components: components,
		Workers: []scheduler.Worker{worker}}}
	s.Topologies[0].Recast()
	w := &oneWorker{Telemetry: &Telemetry{}, topology: &s.Topologies[0], secs: 1000}
	w.Track(s, settings.DefaultControl(), start)
	return w
}

// steady reports for a minute. Fill gets the seconds since the worker's start, and gives the counts by then.
func (w *oneWorker) steady(t *testing.T, fill func(secs int64, r *exchange.Report)) *Measurements {
	var now time.Time
	for range mostSamples + 1 {
		w.secs += 10
		r := &exchange.Report{
			Topology: "t", Host: "n0", Port: ct.FirstPort, Uptime: time.Duration(w.secs) * time.Second,
			Node: exchange.NodeCounts{Cores: new(2.0)},
		}
		for _, e := range w.topology.Workers[0].Executors {
			r.Executors = append(r.Executors,
				exchange.ExecutorCounts{Executor: e, CPUNanos: new(int64), QueueFill: new(0.0)})
		}
		fill(w.secs, r)
		now = start.Add(r.Uptime)
		require.NoError(t, w.Collect(r, now))
		w.Observe(now)
	}
	return w.Latest()
}

func pipeline() *oneWorker {
	return running(reading("read"), reading("work", "read"), reading(scheduler.AckerID, "read"))
}

func passes(r *exchange.Report, tuples int64) {
	r.Executors[0].Emitted, r.Executors[0].Acked = tuples, tuples
	r.Executors[1].Executed, r.Executors[1].Acked, r.Executors[1].Timed = tuples, tuples, tuples
	r.Streams = []exchange.StreamCounts{{Component: "read", ID: "default",
		Delivered: exchange.Packed{}.Append(2, uint64(tuples))}}
}

func TestAPoolsThreadsAreItsBoltsCapacityAndCost(t *testing.T) {
	w := pipeline()
	p := w.steady(t, func(secs int64, r *exchange.Report) {
		passes(r, 200*secs)
		work := &r.Executors[1]
		work.Executed, work.Processed, work.ProcessedMillis = work.Acked+90, 10*secs, 4500*secs
		work.Helpers = []exchange.HelperCounts{{Task: 2, Threads: 4, BusyNanos: 1e9 * secs, FullNanos: 1e9 * secs,
			CPUNanos: 4e8 * secs}}
		r.CPUNanos = new(4e8 * secs)
	})
	o := p.Topologies["t"].Observation
	work := o.Component("work")
	assert.Equal(t, []float64{1, 450, 90}, []float64{work.MaxCapacity, *work.ProcessMillis, *work.Held})
	assert.True(t, o.Saturated(), "though no spout is held back")
	costs := p.Costs["t"].Costs.Components
	assert.InDelta(t, 2000, costs["work"].CPUMicros, 10)
	assert.InDelta(t, 18_000, costs["work"].BlockedMicros, 10)
	assert.InDelta(t, 4, costs["work"].Concurrency, 0.01)
	assert.Zero(t, costs["work"].HeldMicros, "its tuples only queue")
	assert.Less(t, costs["read"].CPUMicros, 5.0, "the pool's CPU is not spread over the others")
}

func TestThreadsThatNoTupleWaitsForAreNotSaturated(t *testing.T) {
	o := pipeline().steady(t, func(secs int64, r *exchange.Report) {
		passes(r, 200*secs)
		r.Executors[1].Helpers = []exchange.HelperCounts{{Task: 2, Threads: 40, BusyNanos: 97e7 * secs}}
	}).Topologies["t"].Observation
	assert.False(t, o.Busy())
}

func TestASubprocessCountsForItsBoltAndItsWorker(t *testing.T) {
	p := pipeline().steady(t, func(secs int64, r *exchange.Report) {
		passes(r, 500*secs)
		r.Executors[1].SubprocessNanos, r.CPUNanos = new(95e7*secs), new(1e7*secs)
	})
	o := p.Topologies["t"].Observation
	assert.InDelta(t, 0.95, o.Component("work").MaxCapacity, 1e-6)
	assert.InDelta(t, 96, p.CPU["n0"].Topologies["t"], 0.01)
	assert.InDelta(t, 1900, p.Costs["t"].Costs.Components["work"].CPUMicros, 5)
}

func TestAWindowHoldsTuplesAndATickDoesWork(t *testing.T) {
	p := pipeline().steady(t, func(secs int64, r *exchange.Report) {
		passes(r, 100*secs)
		work := &r.Executors[1]
		work.ChoreMillis, work.Processed, work.ProcessedMillis = 300*secs, 5*secs, 3000*secs
	})
	assert.InDelta(t, 0.3, p.Topologies["t"].Observation.Component("work").MaxCapacity, 1e-9)
	cost := p.Costs["t"].Costs.Components["work"]
	assert.InDelta(t, 3000, cost.BlockedMicros, 1)
	assert.InDelta(t, 600_000, cost.HeldMicros, 1)
}

func TestPollingIsNoLoadOnTheNode(t *testing.T) {
	p := pipeline().steady(t, func(secs int64, r *exchange.Report) {
		passes(r, 500*secs)
		r.Executors[2].Executed, r.Executors[2].Timed = 1000*secs, 1000*secs
		r.Executors[1].TimedMillis = 100 * secs
		for e := 1; e <= 2; e++ {
			r.Executors[e].CPUNanos = new(9e8 * secs)
		}
		r.CPUNanos, r.Node.BusyNanos = new(18e8*secs), new(19e8*secs)
	})
	assert.InDelta(t, 1.9, *p.Nodes[0].UsedCores, 1e-6)
	assert.InDelta(t, 0.1, p.Nodes[0].Busy(), 0.01)
	assert.InDelta(t, 20, p.CPU["n0"].UsedPercent, 2)
}

func TestWithoutAckersTheRateIsWhatTheBoltsGetThrough(t *testing.T) {
	w := running(reading("read"), reading("split", "read"), reading("work", "split"))
	o := w.steady(t, func(secs int64, r *exchange.Report) {
		// The spout and the first bolt are held back for all of this minute.
		passes(r, 25_000)
		r.Executors[0].Timed = 25_000
		r.Streams = []exchange.StreamCounts{
			{Component: "read", ID: "default", Emitted: 25_000}, {Component: "split", ID: "default", Emitted: 125_000},
		}
		work := &r.Executors[2]
		work.Executed, work.Timed, work.TimedMillis, work.QueueFill = 100*secs, 100*secs, 1000*secs, new(0.7)
	}).Topologies["t"].Observation
	assert.InDelta(t, 20, o.Rate, 1e-6)
	assert.Nil(t, o.LatencyMillis())
	assert.Nil(t, o.Component("work").Held)
}

// bucketOf is that of so many milliseconds.
func bucketOf(millis float64) uint64 {
	return uint64(1 + exchange.BucketsPerDoubling*math.Log2(1000*millis))
}

// spread takes pairs of milliseconds, in rising order, and tuples.
func spread(times int64, pairs ...float64) (packed exchange.Packed) {
	var last uint64
	for i := 0; i < len(pairs); i += 2 {
		packed, last = packed.Append(bucketOf(pairs[i])-last, uint64(times)*uint64(pairs[i+1])), bucketOf(pairs[i])
	}
	return packed
}

func TestTridentGoesByTheUsersTuplesAndNames(t *testing.T) {
	const master, coordinator = "$mastercoord-bg0", "$spoutcoord-spout-words"
	w := running(reading(master), reading(coordinator, master), reading("spout-words", coordinator, master),
		reading("b-0-split", "spout-words"), reading(scheduler.AckerID, master))
	measured := w.steady(t, func(secs int64, r *exchange.Report) {
		r.Executors[0].Acked, r.Executors[0].InOrderLatencies = 2*secs, spread(secs, 20, 1, 950, 1)
		r.Executors[2].Emitted, r.Executors[2].ChoreMillis = 1000*secs, 100*secs
		r.Executors[3].Executed, r.Executors[3].Timed, r.Executors[3].TimedMillis = 1000*secs, 50*secs, 20*secs
	}).Topologies["t"]
	o := measured.Observation
	assert.InDelta(t, 1000, o.Rate, 1e-9)
	assert.Equal(t, []string{"words", "split"},
		[]string{o.Component("spout-words").Name, o.Component("b-0-split").Name})
	assert.InDelta(t, 0.1, o.Component("spout-words").MaxCapacity, 1e-9)
	assert.InEpsilon(t, 950, o.Latency.P99Millis, 0.1)
	assert.True(t, o.Saturated(), "one batch follows another at once")
	assert.False(t, measured.Untracked)
}

func TestPercentilesGoByTheOrderOfAcksOnlyWhereStormsSamplesBearThatOut(t *testing.T) {
	for name, c := range map[string]struct {
		inOrder, sampled []float64
		ackerQueue       float64
		median, p99      float64
	}{
		"what Storm rounds down to nothing is timed": {[]float64{0.4, 980, 1.6, 20}, []float64{0.001, 50}, 0, 0.4, 1.6},
		"a few slow tuples are overtaken":            {[]float64{12, 1000}, []float64{10, 48, 400, 2}, 0, 12, 400},
		"lost tuples keep their places in line":      {[]float64{900, 1000}, []float64{10, 49, 30, 1}, 0, 10, 30},
		"Storm does not time the wait for an acker":  {[]float64{100, 1000}, []float64{1, 50}, 0.1, 100, 100},
	} {
		t.Run(name, func(t *testing.T) {
			o := pipeline().steady(t, func(secs int64, r *exchange.Report) {
				passes(r, 1000*secs)
				r.Executors[0].InOrderLatencies, r.Executors[0].SampledLatencies = spread(secs, c.inOrder...),
					spread(secs, c.sampled...)
				r.Executors[2].QueueFill = &c.ackerQueue
			}).Topologies["t"].Observation
			assert.InEpsilon(t, c.median, o.Latency.MedianMillis, 0.1)
			assert.InEpsilon(t, c.p99, o.Latency.P99Millis, 0.1)
			assert.Equal(t, o.Latency, o.Component("read").Latency)
			assert.InDelta(t, 60, o.Latency.Secs, 1e-9)
		})
	}
}

func TestTheSlowestTuplesAlsoWaitForAWholeSleepOfTheSpout(t *testing.T) {
	o := pipeline().steady(t, func(secs int64, r *exchange.Report) {
		passes(r, 1000*secs)
		r.Executors[0].InOrderLatencies, r.Executors[0].SampledLatencies = spread(secs, 9000, 1000),
			spread(secs, 10, 50)
		r.Executors[0].WakeUps, r.Executors[0].CPUNanos = new(10*secs), new(int64(0))
	}).Topologies["t"].Observation
	assert.InEpsilon(t, 60, o.Latency.MedianMillis, 0.1)
	assert.InEpsilon(t, 110, o.Latency.P99Millis, 0.1)
}

func TestQuantilesAreWithinABucketOfTheTruth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.Float64Range(0.01, 60_000), 1, 300).Draw(t, "millis")
		q := rapid.Float64Range(0.01, 0.99).Draw(t, "quantile")
		var h histogram
		for _, millis := range all {
			h[bucketOf(millis)]++
		}
		slices.Sort(all)
		require.InEpsilon(t, all[int(math.Ceil(q*float64(len(all))))-1], h.quantileMillis(q), 0.091)
	})
}

func TestImpossibleWorkIsRejected(t *testing.T) {
	for name, spoil := range map[string]func(*exchange.ExecutorCounts){
		"a bucket beyond the last": func(e *exchange.ExecutorCounts) { e.InOrderLatencies = exchange.Packed{}.Append(256, 1) },
		"a cut histogram":          func(e *exchange.ExecutorCounts) { e.SampledLatencies = exchange.Packed{3, 0x80} },
		"threads below zero":       func(e *exchange.ExecutorCounts) { e.Helpers = []exchange.HelperCounts{{Threads: -1}} },
		"more helpers than tasks":  func(e *exchange.ExecutorCounts) { e.Helpers = make([]exchange.HelperCounts, 2) },
	} {
		telemetry, _ := tracked()
		r := firstWorker(10, nil)
		spoil(&r.Executors[0])
		assert.ErrorIs(t, telemetry.Collect(r, start), ErrAbsurd, name)
	}
}

func TestAckersThatCountNothingAreKnownByTheirSenders(t *testing.T) {
	s := ct.Cluster(2, 1)
	topology := ct.Chain("t", 2, 1)
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 2)
	topology.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2), ct.Worker("n1", 0, 3)}
	s.Topologies = []scheduler.Topology{topology}
	telemetry := &Telemetry{}
	telemetry.Track(s, settings.DefaultControl(), start)
	for _, secs := range []uint64{10, 20} {
		for _, w := range topology.Workers {
			r := &exchange.Report{Topology: "t", Host: w.Supervisor, Port: w.Port,
				Uptime: time.Duration(secs) * time.Second}
			for _, e := range w.Executors {
				r.Executors = append(r.Executors, exchange.ExecutorCounts{Executor: e})
			}
			if w.Supervisor == "n0" {
				r.Executors[0].Acked = int64(100 * secs)
				r.Streams = []exchange.StreamCounts{
					{Component: "c0", ID: "__ack_init",
						Delivered: exchange.Packed{}.Append(2, 48*secs).Append(1, 52*secs)},
				}
			}
			require.NoError(t, telemetry.Collect(r, start))
		}
	}
	o := telemetry.Observe(start).Of("t", start).Observation
	ackers := o.Component(scheduler.AckerID)
	assert.Equal(t, []float64{100, 48, 52},
		[]float64{ackers.ExecuteRate, ackers.Executors[0].Rate, ackers.Executors[1].Rate})
	assert.Equal(t, []float64{52, 50}, []float64{o.Workers[0].SentRate, o.Workers[0].ReceivedRate})
	assert.Equal(t, []float64{50, 52}, []float64{o.Workers[1].SentRate, o.Workers[1].ReceivedRate})
}

func TestMeasuredLatencyTellsAFixedDelayFromEvenArrivals(t *testing.T) {
	// At 50%, tuples that come at random wait 5 ms for a bolt that takes 10.
	for latency, want := range map[int64][2]float64{10: {1, 0}, 15: {0, 0}, 40: {0, 25}} {
		costs := pipeline().steady(t, func(secs int64, r *exchange.Report) {
			passes(r, 50*secs)
			r.Executors[0].Timed, r.Executors[0].TimedMillis, r.Executors[1].TimedMillis = 50*secs,
				50*secs*latency, 500*secs
		}).Costs["t"].Costs
		assert.InDelta(t, want[0], costs.Evenness, 0.1, latency)
		assert.InDelta(t, want[1], costs.DelayMicros/1000, 0.1, latency)
	}
}
