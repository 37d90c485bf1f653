package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/install/doctor"
)

func doctorCommand() *cobra.Command {
	var where location
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Check an install before Nimbus restarts, and the cluster while it runs",
		Example: "  stormvane doctor --storm-home /opt/storm\n  stormvane doctor -c storm.scheduler=io.stormvane.StormvaneScheduler",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			home, err := where.Home()
			if err != nil {
				return err
			}
			report := doctor.Examine(command.Context(), home, where.Values, catalog.SourceFor(home), time.Now())
			err = show(command, report, func(p *page, report *doctor.Report) {
				for _, finding := range report.Findings {
					p.line("%-4s  %s", finding.Level, finding.Text)
				}
			})
			if err == nil && report.Failed() {
				return errors.New("a check failed")
			}
			return err
		},
	}
	where.addSettingsFlags(command)
	addJSONFlag(command)
	return command
}
