package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/profiler"
)

func profileCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "profile",
		Short: "Measure what components' tuples cost, into the library that `stormvane predict` reads",
		Example: "  stormvane profile run count --topology word-count --tuples words.jsonl --apply\n" +
			"  stormvane profile harvest --storm-home /opt/storm",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(profileRunCommand(), profileHarvestCommand(), profileListCommand(), profileImportCommand(), profileExportCommand())
	return command
}

// micros words a cost per tuple.
func micros(figure float64) string {
	if figure >= 1000 {
		return fmt.Sprintf("%.3g ms", figure/1000)
	}
	return fmt.Sprintf("%.3g µs", figure)
}

func profileHarvestCommand() *cobra.Command {
	var where location
	command := &cobra.Command{
		Use:     "harvest [TOPOLOGY...]",
		Short:   "Add what running topologies have been measured to cost, without touching them",
		Example: "  stormvane profile harvest --storm-home /opt/storm",
		RunE: func(command *cobra.Command, names []string) error {
			client, err := where.Connect()
			if err != nil {
				return err
			}
			library, err := where.Library()
			if err != nil {
				return err
			}
			results, err := profiler.HarvestAll(command.Context(), client, library, names)
			if results == nil {
				return err
			}
			return errors.Join(show(command, results, printHarvest), err)
		},
	}
	where.addLibraryFlags(command)
	return command
}

func printHarvest(p *page, results []profiler.Harvested) {
	for _, r := range results {
		if r.Components == nil {
			p.line("%s: nothing, as %s.", r.Topology, r.Reason)
		} else {
			p.line("%s: %s.", r.Topology, strings.Join(r.Components, ", "))
		}
	}
	if len(results) == 0 {
		p.line("Nothing was harvested.")
	}
}
