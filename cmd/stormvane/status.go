package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/assess"
	"github.com/stormvane/stormvane/internal/api"
)

func statusCommand() *cobra.Command {
	var where location
	var cluster assess.Access
	command := &cobra.Command{
		Use:   "status",
		Short: "Show the optimizer and its topologies, or assess any Storm cluster",
		Long: "Show the optimizer, and each topology with its rate, bottleneck and headroom.\n" +
			"With --nimbus or --ui, ask Storm instead, and go by its own statistics.\n" +
			"That only reads, and needs nothing installed on the cluster.",
		Example: "  stormvane status --storm-home /opt/storm\n" +
			"  stormvane status --nimbus nimbus-1,nimbus-2\n" +
			"  stormvane status --ui http://storm-ui:8080",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			reader, err := cluster.Reader(command.Flags().Changed("nimbus"), command.Flags().Changed("ui"))
			if err != nil {
				return badInput(err)
			}
			if reader != nil {
				return shown(command, printAssessment)(assess.Cluster(command.Context(), reader))
			}
			client, err := where.Connect()
			if err != nil {
				return err
			}
			return shown(command, printStatus)(client.Status(command.Context()))
		},
	}
	where.addOptimizerFlags(command)
	addAccessFlags(command, &cluster)
	addJSONFlag(command)
	return command
}

func printStatus(p *page, s api.Status) {
	p.line("Optimizer %s, up for %s.", s.Version, time.Since(s.Started).Round(time.Second))
	if round := s.LastRound; round == nil {
		p.line("%s", s.Stale)
	} else {
		if s.Stale != "" {
			p.line("Warning: %s", s.Stale)
		}
		p.line("Round %d ran %s ago and took %.1f ms. Strategy %s, packing %s. Rounds that fell back: %d.",
			round.Number, age(round.AgeSecs), round.Millis, s.Strategy, s.Packing, s.Fallbacks)
		p.line("Supervisors: %d. Slots in use: %d of %d.", s.Supervisors, s.UsedSlots, s.Slots)
	}
	if s.Choice.Name != s.Choice.Configured {
		p.line("%s", describeChoice(s.Choice))
	}
	if s.ShadowOf != "" {
		p.line("Shadow mode: %s decides, and Stormvane's plans are only recorded.", s.ShadowOf)
	}
	if s.PlacedBy != "" {
		p.line("%s places the workers. Stormvane measures, resizes and tunes.", s.PlacedBy)
	}
	for _, drain := range s.Drains {
		p.line("%s", describeDrain(drain))
	}
	if printHosts(p, s.Hosts); s.ConsolidationAdvised {
		p.line("Consolidation would move workers or release hosts. `stormvane explain --nodes` says which.")
	}
	for _, pause := range s.Pauses {
		p.line("%s", describePause(pause))
	}
	for _, goal := range s.Goals {
		if !goal.Since.IsZero() {
			p.line("%s", describeGoal(goal))
		}
	}
	for _, action := range s.Actions {
		p.line("%s", describeAction(action))
	}
	if reports := describeReports(s.Reports); reports != "" {
		p.line("%s", reports)
	}
	for _, warning := range s.Warnings {
		p.line("Warning: %s", warning)
	}
	if len(s.Topologies) == 0 {
		return
	}
	rows := [][]string{{"TOPOLOGY", "STATE", "WORKERS", "EXECUTORS", "WAITING", "TUPLES/S", "BOTTLENECK", "HEADROOM", "AGE", "STATUS"}}
	for _, t := range s.Topologies {
		counts := []string{t.Name, string(t.Health.State), fmt.Sprint(t.WorkerCount), fmt.Sprint(t.Executors), fmt.Sprint(t.Waiting)}
		measured := "-"
		if t.Load != nil {
			measured = age(t.Load.AgeSecs)
		}
		rows = append(rows, slices.Concat(counts, loadColumns(t.Load), []string{measured, t.Status}))
	}
	p.line("")
	p.table("", rows)
	if notes := loadNotes(s.Topologies); len(notes) > 0 {
		p.line("")
		p.bullets("", notes)
	}
}
