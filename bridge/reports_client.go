package bridge

import (
	"context"
	"crypto/hmac"
	"errors"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/stormvane/stormvane/bridge/internal/reportwire"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
)

// ReportClient reports as a worker does, for simulations of many workers.
type ReportClient struct{ collector *reportwire.CollectorClient }

func newReportClient(conn net.Conn) *ReportClient {
	limits := &thrift.TConfiguration{}
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(conn), limits), limits)
	return &ReportClient{collector: reportwire.NewCollectorClient(thrift.NewTStandardClient(protocol, protocol))}
}

// NewReportClient says hello on the connection, which stays the caller's to close.
func NewReportClient(ctx context.Context, conn net.Conn, token string) (*ReportClient, error) {
	c := newReportClient(conn)
	return c, c.collector.Hello(ctx, reportwire.VERSION, token)
}

// NewProvenClient is the same for a topology with a secret. The certificate is the server's, in DER.
func NewProvenClient(ctx context.Context, conn net.Conn, certificate []byte, topology, secret string) (*ReportClient, error) {
	c := newReportClient(conn)
	admission, err := c.collector.Prove(ctx, reportwire.VERSION, topology, proofOf(secret, "worker", certificate))
	if err == nil && !hmac.Equal(admission.Proof, proofOf(secret, "optimizer", certificate)) {
		err = errors.New("the optimizer does not know the topology's secret")
	}
	return c, err
}

// Send returns when the next report is due.
func (c *ReportClient) Send(ctx context.Context, report *exchange.Report) (time.Duration, error) {
	millis, err := c.collector.Report(ctx, wireReport(report))
	return time.Duration(millis) * time.Millisecond, err
}

func wireReport(r *exchange.Report) *reportwire.Report {
	report := &reportwire.Report{
		Topology: r.Topology, Host: r.Host, Port: int32(r.Port), Incarnation: r.Incarnation, UptimeNanos: int64(r.Uptime),
		CpuNanos: r.CPUNanos, SendingNanos: r.SendingNanos, ReceivingNanos: r.ReceivingNanos,
		CompilingMillis: r.CompilingMillis, LiveHeapBytes: r.LiveHeapBytes,
		CollectingMillis: r.CollectingMillis, MaxHeapBytes: r.MaxHeapBytes,
		Stamp: r.Stamp, G1ByDefault: &r.G1ByDefault,
		Node: (*reportwire.Node)(&r.Node),
	}
	for _, e := range r.Executors {
		report.Executors = append(report.Executors, &reportwire.Executor{
			FirstTask: int32(e.FirstTask), LastTask: int32(e.LastTask),
			Emitted: e.Emitted, Executed: e.Executed, Acked: e.Acked, Failed: e.Failed, Timed: e.Timed, TimedMillis: e.TimedMillis,
			CpuNanos: e.CPUNanos, RunDelayNanos: e.RunDelayNanos, PendingMillis: e.PendingMillis, BackpressureMillis: e.BackpressureMillis,
			QueueFill: e.QueueFill, Lag: e.Lag, WakeUps: e.WakeUps, Partitions: e.Partitions, InputRate: e.InputRate,
			Wrappers:  (*reportwire.Wrappers)(e.Runtime),
			Processed: &e.Processed, ProcessedMillis: &e.ProcessedMillis, ChoreMillis: &e.ChoreMillis,
			InactiveMillis: &e.InactiveMillis, SubprocessNanos: e.SubprocessNanos, AllocatedBytes: e.AllocatedBytes,
			Helpers: each(e.Helpers, wireHelpers), Latencies: wireLatencies(&e), Gate: (*reportwire.Gate)(e.Gate),
		})
	}
	for _, s := range r.Streams {
		report.Streams = append(report.Streams, &reportwire.Stream{
			Component: s.Component, ID: s.ID, Emitted: s.Emitted, Delivered: s.Delivered, Sized: s.Sized, SizedBytes: s.SizedBytes,
		})
	}
	if r.CountsKeys {
		report.Keys = append([]*reportwire.Keys{}, each(r.Keys, wireKeys)...)
	}
	return report
}

func wireKeys(k exchange.KeyCounts) *reportwire.Keys {
	return &reportwire.Keys{
		Task: int32(k.Task), Source: k.Source, Stream: k.Stream, Partial: k.Partial,
		Tuples: k.Tuples, Samples: k.Samples, Counts: k.Counts, Partners: k.Partners,
	}
}

func wireHelpers(h exchange.HelperCounts) *reportwire.Helpers {
	return &reportwire.Helpers{
		Task: h.Task, Threads: h.Threads, Subprocess: h.Subprocess,
		BusyNanos: h.BusyNanos, FullNanos: h.FullNanos, CpuNanos: h.CPUNanos,
	}
}

func wireLatencies(e *exchange.ExecutorCounts) *reportwire.Latencies {
	if e.SampledLatencies == nil && e.InOrderLatencies == nil {
		return nil
	}
	return &reportwire.Latencies{Sampled: e.SampledLatencies, InOrder: e.InOrderLatencies}
}
