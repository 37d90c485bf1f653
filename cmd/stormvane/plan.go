package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/replay"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/catalog"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/scheduler"
)

func planCommand() *cobra.Command {
	var where location
	var strategy string
	var fresh, compareAll bool
	command := &cobra.Command{
		Use:   "plan FILE",
		Short: "Run one round on a saved snapshot, with no Storm needed",
		Long:  "Run one round on a saved snapshot, with no Storm needed. FILE is - for standard input.",
		Example: "  stormvane plan examples/snapshot.json\n" +
			"  stormvane plan cluster.json --fresh --strategy bat\n" +
			"  stormvane plan cluster.json --compare --plugin-dir ./plugins",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			snapshot, err := readSnapshot(args[0], command.InOrStdin())
			if err != nil {
				return badInput(err)
			}
			for _, note := range snapshotfile.Notes(snapshot) {
				_, _ = fmt.Fprintln(command.ErrOrStderr(), printable(note))
			}
			if compareAll && strategy != "" {
				return badInputf("--compare runs every strategy, so leave out --strategy")
			}
			replay.Override(snapshot, strategy, fresh)
			round := catalog.Round()
			if compareAll || replay.NeedsPlugins(round, snapshot) {
				plugins, err := where.Plugins(pluginLog(command))
				if err != nil {
					return err
				}
				defer plugins.Close()
				plugins.AddTo(command.Context(), round, compareAll)
			}
			stop := watch(command, "Planning", nil)
			if compareAll {
				comparison, err := replay.Compare(round, snapshot, fresh)
				stop()
				return shown(command, func(p *page, c replay.Comparison) { printComparison(p, snapshot, c) })(comparison, err)
			}
			plan, err := replay.Run(round, snapshot)
			stop()
			return shown(command, func(p *page, plan replay.Plan) { printPlan(p, snapshot, plan) })(plan, err)
		},
	}
	command.Flags().StringVar(&strategy, "strategy", "", "use this `name` for every topology: "+strings.Join(catalog.Strategies(), ", ")+" or a plugin")
	command.Flags().BoolVar(&compareAll, "compare", false, "show what each built-in and each plugin makes of the snapshot")
	where.addHomeFlags(command)
	where.addPluginFlag(command)
	command.Flags().BoolVar(&fresh, "fresh", false, "place every topology anew, as if none were running")
	addJSONFlag(command)
	return command
}

func readSnapshot(path string, stdin io.Reader) (*scheduler.Snapshot, error) {
	read := func() ([]byte, error) { return input.ReadFile(path, snapshotfile.MostMB) }
	if path == "-" {
		path, read = "standard input", func() ([]byte, error) { return input.Read(path, stdin, snapshotfile.MostMB) }
	}
	content, err := read()
	if err != nil {
		return nil, err
	}
	return snapshotfile.Decode(path, content)
}

func printPlan(p *page, s *scheduler.Snapshot, plan replay.Plan) {
	if len(plan.Decisions) == 0 {
		p.line("The snapshot holds no topology.")
	}
	for i, d := range plan.Decisions {
		if i > 0 {
			p.line("")
		}
		t, what := &s.Topologies[i], string(d.Outcome)
		if d.Strategy != "" {
			what += " by " + d.Strategy
		}
		p.line("%s: %s. %s", t.Name, what, d.Status)
		p.workers("  + ", api.DescribeWorkers(s, t, d.Start))
		p.bullets("  ", d.Reasons)
		printPlanAdvice(p, plan.Advice[t.ID])
	}
}

func printPlanAdvice(p *page, a *replay.Advice) {
	if a == nil {
		return
	}
	if a.Mode == scheduler.Act {
		p.line("  Under act, the optimizer starts more workers next, unless a guard such as a pause holds it back:")
	} else {
		p.line("  More workers are advised. With stormvane.relocate: act, they would be started:")
	}
	p.change("    ", a.Reasons, a.From, a.To)
}
