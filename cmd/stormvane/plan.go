package main

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/snapshotfile"
	"github.com/stormvane/stormvane/scheduler"
)

func planCommand() *cobra.Command {
	var strategy string
	var fresh bool
	command := &cobra.Command{
		Use:   "plan FILE",
		Short: "Run one round on a saved snapshot, with no Storm needed",
		Long:  "Run one round on a saved snapshot, with no Storm needed. FILE is - for standard input.",
		Example: "  stormvane plan examples/snapshot.json\n" +
			"  stormvane plan cluster.json --fresh --strategy bat",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			snapshot, err := readSnapshot(args[0], command.InOrStdin())
			if err != nil {
				return badInput{err}
			}
			override(snapshot, strategy, fresh)
			if name := snapshot.Settings.Strategy; name != "" && !slices.Contains(strategyNames(), name) {
				return badInputf("strategy %q is not one of %s", name, strings.Join(strategyNames(), ", "))
			}
			plan, err := newRound().Run(snapshot)
			if err != nil {
				return err
			}
			return show(command, plan, func(p *page, plan *scheduler.Plan) { printPlan(p, snapshot, plan) })
		},
	}
	command.Flags().StringVar(&strategy, "strategy", "", "use this `name` for every topology: "+strings.Join(strategyNames(), ", "))
	command.Flags().BoolVar(&fresh, "fresh", false, "place every topology anew, as if none were running")
	addJSONFlag(command)
	return command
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
			s.Moves = nil
			t.Workers, t.Previous, t.Rebalancing, t.CutAfter = nil, nil, false, nil
		}
	}
	if strategy != "" {
		s.Settings.Strategy = strategy
	}
}

func printPlan(p *page, s *scheduler.Snapshot, plan *scheduler.Plan) {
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
	}
}
