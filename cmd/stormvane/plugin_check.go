package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/plugins/conformance"
)

func pluginCheckCommand() *cobra.Command {
	var options conformance.Options
	var limit time.Duration
	var save string
	command := &cobra.Command{
		Use:   "check BINARY",
		Short: "Try a plugin on generated clusters, and print the smallest that it fails on",
		Long: "Try a plugin on generated clusters, as the optimizer would run it. Each answer must come in time, keep\n" +
			"the hard rules, and be the same for the same problem. It prints the smallest case that the plugin fails on.",
		Example: "  stormvane plugin check ./mine\n  stormvane plugin check ./mine --cases 5000 --seed 7 --save failing.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if options.Cases < 1 || limit <= 0 {
				return badInputf("--cases and --timeout must be above zero")
			}
			result, err := catalog.Check(command.Context(), args[0], limit, options, pluginLog(command))
			if err != nil {
				return err
			}
			if err := errors.Join(show(command, result, printConformance), result.SaveFailure(save)); err != nil || result.Passed {
				return err
			}
			return fmt.Errorf("%s failed the check", args[0])
		},
	}
	command.Flags().IntVar(&options.Cases, "cases", conformance.DefaultCases, "the `number` of clusters")
	command.Flags().Uint64Var(&options.Seed, "seed", 0, "another `number` gives other clusters")
	command.Flags().DurationVar(&limit, "timeout", 1250*time.Millisecond, "for each answer: a quarter of stormvane.timeout.ms")
	command.Flags().StringVar(&save, "save", "", "write a failing case to this snapshot `file`, for stormvane plan")
	addJSONFlag(command)
	return command
}

func printConformance(p *page, c catalog.Checked) {
	if c.ScalerProblem != "" {
		p.line("Failed as a scaler: %s.", c.ScalerProblem)
	} else if c.Sizings > 0 {
		p.line("Passed %d cases as a scaler.", c.Sizings)
	}
	switch err := c.Err(); {
	case c.Cases == 0:
	case err == nil:
		p.line("Passed %d cases: it placed %d topologies, and left %d to the default strategy.", c.Cases, c.Placed, c.Declined)
	default:
		for line := range strings.SplitSeq("Failed: "+err.Error(), "\n") {
			p.line("%s", line)
		}
	}
}
