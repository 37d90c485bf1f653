package main

import (
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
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
				return badInput{err}
			}
			if compareAll && strategy != "" {
				return badInputf("--compare runs every strategy, so leave out --strategy")
			}
			override(snapshot, strategy, fresh)
			round := newRound()
			if compareAll || namesOtherThan(round, snapshot) {
				closeAll, err := addPlugins(command, &where, round, compareAll)
				if err != nil {
					return err
				}
				defer closeAll()
			}
			if compareAll {
				c, err := compare(round, snapshot, fresh)
				if err != nil {
					return err
				}
				return show(command, c, func(p *page, c comparison) { printComparison(p, snapshot, c) })
			}
			if name := snapshot.Settings.Strategy; name != "" && round.Strategies[name] == nil {
				return badInputf("strategy %q is not one of %s. --plugin-dir says where to find a plugin",
					name, strings.Join(slices.Sorted(maps.Keys(round.Strategies)), ", "))
			}
			plan, err := round.Run(snapshot)
			if err != nil {
				return err
			}
			advised := advisePlan(snapshot, plan)
			return show(command, advised, func(p *page, plan advisedPlan) { printPlan(p, snapshot, plan) })
		},
	}
	command.Flags().StringVar(&strategy, "strategy", "", "use this `name` for every topology: "+strings.Join(strategyNames(), ", ")+" or a plugin")
	command.Flags().BoolVar(&compareAll, "compare", false, "show what each built-in and each plugin makes of the snapshot")
	where.addHomeFlags(command)
	where.addPluginFlag(command)
	command.Flags().BoolVar(&fresh, "fresh", false, "place every topology anew, as if none were running")
	addJSONFlag(command)
	return command
}

func namesOtherThan(round scheduler.Round, s *scheduler.Snapshot) bool {
	other := func(name string) bool { return name != "" && round.Strategies[name] == nil }
	return other(s.Settings.Strategy) || slices.ContainsFunc(s.Topologies, func(t scheduler.Topology) bool { return other(t.Settings.Strategy) })
}

// addPlugins starts them at once if asked to, so that starting is no part of a round's time. It then leaves out those of other kinds.
func addPlugins(command *cobra.Command, where *location, round scheduler.Round, start bool) (closeAll func(), err error) {
	_, plugins, err := where.openPlugins(command)
	for _, p := range plugins {
		if round.Strategies[p.Name()] != nil {
			continue
		}
		if round.Strategies[p.Name()] = p; start {
			if status := p.Start(command.Context()); status.Problem == "" && !status.Strategy {
				delete(round.Strategies, p.Name())
			}
		}
	}
	return func() {
		for _, p := range plugins {
			p.Close()
		}
	}, err
}

func readSnapshot(path string, stdin io.Reader) (*scheduler.Snapshot, error) {
	read := func() ([]byte, error) { return os.ReadFile(path) }
	if path == "-" {
		path, read = "standard input", func() ([]byte, error) { return io.ReadAll(stdin) }
	}
	content, err := read()
	if err != nil {
		return nil, err
	}
	return snapshotfile.Decode(path, content)
}

func override(s *scheduler.Snapshot, strategy string, fresh bool) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if strategy != "" {
			t.Settings.Strategy, t.CutAfter = "", nil
		}
		if fresh {
			s.Moves, s.Rearrangements = nil, nil
			t.Workers, t.Previous, t.Rebalancing, t.CutAfter = nil, nil, false, nil
		}
	}
	if strategy != "" {
		s.Settings.Strategy = strategy
	}
}

func printPlan(p *page, s *scheduler.Snapshot, plan advisedPlan) {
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
