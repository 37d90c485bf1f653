package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/stormvane/stormvane/internal/analysis/profiler"
)

func profileRunCommand() *cobra.Command {
	var where location
	r := profiler.Request{Pace: profiler.DefaultPace}
	command := &cobra.Command{
		Use:   "run BOLT [-- ARGUMENTS]",
		Short: "Stress one bolt on the cluster, over a grid of workers and executors",
		Long: "Stress one bolt on the cluster, over a grid of workers and executors.\n" +
			"Each trial runs the bolt for real, fed from --tuples or by the spouts that --read names,\n" +
			"and is killed once it is measured.\n" +
			"After an interruption, the same command goes on with the points that are left.",
		Example: "  stormvane profile run count --jar words.jar --main example.Words --read lines --apply -- my-argument\n" +
			"  stormvane profile run count --topology word-count --tuples words.jsonl --workers 1,2,4 --storm-home /opt/storm --apply",
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			r.Program.Args = args[1:]
			if err := checkProfileRun(command, &r); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			// A second signal ends the process, and leaves the trial to the optimizer.
			context.AfterFunc(ctx, stop)
			r.Location = where.Location
			p, plan, err := r.Prepare(ctx, args[0])
			if err != nil {
				return err
			}
			if r.Apply {
				progress := newProgress(command.ErrOrStderr(), len(plan.Trials))
				err = p.Run(ctx, &plan, progress.show)
				progress.close()
			}
			return errors.Join(show(command, plan, printTrials), err)
		},
	}
	where.addLibraryFlags(command)
	flags := command.Flags()
	flags.StringVar(&r.Program.Jar, "jar", "", "the topology's jar `file`, as for storm jar")
	flags.StringVar(&r.Program.Main, "main", "", "the `class` that submits it, which is run here with the ARGUMENTS and reaches no Nimbus")
	flags.StringVar(&r.Topology, "topology", "", "take the bolt and the jar from the submitted topology of this `name` instead")
	flags.StringVar(&r.Tuples, "tuples", "", "feed the bolt from this `file` of JSON objects, one a line, and run nothing upstream")
	flags.IntSliceVar(&r.Workers, "workers", []int{1, 2}, "the grid's `numbers` of workers")
	flags.IntSliceVar(&r.Spouts, "spout-executors", []int{1, 2}, "its `numbers` of executors for each component upstream")
	flags.IntSliceVar(&r.Bolts, "bolt-executors", []int{1, 2, 4}, "its `numbers` of executors for the bolt")
	flags.IntVar(&r.Pace.Readings, "readings", r.Pace.Readings, "the `number` of intervals to measure, once the workers have settled")
	flags.DurationVar(&r.Pace.Timeout, "timeout", r.Pace.Timeout, "for each trial")
	flags.StringSliceVar(&r.Reads, "read", nil, "run these `spouts`, though they consume real messages")
	flags.BoolVar(&r.ReadKafka, "read-kafka", false, "as --read for each of Storm's Kafka spouts")
	_ = flags.MarkHidden("read-kafka") // It stays for the scripts that have it.
	flags.BoolVar(&r.Again, "again", false, "also measure the points that the library has for this code")
	flags.BoolVar(&r.Apply, "apply", false, "run the trials")
	return command
}

func checkProfileRun(command *cobra.Command, r *profiler.Request) error {
	const most = 10_000
	counts := slices.Concat(r.Workers, r.Spouts, r.Bolts)
	switch {
	case len(r.Program.Args) > 0 && (command.ArgsLenAtDash() != 1 || r.Topology != ""):
		return badInputf("name one bolt. The arguments of --main go after --")
	case (r.Topology == "") == (r.Program.Jar+r.Program.Main == "") || (r.Program.Jar == "") != (r.Program.Main == ""):
		return badInputf("say where the bolt is: with --jar and --main, or with --topology")
	case len(r.Workers)*len(r.Spouts)*len(r.Bolts) == 0 || slices.Min(counts) < 1 || slices.Max(counts) > most:
		return badInputf("the grid needs numbers from 1 to %d", most)
	case r.Pace.Readings < 1 || r.Pace.Timeout <= 0:
		return badInputf("--readings and --timeout must be above zero")
	}
	return nil
}

// progress is a bar on a terminal, and a line for each change elsewhere.
type progress struct {
	out   io.Writer
	bar   *progressbar.ProgressBar
	steps int
	last  string
}

func newProgress(out io.Writer, steps int) *progress {
	p := &progress{out: out, steps: steps}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(out), progressbar.OptionShowCount(), progressbar.OptionSetWidth(12),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetPredictTime(false), progressbar.OptionClearOnFinish())
	}
	return p
}

func (p *progress) show(step int, doing string) {
	if doing = printable(doing); p.bar != nil {
		p.bar.Describe(doing)
		_ = p.bar.Set(step)
	} else if doing != p.last {
		_, _ = fmt.Fprintf(p.out, "[%d/%d] %s\n", step+1, p.steps, doing)
	}
	p.last = doing
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}

func printTrials(p *page, plan profiler.Plan) {
	p.line("Trials of %s (%s), from %s:", plan.Bolt, plan.Class, plan.Topology)
	rows := [][]string{{"WORKERS", "SPOUT EXECUTORS", "BOLT EXECUTORS", "STATE", "TUPLES/S", "CPU", "BLOCKED"}}
	for _, t := range plan.Trials {
		row := []string{fmt.Sprint(t.Workers), fmt.Sprint(t.SpoutExecutors), fmt.Sprint(t.BoltExecutors), t.State, "-", "-", "-"}
		if t.State == profiler.Done || t.State == profiler.DoneBefore {
			copy(row[4:], []string{fmt.Sprintf("%.0f", t.Rate), micros(t.CPUMicros), micros(t.BlockedMicros)})
		}
		rows = append(rows, row)
	}
	if p.table("  ", rows); plan.SampleCut {
		p.line("Only the first of the tuples fit into a submission.")
	}
	if plan.Applied || !slices.ContainsFunc(plan.Trials, func(t profiler.Step) bool { return t.State == profiler.ToDo }) {
		p.line("The profiles are in %s.", plan.Library)
		return
	}
	p.line("These run for real, with all that they read and write: %s.", strings.Join(plan.Runs, ", "))
	p.line("Nothing was changed. Add --apply to run the trials.")
}
