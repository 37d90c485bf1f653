// Package bridge serves scheduling rounds to the shim over Thrift, as bridge.thrift defines them.
package bridge

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/exchange"
)

// MaxRequestBytes is the size limit of a round. A cluster of 30,000 executors needs under 2 MiB.
const MaxRequestBytes = 64 << 20

// Planner answers rounds. It may be called from several goroutines.
type Planner interface {
	Plan(request *exchange.Request) (exchange.Reply, error)
	// StandBy learns which Nimbus leads, from one that runs no rounds.
	StandBy(leader string)
}

// Server answers the shims that know its token.
type Server struct {
	Token   string
	Planner Planner
	Log     *slog.Logger
}

// Serve answers connections until the context ends. Then it closes them and the listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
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
			s.Log.Warn("cannot accept a bridge connection", "error", err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		sessions.Go(func() {
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			(&session{server: s, conn: conn}).run(ctx)
		})
	}
}
