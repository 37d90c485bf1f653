package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/bridge"
	"github.com/stormvane/stormvane/internal/daemon/datadir"
	"github.com/stormvane/stormvane/internal/daemon/listen"
	"github.com/stormvane/stormvane/internal/daemon/supervised"
	"github.com/stormvane/stormvane/internal/daemon/version"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/plugins/host"
)

func serveCommand() *cobra.Command {
	var where location
	var flags settings.Config
	var isChild bool
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the optimizer",
		Long: "Run the optimizer. The shim in Nimbus does this by itself, unless stormvane.optimizer.address is set.\n" +
			"Flags override the settings in storm.yaml.",
		Example: "  stormvane serve --storm-home /opt/storm\n" +
			"  stormvane serve --data-dir /var/lib/stormvane --listen 127.0.0.1:7626",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if isChild {
				return serveAsChild(ctx, command)
			}
			config, err := where.config()
			if err != nil {
				return err
			}
			config.OptimizerAddress = cmp.Or(flags.OptimizerAddress, config.OptimizerAddress)
			config.HTTPAddress = cmp.Or(flags.HTTPAddress, config.HTTPAddress)
			config.ReportsAddress = cmp.Or(flags.ReportsAddress, config.ReportsAddress)
			config.TLSCertFile = cmp.Or(flags.TLSCertFile, config.TLSCertFile)
			config.TLSKeyFile = cmp.Or(flags.TLSKeyFile, config.TLSKeyFile)
			return serveSeparately(ctx, config, slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil)))
		},
	}
	where.addOptimizerFlags(command)
	where.addPluginFlag(command)
	command.Flags().StringVar(&flags.OptimizerAddress, "listen", "", "`HOST:PORT` for the shim (default stormvane.optimizer.address)")
	command.Flags().StringVar(&flags.HTTPAddress, "http-address", "", "`HOST:PORT` for the API (default stormvane.http.address)")
	command.Flags().StringVar(&flags.ReportsAddress, "reports-address", "", "`HOST:PORT` for workers' reports (default stormvane.reports.address)")
	command.Flags().StringVar(&flags.TLSCertFile, "tls-cert", "", "PEM certificate `file` (default stormvane.tls.cert.file)")
	command.Flags().StringVar(&flags.TLSKeyFile, "tls-key", "", "PEM key `file` (default stormvane.tls.key.file)")
	command.Flags().BoolVar(&isChild, "supervised", false, "run as the shim's child")
	_ = command.Flags().MarkHidden("supervised")
	return command
}

func serveAsChild(ctx context.Context, command *cobra.Command) error {
	ctx, child, err := supervised.Start(ctx, command.InOrStdin(), command.OutOrStdout())
	if err != nil {
		return err
	}
	// Each round checks the strategy's name, so the first need not wait for a look at the plugin folder.
	source := ownSource()
	source.Values, source.StormHome, source.Plugins = child.Settings, child.StormHome, nil
	serve(ctx, settings.Parse(source), child.Listener, child.Token, supervised.Logger(command.ErrOrStderr()))
	return nil
}

func serveSeparately(ctx context.Context, config settings.Config, log *slog.Logger) error {
	if config.OptimizerAddress == "" {
		return badInputf("say where to listen with --listen, or with stormvane.optimizer.address in storm.yaml")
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
	plugins := hosted{Host: host.New(pluginFolder(config.PluginDir, log)), dir: config.PluginDir}
	o := optimizer.New(optimizer.Options{
		Round: newRound(), Now: time.Now, Log: log, DataDir: config.DataDir, Plugins: plugins, Scalers: plugins.Scalers,
	})
	log.Info("serving rounds", "version", version.Version, "address", listener.Addr().String())
	// A slow disk or name server must not hold up the first round.
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(func() { plugins.Run(ctx) })
	others.Go(func() { o.Run(ctx) })
	others.Go(func() {
		if err := serveReports(ctx, o, config, log); err != nil {
			o.Warn(fmt.Sprintf("Workers cannot report, so only Storm's own statistics are used: %v. See `stormvane doctor`.", err))
		}
	})
	others.Go(func() {
		if err := serveAPI(ctx, o, config, log); err != nil {
			o.Warn(fmt.Sprintf("The API is off, so status, explain and snapshot will not work: %v.", err))
		}
	})
	(&bridge.Server{Token: token, Planner: o, Log: log}).Serve(ctx, listener)
}

func certificateIn(config settings.Config) listen.Certificate {
	return listen.Certificate{CertFile: config.TLSCertFile, KeyFile: config.TLSKeyFile}
}
