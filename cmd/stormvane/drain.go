package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

func drainCommand() *cobra.Command {
	var request api.DrainRequest
	var pause time.Duration
	var wait bool
	var drain api.Drain
	command := &cobra.Command{
		Use:   "drain HOST",
		Short: "Close a host to new workers, and move its workers away a few at a time",
		Long: "Close a host to new workers, and move its workers away a few at a time. Without --apply it only shows the moves.\n" +
			"A drain lasts, through restarts and failover, until `stormvane undrain`.",
		Example: "  stormvane drain node-7 --storm-home /opt/storm --apply --wait",
		Args:    cobra.ExactArgs(1),
		PreRunE: func(*cobra.Command, []string) error {
			request.PauseSecs = int(pause.Round(time.Second).Seconds())
			return badInput(request.Validate())
		},
		PostRunE: func(*cobra.Command, []string) error {
			if drain.Refusal != "" {
				return fmt.Errorf("%s cannot be emptied, so nothing was ordered. With --force, what can move does", drain.Host)
			}
			if wait && drain.State == api.DrainBlocked {
				return fmt.Errorf("%s stays closed, but is not empty: %s", drain.Host, drain.Cause)
			}
			return nil
		},
	}
	ask(command, printDrain, func(ctx context.Context, client *api.Client, args []string) (api.Drain, error) {
		var err error
		drain, err = client.Drain(ctx, args[0], request)
		if err == nil && drain.State == api.DrainPending {
			command.PrintErrln("Waiting for Nimbus's next rounds.")
			drain, err = client.AwaitDrain(ctx, args[0], wait)
		}
		return drain, err
	})
	command.Flags().BoolVar(&request.Apply, "apply", false, "order the drain")
	command.Flags().BoolVar(&request.Force, "force", false, "also if the host is not listed or cannot be emptied; pinned workers move too")
	command.Flags().IntVar(&request.Batch, "batch", api.DefaultDrainBatch, "move this many `workers` at a time")
	command.Flags().DurationVar(&pause, "pause", api.DefaultDrainPauseSecs*time.Second, "wait this long between batches")
	command.Flags().BoolVar(&wait, "wait", false, "return only once Nimbus shows the host empty, or no worker can move")
	return command
}

func printDrain(p *page, d api.Drain) {
	p.line("%s", describeDrain(d))
	var rows [][]string
	for _, m := range slices.Concat(d.Moves, d.Stuck, d.Pinned) {
		fate := "goes to " + m.To
		if m.To == "" {
			fate = "stays: " + m.Reason
		}
		rows = append(rows, []string{fmt.Sprintf("%s:%d", m.Host, m.From.Port), m.Topology, fate})
	}
	p.table("  ", rows)
	if d.Refusal != "" {
		p.line("%s", d.Refusal)
	} else if d.State == api.DrainPlanned {
		p.line("Nothing was changed. Add --apply to order this.")
	}
}

func describeDrain(d api.Drain) string {
	staying := len(d.Stuck) + len(d.Pinned)
	switch d.State {
	case api.DrainPlanned:
		return fmt.Sprintf("Draining %s would restart %d of its %d workers elsewhere, %d at a time and %d s apart.",
			d.Host, len(d.Moves), len(d.Moves)+staying, d.Batch, d.PauseSecs)
	case api.DrainPending:
		return fmt.Sprintf("A change to the drain of %s is on its way into the record.", d.Host)
	case api.DrainEmpty:
		return fmt.Sprintf("%s is drained by action %s, and Nimbus shows it empty.", d.Host, d.ActionID)
	case api.DrainBlocked:
		return fmt.Sprintf("The drain of %s by action %s is blocked: %s. Workers still there: %d.", d.Host, d.ActionID, d.Cause, len(d.Moves)+staying)
	default:
		return fmt.Sprintf("%s is being emptied by action %s. Workers still to move: %d. Workers that cannot: %d.",
			d.Host, d.ActionID, len(d.Moves), staying)
	}
}
