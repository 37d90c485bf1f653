package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

const consentHelp = "the owner's word that the spouts resume from committed offsets, " +
	"that what the bolts hold in memory may be lost, and that the tuples are serializable"

func scaleCommand() *cobra.Command {
	var request api.ScaleRequest
	command := &cobra.Command{
		Use:   "scale TOPOLOGY",
		Short: "Have the autoscaler take a topology to a throughput, or keep it up with its input",
		Long: "Show what the autoscaler would do for a goal. With --apply it acts on the topology from then on, whatever stormvane.autoscale\n" +
			"says, until --forget. Without --target, the goal is to keep up with the input. The goal outlasts restarts and failover.",
		Example: "  stormvane scale word-count --target 50000 --storm-home /opt/storm\n" +
			"  stormvane scale word-count --latency-ms 500 --owner-agrees --storm-home /opt/storm --apply\n" +
			"  stormvane scale word-count --forget --storm-home /opt/storm --apply",
		Args: cobra.ExactArgs(1),
		PreRunE: func(command *cobra.Command, _ []string) error {
			if err := request.Validate(); err != nil {
				return badInput(err)
			}
			if command.Flags().Changed("target") && request.Target == 0 {
				return badInputf("the target must be above zero: leave it out to keep up with the input")
			}
			if request.Forget && request != (api.ScaleRequest{Forget: true, Apply: request.Apply}) {
				return badInputf("--forget takes no goal")
			}
			return nil
		},
	}
	ask(command, printScale, func(ctx context.Context, client *api.Client, args []string) (api.Scale, error) {
		result, err := client.Scale(ctx, args[0], request)
		if err == nil && request.Apply {
			err = client.AwaitGoal(ctx, &result.Goal)
		}
		return result, err
	})
	flags := command.Flags()
	flags.Float64Var(&request.Target, "target", 0, "the `tuples` a second that its spouts should emit together")
	flags.Float64Var(&request.LatencyMillis, "latency-ms", 0, "the most complete latency, in `milliseconds`")
	flags.StringVar(&request.Policy, "policy", "", "`name`: rate, rules, doubling or a plugin (default from the settings)")
	flags.BoolVar(&request.Consent, "owner-agrees", false,
		"let a copy with more tasks take over, or one worker become several: "+consentHelp)
	flags.BoolVar(&request.Forget, "forget", false, "drop the goal, and leave the topology to its settings")
	flags.BoolVar(&request.Apply, "apply", false, "set the goal")
	return command
}

func printScale(p *page, s api.Scale) {
	if s.Scaling != nil {
		printScaling(p, s.Scaling)
		p.line("")
	}
	switch {
	case !s.Applied:
		p.line("Nothing was changed. Add --apply to order this.")
	case s.Goal.Since.IsZero():
		p.line("%s is left to its settings again, at the size that it has.", s.Goal.Topology)
	default:
		p.line("%s `stormvane explain %s` shows how it gets on.", describeGoal(s.Goal), s.Goal.Topology)
	}
}

func describeGoal(g api.Goal) string {
	if g.Target > 0 {
		return fmt.Sprintf("The autoscaler keeps %s at %g tuples a second.", g.Topology, g.Target)
	}
	return fmt.Sprintf("The autoscaler keeps %s up with its input.", g.Topology)
}

func printScaling(p *page, s *api.Scaling) {
	if s.Wanted.Executors == nil {
		p.line("Autoscaling (%s, by %s) proposes nothing:", s.Mode, s.Policy)
	} else {
		p.line("Autoscaling (%s, by %s) proposes %s:", s.Mode, s.Policy, s.Wanted.Changes(s.Size))
	}
	for _, f := range s.Findings {
		p.line("  - %s", f.Text)
	}
	p.bullets("  ", s.Reasons)
}
