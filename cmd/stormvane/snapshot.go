package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

func snapshotCommand() *cobra.Command {
	var where location
	var round int
	command := &cobra.Command{
		Use:   "snapshot [FILE]",
		Short: "Save what a round saw, for `stormvane plan` to replay",
		Long:  "Save what a round saw, for `stormvane plan` to replay. Without FILE it goes to standard output.",
		Example: "  stormvane snapshot cluster.json --storm-home /opt/storm\n" +
			"  stormvane snapshot --round 17 > placing.json",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			client, err := where.Connect()
			if err != nil {
				return err
			}
			content, err := client.Snapshot(command.Context(), round)
			if err != nil {
				return err
			}
			if len(args) == 0 || args[0] == "-" {
				_, err = command.OutOrStdout().Write(content)
			} else if err = os.WriteFile(args[0], content, 0o644); err == nil {
				_, err = fmt.Fprintln(command.ErrOrStderr(), "Saved", args[0])
			}
			return err
		},
	}
	where.addOptimizerFlags(command)
	command.Flags().IntVar(&round, "round", 0, "a recent round that changed something, by the `number` that explain shows (default the latest round)")
	command.Flags().Bool("json", true, "accepted for symmetry: a snapshot is always JSON")
	return command
}
