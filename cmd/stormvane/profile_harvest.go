package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/profiler"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/scheduler"
)

type harvested struct {
	Topology   string   `json:"topology"`
	Components []string `json:"components,omitempty"`
	// Reason says why there are none.
	Reason string `json:"reason,omitempty"`
}

func profileHarvestCommand() *cobra.Command {
	var where shelf
	command := &cobra.Command{
		Use:     "harvest [TOPOLOGY...]",
		Short:   "Add what running topologies have been measured to cost, without touching them",
		Example: "  stormvane profile harvest --storm-home /opt/storm",
		RunE: func(command *cobra.Command, names []string) error {
			client, err := where.connect()
			if err != nil {
				return err
			}
			library, err := where.library()
			if err != nil {
				return err
			}
			nimbus, status, err := leader(command.Context(), client)
			if err != nil {
				return err
			}
			all, results := len(names) == 0, []harvested{}
			for _, t := range status.Topologies {
				if all && !strings.HasPrefix(t.Name, scheduler.TrialPrefix) {
					names = append(names, t.Name)
				}
			}
			for _, name := range names {
				result, failure := harvest(command.Context(), client, nimbus, library, name)
				if failure != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", name, failure))
				} else {
					results = append(results, result)
				}
			}
			return errors.Join(show(command, results, printHarvest), err)
		},
	}
	where.addFlags(command)
	return command
}

func harvest(ctx context.Context, client *api.Client, nimbus *nimbusclient.Controller, library profiles.Library, name string) (harvested, error) {
	m, err := client.Measurement(ctx, name)
	if err != nil {
		return harvested{}, err
	}
	draft, err := nimbus.Draft(ctx, m.Topology.ID)
	if err != nil {
		return harvested{}, err
	}
	result := harvested{Topology: m.Topology.Name}
	if result.Components, err = profiler.Harvest(library, &m, draft.Classes()); result.Components == nil {
		result.Reason = m.Unready
	}
	return result, err
}

func printHarvest(p *page, results []harvested) {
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
