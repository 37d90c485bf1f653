// Package bridge speaks Thrift with Storm's processes: it serves rounds to the shim (bridge.thrift), and takes workers' reports (reports.thrift).
package bridge

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/stormvane/stormvane/bridge/internal/wire"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/daemon/relay"
)

// MaxRequestBytes is the size limit of a round. A cluster of 30,000 executors needs under 2 MiB.
const MaxRequestBytes = 64 << 20

// Planner answers rounds. It may be called from several goroutines.
type Planner interface {
	Plan(request *exchange.Request) (exchange.Reply, error)
	// StandBy learns that another Nimbus leads. An earlier shim may also name its own, if that runs no rounds.
	StandBy(leader string)
	// Stored learns that a reply's record is in ZooKeeper. An earlier shim leaves that to the next round.
	Stored(record string)
}

// Server answers the shims that know its token.
type Server struct {
	Token   string
	Planner Planner
	// Lines takes those that shims offer.
	Lines *relay.Lines
	Log   *slog.Logger
}

// Serve answers connections until the context ends. Then it closes them and the listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	accept(ctx, listener, s.Log, func(conn net.Conn) {
		calls := &roundCalls{server: s, session: session{conn: conn, limits: roundLimits, log: s.Log}}
		calls.refused = func(cause string) {
			s.Log.Warn("refused a bridge request", "from", conn.RemoteAddr().String(), "error", cause)
		}
		calls.run(ctx, wire.NewOptimizerProcessor(calls))
	})
}

// A stranger gets little time. The shim connects anew for each round, so a quiet connection has been abandoned.
var roundLimits = limits{requestBytes: MaxRequestBytes, hello: 2 * time.Second, idle: 30 * time.Second}

// accept serves each connection in a goroutine of its own, until the context ends.
func accept(ctx context.Context, listener net.Listener, log *slog.Logger, serve func(net.Conn)) {
	var sessions sync.WaitGroup
	defer sessions.Wait()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Such as running out of file descriptors, which passes as idle sessions time out.
			log.Warn("cannot accept a connection", "address", listener.Addr().String(), "error", err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		sessions.Go(func() {
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			defer func() { _ = conn.Close() }()
			serve(conn)
		})
	}
}
