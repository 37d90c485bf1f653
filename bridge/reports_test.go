package bridge

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/bridge/internal/reportwire"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

type collector struct {
	sync.Mutex
	reports  []*exchange.Report
	refusals []string
	foreign  []string
}

func (c *collector) Collect(r *exchange.Report) time.Duration {
	c.Lock()
	defer c.Unlock()
	c.reports = append(c.reports, r)
	return 7 * time.Second
}

func (c *collector) Orders(topology string) *exchange.Orders {
	if topology != fullReport().Topology {
		return nil
	}
	return &exchange.Orders{Waits: &exchange.Waits{SleepMicros: 2000}}
}

func (c *collector) Refused(cause string) {
	c.Lock()
	defer c.Unlock()
	c.refusals = append(c.refusals, cause)
}

func (c *collector) Foreign(cause string) {
	c.Lock()
	defer c.Unlock()
	c.foreign = append(c.foreign, cause)
}

func (*collector) Secret(topology string) (string, bool) {
	return map[string]string{"anns": "ann's", "bobs": "bob's"}[topology], topology != "new"
}

func (*collector) Early(string) time.Duration { return time.Second }

var certificate = []byte("the server's")

func serveReports(t *testing.T) (*collector, func() net.Conn) {
	c := &collector{}
	return c, serveWith(t, (&ReportServer{Token: "report-only", Certificate: certificate, Collector: c, Log: quiet}).Serve)
}

// fullReport gives every field a value of its own.
func fullReport() *exchange.Report {
	var last int64
	next := func() *int64 { last++; return new(last) }
	return &exchange.Report{
		Topology: "t", Host: "h", Port: 6700, Incarnation: -5, Uptime: time.Minute,
		CPUNanos: next(), SendingNanos: next(), ReceivingNanos: next(), CompilingMillis: next(), LiveHeapBytes: next(),
		Executors: []exchange.ExecutorCounts{{
			Executor: scheduler.Executor{FirstTask: 1, LastTask: 2}, Emitted: *next(), Executed: *next(), Acked: *next(), Failed: *next(),
			Timed: *next(), TimedMillis: *next(), CPUNanos: next(), RunDelayNanos: next(), PendingMillis: next(), BackpressureMillis: next(),
			QueueFill: new(0.5), Lag: next(), WakeUps: next(), Partitions: next(), InputRate: new(2.5),
		}, {}},
		Streams:    []exchange.StreamCounts{{Component: "c", ID: "s", Emitted: *next(), Delivered: []byte{1, 2}, Sized: *next(), SizedBytes: *next()}},
		CountsKeys: true,
		Keys: []exchange.KeyCounts{{
			Task: 2, Source: "c", Stream: "s", Partial: true, Tuples: *next(), Samples: *next(), Counts: []byte{1, 3}, Partners: []byte{1, 4},
		}},
		Node: exchange.NodeCounts{
			Cores: new(1.5), BusyNanos: next(), MemoryBytes: next(), MemoryUsedBytes: next(), ReceivedBytes: next(), SentBytes: next(),
			DiskBytes: next(), DiskUsedBytes: next(),
		},
	}
}

func TestReportsArriveWholeOnOneConnection(t *testing.T) {
	c, dial := serveReports(t)
	client, err := NewReportClient(t.Context(), dial(), "report-only")
	require.NoError(t, err)
	for range 2 {
		due, err := client.Send(t.Context(), fullReport())
		require.NoError(t, err)
		assert.Equal(t, 7*time.Second, due)
	}
	assert.Equal(t, []*exchange.Report{fullReport(), fullReport()}, c.reports)
}

func TestAJarWithNoKeysToCountIsToldFromOneThatCannot(t *testing.T) {
	c, dial := serveReports(t)
	client, err := NewReportClient(t.Context(), dial(), "report-only")
	require.NoError(t, err)
	for i, counts := range []bool{true, false} {
		_, err = client.Send(t.Context(), &exchange.Report{Topology: "t", CountsKeys: counts})
		require.NoError(t, err)
		assert.Equal(t, counts, c.reports[i].CountsKeys)
	}
}

func TestOrdersAreForTheTopologyOfTheLastReport(t *testing.T) {
	_, dial := serveReports(t)
	client, err := NewReportClient(t.Context(), dial(), "report-only")
	require.NoError(t, err)
	orders, err := client.collector.Orders(t.Context())
	require.NoError(t, err)
	assert.False(t, orders.Known)
	_, err = client.Send(t.Context(), fullReport())
	require.NoError(t, err)
	orders, err = client.collector.Orders(t.Context())
	require.NoError(t, err)
	assert.Equal(t, &reportwire.Orders{Known: true, Waits: &reportwire.Waits{SleepMicros: 2000}}, orders)
}

func TestWorkerWithoutTheTokenOrFromALaterReleaseIsRefusedAndCounted(t *testing.T) {
	c, dial := serveReports(t)
	client, err := NewReportClient(t.Context(), dial(), "secret")
	var refusal *reportwire.Refusal
	require.ErrorAs(t, err, &refusal)
	assert.Contains(t, refusal.Message, "wrong token")
	_, err = client.Send(t.Context(), fullReport())
	require.Error(t, err)

	client, err = NewReportClient(t.Context(), dial(), "report-only")
	require.NoError(t, err)
	err = client.collector.Hello(t.Context(), reportwire.VERSION+1, "report-only")
	require.ErrorAs(t, err, &refusal)
	assert.Contains(t, refusal.Message, "upgrade Nimbus first")

	conn := dial()
	_, err = NewReportClient(t.Context(), conn, "report-only")
	require.NoError(t, err)
	require.NoError(t, binary.Write(conn, binary.BigEndian, uint32(MaxReportBytes+1)))
	answer, _ := io.ReadAll(conn)
	assert.Contains(t, string(answer), "over the limit")

	c.Lock()
	defer c.Unlock()
	assert.Empty(t, c.reports)
	assert.Len(t, c.refusals, 3)
}

func TestACredentialIsGoodForItsOwnTopologyAlone(t *testing.T) {
	c, dial := serveReports(t)
	ctx := t.Context()
	report := func(client *ReportClient, topology string) error {
		_, err := client.Send(ctx, &exchange.Report{Topology: topology})
		return err
	}
	for _, other := range []string{"bobs", "t"} {
		ann, err := NewProvenClient(ctx, dial(), certificate, "anns", "ann's")
		require.NoError(t, err)
		require.NoError(t, report(ann, "anns"))
		require.ErrorContains(t, report(ann, other), "a worker of anns reported for")
		_, err = ann.collector.Orders(ctx)
		require.Error(t, err)
	}
	for _, attempt := range [][3]string{{"the server's", "bobs", "ann's"}, {"the server's", "t", ""}, {"a go-between's", "anns", "ann's"}} {
		_, err := NewProvenClient(ctx, dial(), []byte(attempt[0]), attempt[1], attempt[2])
		require.ErrorContains(t, err, "does not have the secret")
	}
	shared, err := NewReportClient(ctx, dial(), "report-only")
	require.NoError(t, err)
	require.NoError(t, report(shared, "new"))
	require.ErrorContains(t, report(shared, "bobs"), "a bundle's token is not good for it")
	_, err = NewProvenClient(ctx, dial(), certificate, "new", "")
	require.ErrorContains(t, err, "does not know")

	c.Lock()
	defer c.Unlock()
	assert.Len(t, c.reports, 2)
	assert.Len(t, c.foreign, 6)
}

func FuzzReportNeverPanics(f *testing.F) {
	ctx := context.Background()
	seed, err := framed(func(out thrift.TProtocol) error {
		return errors.Join(out.WriteMessageBegin(ctx, "report", thrift.CALL, 1),
			(&reportwire.CollectorReportArgs{Report: wireReport(fullReport())}).Write(ctx, out))
	})
	require.NoError(f, err)
	f.Add(seed[frameHeaderBytes:])
	conn, _ := net.Pipe()
	f.Fuzz(func(t *testing.T, request []byte) {
		s := &reportCalls{
			server:  &ReportServer{Token: "report-only", Collector: &collector{}},
			session: session{conn: conn, limits: reportLimits, log: quiet, refused: func(string) {}, welcomed: true},
		}
		if _, err := s.process(ctx, reportwire.NewCollectorProcessor(s), request); err != nil {
			require.ErrorContains(t, err, "malformed request")
		}
	})
}
