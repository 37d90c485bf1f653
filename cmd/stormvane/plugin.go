package main

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/daemon/supervised"
)

func pluginCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plugin",
		Short: "List, write, check and switch to plugins",
		Example: "  stormvane plugin new mine ./mine\n" +
			"  stormvane plugin check ./mine/mine\n" +
			"  stormvane plugin list --storm-home /opt/storm\n" +
			"  stormvane plugin use mine --storm-home /opt/storm --apply",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return badInputf("say one of list, new, check and use: see `stormvane plugin --help`")
		},
	}
	command.AddCommand(pluginListCommand(), pluginNewCommand(), pluginCheckCommand(), pluginUseCommand())
	return command
}

// pluginLog shows on standard error what plugins print.
func pluginLog(command *cobra.Command) *slog.Logger { return supervised.Logger(command.ErrOrStderr()) }
