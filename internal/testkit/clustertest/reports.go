package clustertest

import (
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

// Steady is a chain in which every tuple passes every component, and goes to any of its one-task executors alike.
type Steady struct {
	// Rate is the topology's tuples a second.
	Rate float64
	// CPUMicros holds what a tuple costs in each component.
	CPUMicros []float64
	// HeldBack means that the spouts wait at their pending limit.
	HeldBack bool
	// Cores is what the worker's node has.
	Cores float64
}

// Advance returns the worker's next report, so much later than the last, which is nil for a new worker.
func (s Steady) Advance(t *scheduler.Topology, w scheduler.Worker, last *exchange.Report, passed time.Duration) *exchange.Report {
	if last == nil {
		last = &exchange.Report{Incarnation: 1}
	}
	more := func(counter *int64, perSecond float64) *int64 {
		if counter == nil {
			counter = new(int64)
		}
		return new(*counter + int64(perSecond*passed.Seconds()))
	}
	r := &exchange.Report{
		Topology: t.ID, Host: w.Supervisor, Port: w.Port, Incarnation: last.Incarnation, Uptime: last.Uptime + passed,
		CompilingMillis: new(int64), LiveHeapBytes: new(int64(20 << 20)), Node: exchange.NodeCounts{Cores: &s.Cores},
	}
	var nanos float64
	for c := range t.Components {
		component := &t.Components[c]
		each, here := s.Rate/float64(len(component.Executors)), 0.0
		for _, e := range w.Executors {
			if own := component.Executors; len(own) == 0 || e.FirstTask < own[0].FirstTask || e.FirstTask > own[len(own)-1].LastTask {
				continue
			}
			var counts exchange.ExecutorCounts
			if len(last.Executors) > 0 {
				counts = last.Executors[len(r.Executors)]
			}
			counts.Executor, counts.CPUNanos = e, more(counts.CPUNanos, 1000*each*s.CPUMicros[c])
			counts.Emitted, counts.Acked = *more(&counts.Emitted, each), *more(&counts.Acked, each)
			if c > 0 {
				counts.Executed, counts.Timed, counts.TimedMillis = counts.Acked, counts.Acked, *counts.CPUNanos/1e6
			} else if s.HeldBack {
				counts.PendingMillis = more(counts.PendingMillis, 800)
			}
			if c == 0 {
				counts.SampledLatencies, counts.InOrderLatencies = evenLatencies(counts.Acked/20),
					evenLatencies(counts.Acked)
			}
			r.Executors, here, nanos = append(r.Executors, counts), here+each, nanos+1000*each*s.CPUMicros[c]
		}
		if here > 0 && c+1 < len(t.Components) {
			var stream exchange.StreamCounts
			if len(last.Streams) > 0 {
				stream = last.Streams[len(r.Streams)]
			}
			r.Streams = append(r.Streams, evenStream(component.ID, *more(&stream.Emitted, here), t.Components[c+1].Executors))
		}
	}
	r.CPUNanos, r.SendingNanos, r.ReceivingNanos = more(last.CPUNanos, nanos), new(int64), new(int64)
	return r
}

// evenLatencies run from 1 ms to about 1 s.
func evenLatencies(tuples int64) (packed exchange.Packed) {
	const first, buckets = 81, 80
	packed = packed.Append(first, uint64(tuples)/buckets)
	for range buckets - 1 {
		packed = packed.Append(1, uint64(tuples)/buckets)
	}
	return packed
}

func evenStream(from string, emitted int64, to []scheduler.Executor) exchange.StreamCounts {
	const tupleBytes = 100
	s := exchange.StreamCounts{Component: from, ID: "default", Emitted: emitted, Sized: emitted / 1000, SizedBytes: emitted / 1000 * tupleBytes}
	last := 0
	for _, e := range to {
		s.Delivered, last = s.Delivered.Append(uint64(e.FirstTask-last), uint64(emitted)/uint64(len(to))), e.FirstTask
	}
	return s
}
