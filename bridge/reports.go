package bridge

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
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
	// Secret is empty for a topology that has none. It is unknown on a standby, and until a round has shown the topology.
	Secret(topology string) (secret string, known bool)
	// Early learns of a worker whose topology's is unknown, and returns when it should come again.
	Early(topology string) time.Duration
	// Foreign learns of a report, or a proof, that was for another's topology.
	Foreign(cause string)
	// Refused learns of a connection or request that was turned away. Anyone can cause these, so they are not logged here.
	Refused(cause string)
}

// ReportServer takes each topology's reports from those who know its secret or, if it has none, the token.
type ReportServer struct {
	Token string
	// Certificate is the listener's, in DER.
	Certificate []byte
	Collector   Collector
	Log         *slog.Logger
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
	// topology is the one that was proven, or else that of the last report.
	topology string
	proven   bool
}

// Prove admits a worker for its own topology.
func (s *reportCalls) Prove(_ context.Context, reportsVersion int32, topology string, proof []byte) (*reportwire.Admission, error) {
	s.welcomed = false
	if err := s.checkVersion(reportsVersion); err != nil {
		return nil, err
	}
	secret, known := s.server.Collector.Secret(topology)
	if !known {
		return &reportwire.Admission{DueMillis: int32(s.server.Collector.Early(topology).Milliseconds())}, nil
	}
	if secret == "" || !hmac.Equal(proof, proofOf(secret, "worker", s.server.Certificate)) {
		return nil, s.refuseForeign(fmt.Sprintf("it does not have the secret of %.100q", topology))
	}
	s.welcomed, s.proven, s.topology = true, true, topology
	return &reportwire.Admission{Proof: proofOf(secret, "optimizer", s.server.Certificate)}, nil
}

func proofOf(secret, role string, certificate []byte) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(role))
	mac.Write(certificate)
	return mac.Sum(nil)
}

// Hello admits a worker that knows the token and speaks a known version.
func (s *reportCalls) Hello(_ context.Context, reportsVersion int32, token string) error {
	s.welcomed, s.proven, s.topology = false, false, ""
	if !sameToken(token, s.server.Token) {
		return s.refuse("wrong token: unpack this Nimbus host's supervisor bundle on the supervisor")
	}
	err := s.checkVersion(reportsVersion)
	s.welcomed = err == nil
	return err
}

func (s *reportCalls) checkVersion(reportsVersion int32) error {
	if reportsVersion < oldestVersion || reportsVersion > reportwire.VERSION {
		return s.refuse(fmt.Sprintf("the metrics jar speaks version %d, and optimizer %s understands %d to %d: upgrade Nimbus first",
			reportsVersion, version.Version, oldestVersion, reportwire.VERSION))
	}
	return nil
}

// Report passes a report on.
func (s *reportCalls) Report(_ context.Context, report *reportwire.Report) (dueMillis int32, err error) {
	if report == nil {
		return 0, s.refuse("the request holds no report")
	}
	known, err := s.speaksFor(report.Topology)
	if err != nil {
		return 0, err
	}
	s.topology = report.Topology
	if !known {
		return int32(s.server.Collector.Early(report.Topology).Milliseconds()), nil
	}
	return int32(s.server.Collector.Collect(reportFrom(report)).Milliseconds()), nil
}

// speaksFor is asked at each call, as a topology's id can be guessed before it runs. Nothing counts until that is known.
func (s *reportCalls) speaksFor(topology string) (known bool, err error) {
	if !s.welcomed {
		return false, s.refuse("not authenticated: call prove or hello first")
	}
	secret, known := s.server.Collector.Secret(topology)
	switch {
	case s.proven && topology != s.topology:
		return false, s.refuseForeign(fmt.Sprintf("a worker of %s reported for %.100q", s.topology, topology))
	case !s.proven && secret != "":
		return false, s.refuseForeign(fmt.Sprintf("%s has a secret of its own, and a bundle's token is not good for it. "+
			"If this is its worker, the supervisor needs the metrics jar of this release", topology))
	default:
		return known, nil
	}
}

// Orders follow a report.
func (s *reportCalls) Orders(context.Context) (*reportwire.Orders, error) {
	known, err := s.speaksFor(s.topology)
	if err != nil {
		return nil, err
	}
	orders := s.server.Collector.Orders(s.topology)
	if orders == nil || !known {
		return &reportwire.Orders{}, nil
	}
	return &reportwire.Orders{
		Known: true, Waits: (*reportwire.Waits)(orders.Waits), Window: (*reportwire.Window)(orders.Window),
	}, nil
}

// refuseForeign also ends the connection.
func (s *reportCalls) refuseForeign(message string) error {
	s.welcomed = false
	s.server.Collector.Foreign(fmt.Sprintf("%s: %s", s.conn.RemoteAddr(), message))
	return &reportwire.Refusal{Message: message}
}

func (s *reportCalls) refuse(message string) error {
	s.refused(message)
	return &reportwire.Refusal{Message: message}
}
