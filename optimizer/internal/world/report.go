package world

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/nimbusclient"
)

const (
	stream                  = "default"
	tupleBytes, usualHeapMB = 100, 64
	bytesPerMB              = 1 << 20
	millis, nanos           = 1e3, 1e9
)

// report does the metrics plugin's part.
func (w *World) report() {
	if at := w.Elapsed(); slices.ContainsFunc(w.config.Stale, func(p Period) bool { return at > p.From && at <= p.To }) {
		return
	}
	for _, t := range w.topologies {
		for _, p := range t.processes {
			if !w.now.Before(p.up) {
				w.leader.Collect(pass(w.OnReport, w.reportOf(t, p)))
			}
		}
	}
}

func (w *World) reportOf(t *topology, p *process) *exchange.Report {
	// One allocation holds the figures that the report points to, as a long simulation makes millions of reports.
	figures := make([]int64, 0, 2*len(p.threads)+16)
	known := func(figure float64) *int64 {
		figures = append(figures, int64(figure))
		return &figures[len(figures)-1]
	}
	zero, cpuSecs := known(0), 0.0
	r := &exchange.Report{
		Topology: t.view.ID, Host: p.Supervisor, Port: p.Port, Incarnation: p.incarnation, Uptime: w.now.Sub(p.up),
		SendingNanos: zero, ReceivingNanos: zero, CompilingMillis: zero,
		Node:      exchange.NodeCounts{Cores: &p.node.Cores, BusyNanos: known(nanos * p.node.busySecs)},
		Executors: make([]exchange.ExecutorCounts, len(p.threads)), Streams: make([]exchange.StreamCounts, len(p.streams)),
	}
	r.LiveHeapBytes = known(cmp.Or(t.LiveHeapMB, usualHeapMB) * bytesPerMB)
	for i, th := range p.threads {
		e := &r.Executors[i]
		*e = exchange.ExecutorCounts{
			Executor: th.Executor, Emitted: int64(th.emitted), Executed: int64(th.executed), Acked: int64(th.acked), Failed: int64(th.failed),
			Timed: int64(th.acked), CPUNanos: known(nanos * th.cpuSecs), RunDelayNanos: known(nanos * th.runDelaySecs), QueueFill: new(th.queueFill),
		}
		if cpuSecs += th.cpuSecs; e.Timed > 0 {
			e.TimedMillis = int64(millis * th.timedSecs)
		}
		if th.component > 0 {
			continue
		}
		e.PendingMillis, e.BackpressureMillis = known(millis*th.pendingSecs), known(millis*th.backpressedSecs)
		if t.opened && !t.broken && !t.Source.Drops {
			e.Lag, e.InputRate = known(max(0, t.job.produced-t.offset)*th.tuples), new(th.inputRate)
			if t.Source.Partitions > 0 {
				e.Partitions = known(float64(th.partitions))
			}
		}
	}
	for i, out := range p.streams {
		r.Streams[i] = out.counts(t)
	}
	r.CPUNanos = known(nanos * cpuSecs)
	return r
}

func (o *outflow) counts(t *topology) exchange.StreamCounts {
	const sampling, usualBytesPerTask = 1000, 6
	s := exchange.StreamCounts{Component: t.Components[o.component].ID, ID: stream, Emitted: int64(o.emitted), Sized: int64(o.emitted / sampling)}
	s.SizedBytes = s.Sized * tupleBytes
	s.Delivered = make(exchange.Packed, 0, usualBytesPerTask*len(t.profile.routes[o.component]))
	last := 0
	for task, tuples := range o.delivered {
		if tuples >= 1 {
			s.Delivered, last = s.Delivered.Append(uint64(task-last), uint64(tuples)), task
		}
	}
	return s
}

// countersOf is what Nimbus would know if every heartbeat were fresh.
func (w *World) countersOf(t *topology) (all []nimbusclient.Counters) {
	for _, p := range t.processes {
		for _, th := range p.threads {
			c := nimbusclient.Counters{
				Component: t.Components[th.component].ID, FirstTask: th.FirstTask, LastTask: th.LastTask, Host: p.Supervisor, Port: p.Port,
				Uptime: max(0, w.now.Sub(p.up)), Executed: int64(th.executed), Acked: int64(th.acked), Failed: int64(th.failed),
				LatencyMillis: millis * th.timedSecs,
			}
			if th.emitted > 0 {
				copies := 0.0
				for _, r := range t.profile.routes[th.component] {
					copies += r.share
				}
				c.Emitted, c.Transferred = map[string]int64{stream: int64(th.emitted)}, map[string]int64{stream: int64(copies * th.emitted)}
			}
			all = append(all, c)
		}
	}
	return all
}
