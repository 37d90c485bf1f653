package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

func explainCommand() *cobra.Command {
	var where location
	var nodes bool
	command := &cobra.Command{
		Use:     "explain [TOPOLOGY]",
		Short:   "Say where a topology's executors run, and why",
		Long:    "Say where a topology's executors run, and why. TOPOLOGY is a name or an id; without it, all are explained.",
		Example: "  stormvane explain word-count --storm-home /opt/storm",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if nodes && len(args) > 0 {
				return badInputf("--nodes takes no topology")
			}
			client, err := where.Connect()
			if err != nil {
				return err
			}
			switch ctx := command.Context(); {
			case nodes:
				return shown(command, printConsolidation)(client.Consolidation(ctx))
			case len(args) == 0:
				return shown(command, printExplanations)(client.ExplainAll(ctx))
			default:
				return shown(command, printExplanation)(client.Explain(ctx, args[0]))
			}
		},
	}
	where.addOptimizerFlags(command)
	command.Flags().BoolVar(&nodes, "nodes", false, "instead, classify the nodes, and say what consolidation does about them")
	addJSONFlag(command)
	return command
}

func printExplanations(p *page, all []api.Explanation) {
	if len(all) == 0 {
		p.line("The optimizer knows of no topology.")
	}
	for i, e := range all {
		if i > 0 {
			p.line("")
		}
		printExplanation(p, e)
	}
}

func printExplanation(p *page, e api.Explanation) {
	p.line("%s (%s): %s", e.Name, e.ID, e.Status)
	p.line("%s", strings.TrimSpace(fmt.Sprintf("State: %s. %s", e.Health.State, describeHealth(e.Health))))
	if e.Goal != nil {
		p.line("%s", describeGoal(*e.Goal))
	}
	for _, sentence := range describeDismissals(&e.Topology) {
		p.line("%s", sentence)
	}
	if len(e.Workers) > 0 {
		p.line("")
		p.line("Workers, as Nimbus reports them:")
		p.workers("  ", e.Workers)
	}
	p.line("")
	if printMeasurements(p, e); e.Forecast != nil {
		printInputForecast(p, e.Forecast)
	}
	if e.Advice != nil {
		p.line("")
		printAdvice(p, e.Advice)
	}
	if e.Scaling != nil {
		p.line("")
		printScaling(p, e.Scaling)
	}
	if len(e.SpareTasks) > 0 {
		p.line("")
		p.line("Tasks:")
		p.bullets("  ", e.SpareTasks)
	}
	if e.Tuning != nil {
		p.line("")
		printTuned(p, *e.Tuning)
	}
	if e.Action != nil {
		p.line("")
		p.line("%s", describeAction(*e.Action))
	}
	if len(e.Reasons) > 0 {
		p.line("")
		p.line("The last round changed nothing:")
		p.bullets("  ", e.Reasons)
	}
	p.line("")
	if len(e.History) == 0 {
		p.line("No change since the optimizer started. `stormvane history` has the earlier ones.")
	}
	for i, event := range e.History {
		p.line("%s  %s", event.Time.Local().Format(time.DateTime), headline(event))
		p.bullets("  ", event.Reasons)
		// The latest plan that was applied is the table above.
		if len(event.Started) > 0 && (event.State != api.Applied || i < len(e.History)-1) {
			p.line("  Stormvane's new workers:")
			p.workers("    ", event.Started)
		}
		if len(event.Theirs) > 0 {
			p.line("  All workers after the other scheduler's round:")
			p.workers("    ", event.Theirs)
		}
	}
}

func headline(event api.Event) string {
	if event.State == api.ByShim {
		return "the shim acted without the optimizer"
	}
	what := string(event.Outcome)
	if event.Strategy != "" {
		what += " by " + event.Strategy
	}
	return fmt.Sprintf("round %d: %s (%s)", event.Round, what, event.State)
}
