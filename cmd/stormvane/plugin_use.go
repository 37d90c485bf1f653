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
	var apply bool
	command := &cobra.Command{
		Use:   "use NAME",
		Short: "Switch the running default strategy",
		Long: "Switch the strategy for topologies that name none, to a plugin or a built-in. No running worker moves.\n" +
			"The choice outlasts restarts and failover, and overrides stormvane.strategy until you use the one named there.",
		Example: "  stormvane plugin use mine --storm-home /opt/storm --apply",
		Args:    cobra.ExactArgs(1),
	}
	ask(command, printUse, func(ctx context.Context, client *api.Client, args []string) (useResult, error) {
		choice, err := client.UseStrategy(ctx, args[0], apply)
		if err == nil && apply {
			err = client.AwaitChoice(ctx, choice.Name)
		}
		return useResult{Strategy: choice.Name, Configured: choice.Configured, Applied: apply}, err
	})
	command.Flags().BoolVar(&apply, "apply", false, "make the switch")
	return command
}

func printUse(p *page, r useResult) {
	if !r.Applied {
		p.line("%s would place the topologies that name no strategy. Nothing was changed. Add --apply to order this.", r.Strategy)
		return
	}
	p.line("%s", describeChoice(api.Choice{Name: r.Strategy, Configured: r.Configured}))
	p.line("Running workers stay where they are. `storm rebalance` places a topology afresh.")
}
