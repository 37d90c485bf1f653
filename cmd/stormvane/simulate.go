package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/format/chart"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/table"
	"github.com/stormvane/stormvane/optimizer"
	"github.com/stormvane/stormvane/optimizer/simulation"
	"github.com/stormvane/stormvane/scheduler"
)

func simulateCommand() *cobra.Command {
	var where location
	var picture plotFile
	var tracePath string
	var reading table.TraceOptions
	command := &cobra.Command{
		Use:   "simulate SCENARIO.yaml",
		Short: "Compare policies on a simulated cluster, with no Storm needed",
		Long:  "Compare policies on a simulated cluster, with no Storm needed. The exit status is 1 if one misses what the scenario expects.",
		Example: "  stormvane simulate examples/scenario.yaml --plot day.svg\n" +
			"  stormvane simulate examples/scenario-trace.yaml --trace load.csv",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := picture.check(); err != nil {
				return err
			}
			plugins, err := where.Plugins(pluginLog(command))
			if err != nil {
				return err
			}
			defer plugins.Close()
			scalers := plugins.Scalers()
			policies := slices.AppendSeq(catalog.Scalers(), maps.Keys(scalers))
			inputs := simulation.Inputs{Policies: policies, Strategies: catalog.Strategies(), Trace: tracePath, Reading: reading}
			scenario, err := simulation.Read(args[0], inputs)
			if err != nil {
				return badInput(err)
			}
			report, err := runScenario(command, scenario, scalers)
			if err != nil {
				return err
			}
			draw := func(out io.Writer, format chart.Format) error { return report.Plot(out, simulation.Format(format)) }
			if err := errors.Join(show(command, report, printSimulation), picture.save(draw)); err != nil {
				return err
			}
			if report.Missed() {
				return errors.New("a policy missed what the scenario expects")
			}
			return nil
		},
	}
	picture.addFlag(command, "load, capacity and executors")
	command.Flags().StringVar(&tracePath, "trace", "", "take the load from this CSV `file` of times and rates, with the scenario's scale")
	addTraceFlags(command, &reading)
	where.addHomeFlags(command)
	where.addPluginFlag(command)
	addJSONFlag(command)
	return command
}

func runScenario(command *cobra.Command, scenario *simulation.Scenario, scalers map[string]scheduler.Scaler) (*simulation.Report, error) {
	// Steps make much garbage and keep almost none, so at the default the collector would run every few of them.
	// The limit makes it run sooner where a large scenario does keep much.
	const gcPercent, softLimit = 1000, 300 * input.MB
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(softLimit))
	}
	defer watch(command, "Simulating", scenario.Done)()
	return scenario.Run(command.Context(), func(options *optimizer.Options) {
		options.Round, options.Scalers = catalog.Round(), func() map[string]scheduler.Scaler { return scalers }
	})
}

func printScalingResults(p *page, report *simulation.Report) {
	rows := [][]string{{"POLICY", "DEMAND MET", "EXECUTOR-HOURS", "SAVING", "WORKER-HOURS", "ACTIONS", "LARGEST BACKLOG", "AT THE END"}}
	for _, r := range report.Results {
		var sizes []string
		for _, id := range slices.Sorted(maps.Keys(r.FinalExecutors)) {
			sizes = append(sizes, fmt.Sprintf("%s %d", id, r.FinalExecutors[id]))
		}
		if r.Nodes == nil {
			rows = append(rows, []string{
				r.Policy, fmt.Sprintf("%.2f%%", roundedDown(r.DemandMetPercent)), fmt.Sprintf("%.1f", r.ExecutorHours), fmt.Sprintf("%.1f%%", r.SavingPercent),
				fmt.Sprintf("%.1f", r.WorkerHours), fmt.Sprint(r.Actions), fmt.Sprintf("%.0f", r.LargestBacklog),
				fmt.Sprintf("%s; workers %d; latency %.0f ms", strings.Join(sizes, ", "), r.FinalWorkers,
					r.FinalLatencyMillis),
			})
		}
	}
	if len(rows) > 1 {
		p.line("Simulated %.1f hours. Savings are against %d fixed executors, sized for %.0f tuples/s.",
			report.Hours, report.FixedExecutors, report.FixedRate)
		p.line("")
		p.table("", rows)
	}
}

func printNodeResults(p *page, report *simulation.Report) {
	rows := [][]string{{"POLICY", "DEMAND MET", "OVERLOADED", "ENERGY", "SAVING", "NODE-HOURS", "RELEASES", "RESTARTS", "NODES AT THE END"}}
	for _, r := range report.Results {
		if n := r.Nodes; n != nil {
			rows = append(rows, []string{
				r.Policy, fmt.Sprintf("%.2f%%", roundedDown(r.DemandMetPercent)), fmt.Sprintf("%.2f%%", n.OverloadedPercent), wattHours(1000 * n.EnergyKWh),
				fmt.Sprintf("%.1f%%", n.EnergySavingPercent), fmt.Sprintf("%.1f", n.NodeHours), fmt.Sprint(n.Releases), fmt.Sprint(r.Restarts),
				fmt.Sprint(n.FinalNodes),
			})
		}
	}
	if len(rows) == 1 {
		return
	} else if p.Len() > 0 {
		p.line("")
	}
	p.line("Simulated %.1f hours. Energy is modelled, and savings are against keeping every node on.", report.Hours)
	p.line("")
	p.table("", rows)
}

func printSimulation(p *page, report *simulation.Report) {
	printScalingResults(p, report)
	printNodeResults(p, report)
	var checks [][]string
	notes := slices.Clone(report.TraceNotes)
	for _, r := range report.Results {
		for _, c := range r.Checks {
			verdict := "MISSED"
			if c.Met {
				verdict = "met"
			}
			checks = append(checks, []string{verdict, r.Policy, c.Wanted, fmt.Sprint("got ", roundedDown(c.Got))})
		}
		notes = slices.Concat(notes, reasonNotes(r.Policy, "%s", r.Findings),
			reasonNotes(r.Policy, "%s was refused", r.Refusals))
		if r.Dropped >= 1 {
			notes = append(notes, fmt.Sprintf("%s: The source dropped %.0f tuples.", r.Policy, r.Dropped))
		}
		for _, warning := range r.Warnings {
			notes = append(notes, r.Policy+": "+warning)
		}
	}
	if len(notes)+len(checks) > 0 {
		p.line("")
	}
	p.bullets("", notes)
	p.table("", checks)
}

// reasonNotes leaves the brief ones to --json.
func reasonNotes(policy, about string, reasons []simulation.Reason) (notes []string) {
	const most = 3
	for _, r := range reasons[:min(most, len(reasons))] {
		notes = append(notes, fmt.Sprintf("%s, "+about+" for %.1f%% of the time: %s", policy, r.About,
			r.TimePercent, r.Text))
	}
	return notes
}

// roundedDown keeps a near miss from looking like its bound.
func roundedDown(figure float64) float64 { return math.Floor(100*figure) / 100 }
