package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

type undrainResult struct {
	Host    string `json:"host"`
	Applied bool   `json:"applied"`
}

func undrainCommand() *cobra.Command {
	var apply bool
	command := &cobra.Command{
		Use:   "undrain HOST",
		Short: "Open a drained host to new workers again",
		Long: "Open a drained host to new workers again. It takes them at once, even if Storm blacklisted it for having been away.\n" +
			"Workers that have moved stay where they are, until relocation evens the hosts out: see `stormvane advice`.",
		Example: "  stormvane undrain node-7 --storm-home /opt/storm --apply",
		Args:    cobra.ExactArgs(1),
	}
	ask(command, printUndrain, func(ctx context.Context, client *api.Client, args []string) (undrainResult, error) {
		result := undrainResult{Host: args[0], Applied: apply}
		if !apply {
			return result, requireDrained(ctx, client, result.Host)
		}
		if _, err := client.Undrain(ctx, result.Host); err != nil {
			return result, err
		}
		return result, client.AwaitUndrain(ctx, result.Host)
	})
	command.Flags().BoolVar(&apply, "apply", false, "end the drain")
	return command
}

func requireDrained(ctx context.Context, client *api.Client, host string) error {
	status, err := client.Status(ctx)
	switch {
	case err != nil:
		return err
	case status.LastRound == nil:
		return errors.New("the optimizer has seen no round, so it knows of no drain: run this on the leading Nimbus")
	case !slices.ContainsFunc(status.Drains, func(d api.Drain) bool { return d.Host == host }):
		return badInputf("%q is not drained: `stormvane status` lists the hosts that are", host)
	default:
		return nil
	}
}

func printUndrain(p *page, r undrainResult) {
	if r.Applied {
		p.line("%s takes new workers again.", r.Host)
	} else {
		p.line("%s would take new workers again. Nothing was changed. Add --apply to order this.", r.Host)
	}
}
