package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

type useResult struct {
	Strategy string `json:"strategy"`
	// Configured is what storm.yaml gives.
	Configured string `json:"configured"`
	Applied    bool   `json:"applied"`
}

func pluginUseCommand() *cobra.Command {
	var where location
	var apply bool
	command := &cobra.Command{
		Use:   "use NAME",
		Short: "Switch the running default strategy",
		Long: "Switch the strategy for topologies that name none, to a plugin or a built-in. No running worker moves.\n" +
			"The choice outlasts restarts and failover, and overrides stormvane.strategy until you use the one named there.",
		Example: "  stormvane plugin use mine --storm-home /opt/storm --apply",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			client, err := where.connect()
			if err != nil {
				return err
			}
			choice, err := client.UseStrategy(command.Context(), args[0], apply)
			if err == nil && apply {
				err = awaitChoice(command.Context(), client, choice.Name)
			}
			if err != nil {
				return err
			}
			return show(command, useResult{Strategy: choice.Name, Configured: choice.Configured, Applied: apply}, printUse)
		},
	}
	where.addOptimizerFlags(command)
	command.Flags().BoolVar(&apply, "apply", false, "make the switch")
	addJSONFlag(command)
	return command
}

// awaitChoice returns once a round has shown the choice in the record.
func awaitChoice(ctx context.Context, client *api.Client, name string) error {
	var choice api.Choice
	err := watchStatus(ctx, client, func(status api.Status) bool {
		choice = status.Choice
		return !choice.Pending
	})
	if err == nil && choice.Name != name {
		err = errNotRecorded
	}
	return err
}

func printUse(p *page, r useResult) {
	if !r.Applied {
		p.line("%s would place the topologies that name no strategy. Nothing was changed. Add --apply to order this.", r.Strategy)
		return
	}
	p.line("%s", describeChoice(api.Choice{Name: r.Strategy, Configured: r.Configured}))
	p.line("Running workers stay where they are. `storm rebalance` places a topology afresh.")
}
