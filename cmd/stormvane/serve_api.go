package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/daemon/listen"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer"
)

// serveAPI runs until the context ends. If the configured address cannot be had, it takes
// any loopback port, so that the commands still work and can say what is wrong.
func serveAPI(ctx context.Context, o *optimizer.Optimizer, config settings.Config, log *slog.Logger) error {
	dir := datadir.Dir(config.DataDir)
	token, err := dir.EnsureToken(datadir.APIToken)
	if err != nil {
		return err
	}
	certFile := config.TLSCertFile
	listener, refusal := listen.TCP(ctx, config.HTTPAddress, certificateIn(config))
	if refusal != nil {
		if listener, err = listen.TCP(ctx, listen.AnyLoopbackPort, listen.Certificate{}); err != nil {
			return err
		}
		certFile = ""
		o.Warn(fmt.Sprintf("The API is on %s, because stormvane.http.address cannot be used: %v.", listener.Addr(), refusal))
	}
	defer func() { _ = listener.Close() }()
	if certFile != "" {
		if certFile, err = filepath.Abs(certFile); err != nil {
			return err
		}
	}
	withdraw, err := dir.Announce(reachableAt(listener.Addr()), certFile)
	if err != nil {
		return err
	}
	defer withdraw()

	log.Info("serving the API", "address", listener.Addr().String())
	server := &http.Server{
		Handler: o.Handler(token), ReadHeaderTimeout: 5 * time.Second, WriteTimeout: time.Minute, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func reachableAt(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprint("127.0.0.1:", tcp.Port)
	}
	return address.String()
}
