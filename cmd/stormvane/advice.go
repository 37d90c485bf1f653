package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

func adviceCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "advice [TOPOLOGY]",
		Short: "List the changes that wait for your approval",
		Long: "List the changes that policies advise, each with its id, its gain, its cost, and the storm command that\n" +
			"would make it, where there is one. `advise` is another command, on engines and groupings.",
		Example: "  stormvane advice --storm-home /opt/storm",
		Args:    cobra.MaximumNArgs(1),
	}
	ask(command, printProposals, listAdvice)
	command.AddCommand(approveCommand(), dismissCommand())
	return command
}

func listAdvice(ctx context.Context, client *api.Client, args []string) (all api.Proposals, err error) {
	all, err = client.Advice(ctx)
	if all.Stale != "" {
		err = errors.New("no advice is known. " + withLocalTimes(all.Stale))
	}
	if err != nil || len(args) == 0 {
		return all, err
	}
	topology, err := client.Explain(ctx, args[0])
	all.Proposals = slices.DeleteFunc(all.Proposals, func(p api.Proposal) bool { return p.Topology != topology.Name })
	return all, err
}

func approveCommand() *cobra.Command {
	var wait bool
	var action api.Action
	command := &cobra.Command{
		Use:     "approve ID",
		Short:   "Carry out one piece of advice",
		Long:    "Carry out one piece of advice. It is measured afterwards, and undone if it does harm. No mode changes.",
		Example: "  stormvane advice approve autoscale-3f1c09d2a7b45e68 --storm-home /opt/storm --wait",
		Args:    cobra.ExactArgs(1),
		PostRunE: func(*cobra.Command, []string) error {
			if action.Stage == "abandoned" || action.Stage == "reverted" {
				return fmt.Errorf("action %s was %s", action.ID, action.Stage)
			}
			return nil
		},
	}
	ask(command, printApproved, func(ctx context.Context, client *api.Client, args []string) (_ api.Action, err error) {
		action, err = client.Approve(ctx, args[0])
		if err == nil && action.ID != "" {
			action, err = client.AwaitAction(ctx, action.Began, wait)
		}
		return action, err
	})
	command.Flags().BoolVar(&wait, "wait", false, "return only when the action has ended")
	return command
}

func dismissCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "dismiss ID",
		Short:   "Set one piece of advice aside for a day",
		Long:    "Set that policy's advice on that topology aside for a day. It can still be approved.",
		Example: "  stormvane advice dismiss relocate-3f1c09d2a7b45e68 --storm-home /opt/storm",
		Args:    cobra.ExactArgs(1),
	}
	ask(command, printDismissed, func(ctx context.Context, client *api.Client, args []string) (api.Proposal, error) {
		return client.Dismiss(ctx, args[0])
	})
	return command
}

func printProposals(p *page, all api.Proposals) {
	if len(all.Proposals) == 0 {
		p.line("No advice waits. `stormvane explain` says why each topology is left as it is.")
		return
	}
	for _, proposal := range all.Proposals {
		p.line("%s  %s", proposal.ID, cmp.Or(proposal.Topology, "(hosts)"))
		rows := [][]string{
			{"Change:", proposal.Change}, {"Gain:", proposal.Benefit}, {"Cost:", proposal.Cost},
			{"By hand:", proposal.Command}, {"Held back:", proposal.Obstacle},
		}
		if !proposal.DismissedUntil.IsZero() {
			rows = append(rows, []string{"Dismissed:", "until " + when(proposal.DismissedUntil)})
		}
		p.table("  ", slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
		p.line("")
	}
	p.line("`stormvane advice approve ID` carries one out, and `stormvane advice dismiss ID` sets it aside.")
}

func printApproved(p *page, a api.Action) {
	if a.ID == "" {
		p.line("Tuning acts on %s from now on. `stormvane tune %[1]s --wait` follows its search.", a.Topology)
	} else {
		printOrdered(p, a)
	}
}

func printDismissed(p *page, proposal api.Proposal) {
	p.line("The advice to %s %s is dismissed until %s.", proposal.Policy, cmp.Or(proposal.Topology, "hosts"),
		when(proposal.DismissedUntil))
}
