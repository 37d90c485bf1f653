package main

import (
	"cmp"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/daemon/server"
	"github.com/stormvane/stormvane/internal/settings"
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
				return server.AsChild(ctx, command.InOrStdin(), command.OutOrStdout(), command.ErrOrStderr())
			}
			config, err := where.Config()
			if err != nil {
				return err
			}
			config.OptimizerAddress = cmp.Or(flags.OptimizerAddress, config.OptimizerAddress)
			config.HTTPAddress = cmp.Or(flags.HTTPAddress, config.HTTPAddress)
			config.ReportsAddress = cmp.Or(flags.ReportsAddress, config.ReportsAddress)
			config.TLSCertFile = cmp.Or(flags.TLSCertFile, config.TLSCertFile)
			config.TLSKeyFile = cmp.Or(flags.TLSKeyFile, config.TLSKeyFile)
			return server.Separately(ctx, config, slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil)))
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
