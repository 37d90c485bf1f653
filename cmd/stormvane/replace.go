package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

func replaceCommand() *cobra.Command {
	var request api.ReplaceRequest
	var wait bool
	var result api.Replacement
	command := &cobra.Command{
		Use:   "replace TOPOLOGY",
		Short: "Have a copy with more tasks take over from a running topology",
		Long: "Submit a copy of a running topology with another parallelism, which a rebalance cannot raise beyond the tasks, and have it\n" +
			"take over. The original is killed only after the copy has processed tuples, and goes on otherwise.\n" +
			"The copy has a temporary name, until a second one takes over from it under the first name.",
		Example: "  stormvane replace word-count -e split=16 -e count=8 --workers 4 --storm-home /opt/storm --owner-agrees --apply --wait",
		Args:    cobra.ExactArgs(1),
		PreRunE: func(command *cobra.Command, _ []string) error {
			if err := request.Validate(); err != nil {
				return badInput(err)
			}
			if command.Flags().Changed("workers") && request.Workers == 0 {
				return badInputf("a topology needs a worker")
			}
			return nil
		},
		PostRunE: func(*cobra.Command, []string) error {
			if result.Action != nil && result.Action.Stage == "abandoned" {
				return fmt.Errorf("the replacement was abandoned, and %s goes on", result.Action.Topology)
			}
			return nil
		},
	}
	ask(command, printReplacement, func(ctx context.Context, client *api.Client, args []string) (api.Replacement, error) {
		var err error
		result, err = client.Replace(ctx, args[0], request)
		if err == nil && request.Apply {
			result.Action = &api.Action{}
			*result.Action, err = client.AwaitAction(ctx, result.Ordered, wait)
		}
		return result, err
	})
	flags := command.Flags()
	flags.StringToIntVarP(&request.Executors, "executors", "e", nil, "`COMPONENT=N`, which also gets as many tasks; may be repeated")
	flags.IntVarP(&request.Workers, "workers", "n", 0, "the copy's `number` of workers (default as now)")
	flags.StringVar(&request.Mode, "mode", "", "handover pauses for a moment, and overlap repeats tuples instead (default handover)")
	flags.BoolVar(&request.Consent, "owner-agrees", false, consentHelp)
	flags.BoolVar(&request.Apply, "apply", false, "order the replacement")
	flags.BoolVar(&wait, "wait", false, "return only when it has ended")
	return command
}

func printReplacement(p *page, r api.Replacement) {
	p.line("A copy of %s, with %s, takes over by %s.", r.Topology, r.To.Changes(r.From), r.Mode)
	if r.Action == nil {
		p.line("Nothing was changed. Add --apply to order this.")
	} else {
		printOrdered(p, *r.Action)
	}
}

func printOrdered(p *page, a api.Action) {
	if a.CooldownUntil.IsZero() {
		p.line("Action %s is at the stage %s. `stormvane history %s` follows it.", a.ID, a.Stage, a.Topology)
	} else {
		p.line("Action %s ended after %s: %s. %s", a.ID, a.Since.Sub(a.Began).Round(time.Second), a.Stage, strings.Join(a.Reasons, " "))
	}
}
