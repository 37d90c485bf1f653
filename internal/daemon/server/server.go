// Package server wires the optimizer to its listeners: for the shim, for the API, and for workers' reports.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/stormvane/stormvane/bridge"
	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/daemon/listen"
	"github.com/stormvane/stormvane/internal/daemon/relay"
	"github.com/stormvane/stormvane/internal/daemon/supervised"
	"github.com/stormvane/stormvane/internal/daemon/version"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/install/bundle"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/plugins/host"
)

// AsChild serves the shim that has started this process.
func AsChild(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) error {
	ctx, child, err := supervised.Start(ctx, stdin, stdout)
	if err != nil {
		return err
	}
	// Each round checks the strategy's name, so the first need not wait for a look at the plugin folder.
	source := catalog.OwnSource()
	source.Values, source.StormHome, source.Plugins = child.Settings, child.StormHome, nil
	serve(ctx, settings.Parse(source), child.Listener, child.Token, supervised.Logger(stderr))
	return nil
}

// Separately serves any shim that has the token, until the context ends.
func Separately(ctx context.Context, config settings.Config, log *slog.Logger) error {
	if config.OptimizerAddress == "" {
		return input.Badf("say where to listen with --listen, or with stormvane.optimizer.address in storm.yaml")
	}
	for _, problem := range config.Problems {
		log.Warn(problem)
	}
	token, err := datadir.Dir(config.DataDir).EnsureToken(datadir.BridgeToken)
	if err != nil {
		return err
	}
	listener, err := listen.TCP(ctx, config.OptimizerAddress, certificateIn(config))
	if err != nil {
		return fmt.Errorf("cannot listen for the shim: %w", err)
	}
	serve(ctx, config, listener, token, log)
	return nil
}

func serve(ctx context.Context, config settings.Config, listener net.Listener, token string, log *slog.Logger) {
	plugins := catalog.Hosted{Host: host.New(catalog.Folder(config.PluginDir, log)), Dir: config.PluginDir}
	o := optimizer.New(optimizer.Options{
		Round: catalog.Round(), Now: time.Now, Log: log, DataDir: config.DataDir, Plugins: plugins, Scalers: plugins.Scalers,
	})
	log.Info("serving rounds", "version", version.Version, "address", listener.Addr().String())
	// A slow disk or name server must not hold up the first round.
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(func() { plugins.Run(ctx) })
	others.Go(func() { o.Run(ctx) })
	lines, dir := relay.NewLines(), datadir.Dir(config.DataDir)
	identity := sync.OnceValues(func() (bundle.Identity, error) { return bundle.EnsureIdentity(dir) })
	others.Go(func() {
		if err := relay.SocketIn(dir).Serve(ctx, lines); err != nil {
			o.Warn(fmt.Sprintf("The commands profile and doctor cannot call Nimbus: %v.", err))
		}
	})
	others.Go(func() {
		if err := serveReports(ctx, o, config, identity, log); err != nil {
			o.Warn(fmt.Sprintf("Workers cannot report, so only Storm's own statistics are used: %v. "+
				"See `stormvane doctor`.", err))
		}
	})
	others.Go(func() {
		if err := serveAPI(ctx, o, config, identity, log); err != nil {
			o.Warn(fmt.Sprintf("The API is off, so status, explain and snapshot will not work: %v.", err))
		}
	})
	(&bridge.Server{Token: token, Planner: o, Lines: lines, Log: log}).Serve(ctx, listener)
}

func certificateIn(config settings.Config) listen.Certificate {
	return listen.Certificate{CertFile: config.TLSCertFile, KeyFile: config.TLSKeyFile}
}

// serveAPI runs until the context ends. If the configured address cannot be had, it takes
// any loopback port, so that the commands still work and can say what is wrong.
func serveAPI(ctx context.Context, o *optimizer.Optimizer, config settings.Config, identity identitySource, log *slog.Logger) error {
	dir := datadir.Dir(config.DataDir)
	token, err := dir.EnsureToken(datadir.APIToken)
	if err != nil {
		return err
	}
	listener, certFile, refusal := listenForAPI(ctx, config, identity)
	if refusal != nil {
		listener, err = listen.TCP(ctx, listen.AnyLoopbackPort, listen.Certificate{})
		if err != nil {
			return err
		}
		certFile = ""
		o.Warn(fmt.Sprintf("The API is on %s, because stormvane.http.address cannot be used: %v.",
			listener.Addr(), refusal))
	}
	defer func() { _ = listener.Close() }()
	if certFile != "" {
		certFile, err = filepath.Abs(certFile)
		if err != nil {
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
		Handler: o.Handler(token), ReadHeaderTimeout: 5 * time.Second, WriteTimeout: time.Minute,
		IdleTimeout: time.Minute, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// identitySource makes the optimizer's identity when that is first needed.
type identitySource func() (bundle.Identity, error)

// listenForAPI shows the optimizer's own certificate beyond loopback, unless the admin has given it one.
func listenForAPI(ctx context.Context, config settings.Config, identity identitySource) (_ net.Listener, certFile string, err error) {
	listener, err := listen.TCP(ctx, config.HTTPAddress, certificateIn(config))
	if !errors.Is(err, listen.ErrNeedsTLS) {
		return listener, config.TLSCertFile, err
	}
	certFile = filepath.Join(config.DataDir, bundle.KeyFile)
	if _, err = identity(); err == nil {
		listener, err = listen.TCP(ctx, config.HTTPAddress, listen.Certificate{CertFile: certFile, KeyFile: certFile})
	}
	return listener, certFile, err
}

func reachableAt(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprint("127.0.0.1:", tcp.Port)
	}
	return address.String()
}

// serveReports runs until the context ends, if the admin has given it an address. It always uses TLS.
func serveReports(ctx context.Context, o *optimizer.Optimizer, config settings.Config, source identitySource, log *slog.Logger) error {
	if config.ReportsAddress == "" {
		return nil
	}
	identity, err := source()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.ReportsAddress)
	if err != nil {
		return err
	}
	log.Info("taking workers' reports", "address", listener.Addr().String())
	reports := bridge.ReportServer{Token: identity.Token, Certificate: identity.Pair.Certificate[0], Collector: o, Log: log}
	reports.Serve(ctx, tls.NewListener(listener, identity.TLS()))
	return nil
}
