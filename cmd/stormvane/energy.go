package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

func energyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "energy",
		Short:   "Show the energy that each node and topology has used, and what releasing nodes has saved",
		Example: "  stormvane energy --storm-home /opt/storm",
		Args:    cobra.NoArgs,
	}
	ask(command, printEnergy, func(ctx context.Context, client *api.Client, _ []string) (api.Energy, error) {
		return client.Energy(ctx)
	})
	return command
}

func printEnergy(p *page, e api.Energy) {
	if e.Since.IsZero() {
		p.line("Nothing has been counted. Only the leading Nimbus's optimizer does that.")
		return
	}
	p.line("Counted for %s, between %s and %s.", time.Duration(e.Hours*float64(time.Hour)).Round(time.Second),
		when(e.Since), when(e.Until))
	e.Total.Name = "all"
	for i, uses := range [][]api.EnergyUse{append(slices.Clip(e.Nodes), e.Total), e.Topologies} {
		rows := [][]string{{[]string{"HOST", "TOPOLOGY"}[i], "MEASURED", "MODELLED", "SAVED, MODELLED", "NOW"}}
		for _, u := range uses {
			now := cmp.Or(string(u.Source), "-")
			if u.Watts > 0 {
				now = fmt.Sprintf("%.0f W, %s", u.Watts, u.Source)
			}
			rows = append(rows, []string{u.Name, wattHours(u.MeasuredWh), wattHours(u.ModelledWh), wattHours(u.ModelledSavedWh), now})
		}
		if len(uses) > 0 {
			p.line("")
			p.table("", rows)
		}
	}
	p.line("")
	p.bullets("", []string{
		"Measured energy is from RAPL counters, which cover only the processors and their memory.",
		"Modelled energy is from each host's power curve: set yours in stormvane.power.idle.watts and stormvane.power.peak.watts.",
		"A topology has its nodes' energy, and the saving, in proportion to its CPU. That needs the metrics plugin.",
	})
}

func wattHours(figure float64) string {
	switch {
	case figure == 0:
		return "-"
	case figure >= 1000:
		return fmt.Sprintf("%.2f kWh", figure/1000)
	default:
		return fmt.Sprintf("%.3g Wh", figure)
	}
}
