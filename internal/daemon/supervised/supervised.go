// Package supervised is the optimizer's side of being the shim's child.
//
// The shim writes one line of JSON to standard input. The child answers on standard output with
// "stormvane-bridge ADDRESS TOKEN", and exits when standard input closes. Nothing of this touches
// the disk, so a full one cannot stop scheduling. Every later release must keep to it.
package supervised

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"

	"github.com/stormvane/stormvane/internal/daemon/listen"
)

// Child is what the shim told this process, and where the shim will call.
type Child struct {
	StormHome string            `json:"storm_home"`
	Settings  map[string]string `json:"settings"`
	Listener  net.Listener      `json:"-"`
	Token     string            `json:"-"`
}

// Start does the handshake. The context that it returns ends when standard input closes.
func Start(ctx context.Context, stdin io.Reader, stdout io.Writer) (context.Context, Child, error) {
	dieWithParent()
	child := Child{Token: rand.Text()}
	err := json.NewDecoder(stdin).Decode(&child)
	if err != nil {
		return nil, child, fmt.Errorf("cannot read the shim's settings from standard input: %w", err)
	}
	if child.Listener, err = listen.TCP(ctx, listen.AnyLoopbackPort, listen.Certificate{}); err != nil {
		return nil, child, err
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, stdin)
	}()
	_, err = fmt.Fprintf(stdout, "stormvane-bridge %s %s\n", child.Listener.Addr(), child.Token)
	return ctx, child, err
}

// Logger writes lines that start with their level. The shim copies them into Nimbus's log, which adds the time.
func Logger(stderr io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}}))
}
