package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/plugins/conformance"
	"github.com/stormvane/stormvane/plugins/host"
	"github.com/stormvane/stormvane/scheduler"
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
			if info, err := os.Stat(args[0]); err != nil {
				return badInput{err}
			} else if !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
				return badInputf("%s is not an executable file: name the plugin as it was built", args[0])
			}
			plugin := host.Open(args[0], pluginLog(command))
			plugin.Limit = limit
			defer plugin.Close()
			status := plugin.Start(command.Context())
			if status.Problem != "" || !status.Strategy && !status.Scaler {
				return fmt.Errorf("%s does not work as a plugin: %s", args[0], printable(cmp.Or(status.Problem, "it is neither a strategy nor a scaler")))
			}
			result := checkPlugin(command.Context(), plugin, status.Description, options)
			if err := errors.Join(show(command, result, printConformance), saveFailure(save, result.Failure)); err != nil || result.Passed {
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

// checked has the report on a strategy, and the outcome for a scaler.
type checked struct {
	Passed bool `json:"passed"`
	conformance.Report
	Sizings       int    `json:"sizings,omitempty"`
	ScalerProblem string `json:"scaler_problem,omitempty"`
}

func checkPlugin(ctx context.Context, plugin *host.Direct, kinds host.Description, options conformance.Options) (c checked) {
	var err error
	if kinds.Strategy {
		c.Report = conformance.Run(ctx, restarting{plugin}, options)
	}
	if kinds.Scaler {
		if c.Sizings, err = conformance.RunScaler(ctx, plugin, options); err != nil {
			c.ScalerProblem = err.Error()
		}
	}
	c.Passed = err == nil && (!kinds.Strategy || c.Err() == nil)
	return c
}

// restarting starts a plugin again after it has ended, so that smaller cases can be tried on it.
type restarting struct{ *host.Direct }

func (r restarting) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	placement, err := r.Direct.Place(p)
	if r.Ended() {
		r.Close()
	}
	return placement, err
}

func saveFailure(path string, f *conformance.Failure) error {
	if path == "" || f == nil {
		return nil
	}
	content, err := snapshotfile.Encode(f.Snapshot)
	if err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

func printConformance(p *page, c checked) {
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
