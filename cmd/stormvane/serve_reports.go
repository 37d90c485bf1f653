package main

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"

	"github.com/stormvane/stormvane/bridge"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer"
)

// serveReports runs until the context ends, if the admin has given it an address. It always uses TLS.
func serveReports(ctx context.Context, o *optimizer.Optimizer, config settings.Config, log *slog.Logger) error {
	if config.ReportsAddress == "" {
		return nil
	}
	identity, err := bundle.LoadIdentity(datadir.Dir(config.DataDir))
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.ReportsAddress)
	if err != nil {
		return err
	}
	log.Info("taking workers' reports", "address", listener.Addr().String())
	(&bridge.ReportServer{Token: identity.Token, Collector: o, Log: log}).Serve(ctx, tls.NewListener(listener, identity.TLS()))
	return nil
}
