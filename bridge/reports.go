package bridge

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/bridge/internal/reportwire"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/daemon/version"
)

// MaxReportBytes is the size limit of a report. A worker that sends to 30,000 tasks needs 200 KiB.
const MaxReportBytes = 4 << 20

// A JVM on a busy node takes seconds for its first handshake. The idle limit is above the longest interval between reports.
var reportLimits = limits{requestBytes: MaxReportBytes, hello: 20 * time.Second, idle: 15 * time.Minute}

// Collector takes workers' reports. It may be called from several goroutines.
type Collector interface {
	// Collect returns how long the worker should wait before its next report.
	Collect(report *exchange.Report) time.Duration
	// Orders returns those for the topology with the id, or nil if this Nimbus does not know them.
	Orders(topology string) *exchange.Orders
	// Refused learns of a connection or request that was turned away. Anyone can cause these, so they are not logged here.
	Refused(cause string)
}

// ReportServer takes reports from the workers that know its token, which can do nothing else.
type ReportServer struct {
	Token     string
	Collector Collector
	Log       *slog.Logger
}

// Serve answers connections until the context ends. Then it closes them and the listener.
func (s *ReportServer) Serve(ctx context.Context, listener net.Listener) {
	var open atomic.Int64
	most := mostConnections()
	accept(ctx, listener, s.Log, func(conn net.Conn) {
		defer open.Add(-1)
		if open.Add(1) > most {
			s.Collector.Refused(fmt.Sprintf("%d connections are open, which is the most that this process's limit on files allows", most))
			return
		}
		calls := &reportCalls{server: s, session: session{conn: conn, limits: reportLimits, log: s.Log}}
		calls.refused = func(cause string) { s.Collector.Refused(fmt.Sprintf("%s: %s", conn.RemoteAddr(), cause)) }
		calls.run(ctx, reportwire.NewCollectorProcessor(calls))
	})
}

// mostConnections leaves file descriptors for rounds, however many workers or strangers call.
func mostConnections() int64 {
	const most = 50_000
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) != nil {
		return most
	}
	return int64(min(most, files.Cur-files.Cur/8))
}

// reportCalls is a worker's connection.
type reportCalls struct {
	session
	server *ReportServer
	// topology is that of the last report.
	topology string
}

// Hello admits a worker that knows the token and speaks a known version.
func (s *reportCalls) Hello(_ context.Context, reportsVersion int32, token string) error {
	s.welcomed = false
	if !sameToken(token, s.server.Token) {
		return s.refuse("wrong token: unpack this Nimbus host's supervisor bundle on the supervisor")
	}
	if reportsVersion < oldestVersion || reportsVersion > reportwire.VERSION {
		return s.refuse(fmt.Sprintf("the metrics jar speaks version %d, and optimizer %s understands %d to %d: upgrade Nimbus first",
			reportsVersion, version.Version, oldestVersion, reportwire.VERSION))
	}
	s.welcomed = true
	return nil
}

// Report passes a report on.
func (s *reportCalls) Report(_ context.Context, report *reportwire.Report) (dueMillis int32, err error) {
	if !s.welcomed {
		return 0, s.refuse("not authenticated: call hello first")
	}
	if report == nil {
		return 0, s.refuse("the request holds no report")
	}
	s.topology = report.Topology
	return int32(s.server.Collector.Collect(reportFrom(report)).Milliseconds()), nil
}

// Orders follow a report.
func (s *reportCalls) Orders(context.Context) (*reportwire.Orders, error) {
	if !s.welcomed {
		return nil, s.refuse("not authenticated: call hello first")
	}
	orders := s.server.Collector.Orders(s.topology)
	if orders == nil {
		return &reportwire.Orders{}, nil
	}
	return &reportwire.Orders{
		Known: true, Waits: (*reportwire.Waits)(orders.Waits), Window: (*reportwire.Window)(orders.Window),
	}, nil
}

func (s *reportCalls) refuse(message string) error {
	s.refused(message)
	return &reportwire.Refusal{Message: message}
}
