package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

type pauseResult struct {
	// Topology is empty for all.
	Topology string `json:"topology,omitempty"`
	Paused   bool   `json:"paused"`
}

func pauseCommand() *cobra.Command {
	return withPauseRun(true, &cobra.Command{
		Use:   "pause [TOPOLOGY]",
		Short: "Stop Stormvane from moving live workers, of one topology or of all",
		Long: "Stop relocation, autoscaling and drains from restarting live workers, of one topology or of all. It acts at once, and lasts,\n" +
			"through restarts and failover, until `stormvane resume`. New topologies are still placed,\n" +
			"and lost workers replaced, even where their executors have to join the surviving workers.",
		Example: "  stormvane pause --storm-home /opt/storm\n  stormvane pause word-count --storm-home /opt/storm",
	})
}

func resumeCommand() *cobra.Command {
	return withPauseRun(false, &cobra.Command{
		Use:     "resume [TOPOLOGY]",
		Short:   "End a pause",
		Long:    "End the pause of one topology or, without a name, the pause of all. It acts at once.",
		Example: "  stormvane resume --storm-home /opt/storm",
	})
}

func withPauseRun(paused bool, command *cobra.Command) *cobra.Command {
	command.Args = cobra.MaximumNArgs(1)
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 && args[0] == "" {
			return badInputf("the topology's name is empty: leave it out to mean all")
		}
		return nil
	}
	ask(command, printPause, func(ctx context.Context, client *api.Client, args []string) (pauseResult, error) {
		order := client.Resume
		if paused {
			order = client.Pause
		}
		pause, err := order(ctx, strings.Join(args, ""))
		if err == nil {
			err = client.AwaitPause(ctx, pause.Topology, paused)
		}
		return pauseResult{Topology: pause.Topology, Paused: paused}, err
	})
	return command
}

func printPause(p *page, r pauseResult) {
	if r.Paused {
		p.line("Paused %s. No live worker moves until `%s`.", whom(r.Topology), strings.TrimSpace("stormvane resume "+r.Topology))
	} else {
		p.line("The pause of %s has ended.", whom(r.Topology))
	}
}

func describePause(pause api.Pause) string {
	return fmt.Sprintf("Moves are paused for %s, since %s.", whom(pause.Topology), when(pause.Since))
}

func whom(topology string) string { return cmp.Or(topology, "all topologies") }
