package bridge

import (
	"time"

	"github.com/stormvane/stormvane/bridge/internal/reportwire"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

func reportFrom(r *reportwire.Report) *exchange.Report {
	report := &exchange.Report{
		Topology: r.Topology, Host: r.Host, Port: int(r.Port), Incarnation: r.Incarnation, Uptime: time.Duration(r.UptimeNanos),
		CPUNanos: r.CpuNanos, SendingNanos: r.SendingNanos, ReceivingNanos: r.ReceivingNanos,
		CompilingMillis: r.CompilingMillis, LiveHeapBytes: r.LiveHeapBytes,
		CollectingMillis: r.CollectingMillis, MaxHeapBytes: r.MaxHeapBytes,
		Stamp: r.Stamp, G1ByDefault: r.GetG1ByDefault(), CountsKeys: r.IsSetKeys(), Keys: each(r.Keys, keysFrom),
		Executors: make([]exchange.ExecutorCounts, len(r.Executors)), Streams: make([]exchange.StreamCounts, len(r.Streams)),
	}
	for i, e := range r.Executors {
		report.Executors[i] = exchange.ExecutorCounts{
			Executor: scheduler.Executor{FirstTask: int(e.FirstTask), LastTask: int(e.LastTask)},
			Emitted:  e.Emitted, Executed: e.Executed, Acked: e.Acked, Failed: e.Failed, Timed: e.Timed, TimedMillis: e.TimedMillis,
			CPUNanos: e.CpuNanos, RunDelayNanos: e.RunDelayNanos, PendingMillis: e.PendingMillis, BackpressureMillis: e.BackpressureMillis,
			QueueFill: e.QueueFill, Lag: e.Lag, WakeUps: e.WakeUps, Partitions: e.Partitions, InputRate: e.InputRate,
			Runtime:   (*exchange.RuntimeCounts)(e.Wrappers),
			Processed: e.GetProcessed(), ProcessedMillis: e.GetProcessedMillis(), ChoreMillis: e.GetChoreMillis(),
			InactiveMillis: e.GetInactiveMillis(), SubprocessNanos: e.SubprocessNanos, AllocatedBytes: e.AllocatedBytes,
			Helpers: each(e.Helpers, helpersFrom), Gate: (*exchange.GateCounts)(e.Gate),
		}
		if l := e.Latencies; l != nil {
			report.Executors[i].SampledLatencies, report.Executors[i].InOrderLatencies = l.Sampled, l.InOrder
		}
	}
	for i, s := range r.Streams {
		report.Streams[i] = exchange.StreamCounts{
			Component: s.Component, ID: s.ID, Emitted: s.Emitted, Delivered: s.Delivered, Sized: s.Sized, SizedBytes: s.SizedBytes,
		}
	}
	if r.Node != nil {
		report.Node = exchange.NodeCounts(*r.Node)
	}
	return report
}

func helpersFrom(h *reportwire.Helpers) exchange.HelperCounts {
	return exchange.HelperCounts{
		Task: h.Task, Threads: h.Threads, Subprocess: h.Subprocess,
		BusyNanos: h.BusyNanos, FullNanos: h.FullNanos, CPUNanos: h.CpuNanos,
	}
}

func keysFrom(k *reportwire.Keys) exchange.KeyCounts {
	return exchange.KeyCounts{
		Task: int(k.Task), Source: k.Source, Stream: k.Stream, Partial: k.Partial,
		Tuples: k.Tuples, Samples: k.Samples, Counts: k.Counts, Partners: k.Partners,
	}
}
