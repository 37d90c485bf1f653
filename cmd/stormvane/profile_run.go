package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/profiler"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/install"
	"github.com/stormvane/stormvane/nimbusclient"
)

type profileRun struct {
	shelf
	program                 profiler.Program
	topology, tuples        string
	reads                   []string
	workers, spouts, bolts  []int
	pace                    profiler.Pace
	readKafka, again, apply bool
}

func profileRunCommand() *cobra.Command {
	r := profileRun{pace: profiler.DefaultPace}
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
			r.program.Args = args[1:]
			if err := r.check(command); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			// A second signal ends the process, and leaves the trial to the optimizer.
			context.AfterFunc(ctx, stop)
			p, plan, err := r.prepare(ctx, args[0])
			if err != nil {
				return err
			}
			if r.apply {
				err = runTrials(ctx, p, &plan, command.ErrOrStderr())
			}
			return errors.Join(show(command, plan, printTrials), err)
		},
	}
	r.addFlags(command)
	flags := command.Flags()
	flags.StringVar(&r.program.Jar, "jar", "", "the topology's jar `file`, as for storm jar")
	flags.StringVar(&r.program.Main, "main", "", "the `class` that submits it, which is run here with the ARGUMENTS and reaches no Nimbus")
	flags.StringVar(&r.topology, "topology", "", "take the bolt and the jar from the submitted topology of this `name` instead")
	flags.StringVar(&r.tuples, "tuples", "", "feed the bolt from this `file` of JSON objects, one a line, and run nothing upstream")
	flags.IntSliceVar(&r.workers, "workers", []int{1, 2}, "the grid's `numbers` of workers")
	flags.IntSliceVar(&r.spouts, "spout-executors", []int{1, 2}, "its `numbers` of executors for each component upstream")
	flags.IntSliceVar(&r.bolts, "bolt-executors", []int{1, 2, 4}, "its `numbers` of executors for the bolt")
	flags.IntVar(&r.pace.Readings, "readings", r.pace.Readings, "the `number` of intervals to measure, once the workers have settled")
	flags.DurationVar(&r.pace.Patience, "timeout", r.pace.Patience, "for each trial")
	flags.StringSliceVar(&r.reads, "read", nil, "run these `spouts`, though they consume real messages")
	flags.BoolVar(&r.readKafka, "read-kafka", false, "as --read for each of Storm's Kafka spouts")
	_ = flags.MarkHidden("read-kafka") // It stays for the scripts that have it.
	flags.BoolVar(&r.again, "again", false, "also measure the points that the library has for this code")
	flags.BoolVar(&r.apply, "apply", false, "run the trials")
	return command
}

func (r *profileRun) check(command *cobra.Command) error {
	const most = 10_000
	counts := slices.Concat(r.workers, r.spouts, r.bolts)
	switch {
	case len(r.program.Args) > 0 && (command.ArgsLenAtDash() != 1 || r.topology != ""):
		return badInputf("name one bolt. The arguments of --main go after --")
	case (r.topology == "") == (r.program.Jar+r.program.Main == "") || (r.program.Jar == "") != (r.program.Main == ""):
		return badInputf("say where the bolt is: with --jar and --main, or with --topology")
	case len(r.workers)*len(r.spouts)*len(r.bolts) == 0 || slices.Min(counts) < 1 || slices.Max(counts) > most:
		return badInputf("the grid needs numbers from 1 to %d", most)
	case r.pace.Readings < 1 || r.pace.Patience <= 0:
		return badInputf("--readings and --timeout must be above zero")
	}
	return nil
}

func (r *profileRun) prepare(ctx context.Context, bolt string) (p *profiler.Profiler, plan trialPlan, err error) {
	p = &profiler.Profiler{Trial: nimbusclient.Trial{Bolt: bolt}, Pace: r.pace}
	client, err := r.connect()
	if err != nil {
		return nil, plan, err
	}
	nimbus, _, err := leader(ctx, client)
	if p.Optimizer, p.Nimbus = client, nimbus; err == nil {
		p.Library, err = r.library()
	}
	if err == nil {
		p.Trial.HelperJar, err = install.JarBeside(ownSource().Binary)
	}
	if err == nil {
		p.Subject, err = r.subject(ctx, client, nimbus, p.Trial.HelperJar)
	}
	if err == nil {
		plan, err = r.plan(p)
	}
	return p, plan, err
}

func (r *profileRun) subject(ctx context.Context, client *api.Client, nimbus *nimbusclient.Controller, helperJar string) (profiler.Subject, error) {
	if r.topology != "" {
		t, err := client.Explain(ctx, r.topology)
		if err != nil {
			return profiler.Subject{}, err
		}
		draft, err := nimbus.Draft(ctx, t.ID)
		return profiler.Subject{Draft: draft, Name: t.Name, Code: t.ID}, err
	}
	home, err := r.home()
	if err != nil {
		return profiler.Subject{}, err
	}
	subject, err := profiler.Capture(ctx, r.program, home, helperJar)
	if err != nil {
		err = badInput{err}
	}
	return subject, err
}

func (r *profileRun) plan(p *profiler.Profiler) (plan trialPlan, err error) {
	bolt := p.Trial.Bolt
	plan = trialPlan{Topology: p.Name, Bolt: bolt, Class: p.Draft.Classes()[bolt], Library: p.Library, Applied: r.apply}
	if r.tuples != "" && slices.Contains(p.Draft.Bolts(), bolt) {
		content, err := os.ReadFile(r.tuples)
		if err == nil {
			p.Trial.Feeds, plan.SampleCut, err = profiler.Feeds(r.tuples, content, p.Draft.Sources(bolt))
		}
		if err != nil {
			return plan, badInput{err}
		}
	}
	var spouts []string
	plan.Runs, spouts, err = p.Draft.Runs(p.Trial)
	if err != nil {
		return plan, badInputf("%s cannot be profiled, because %w", p.Name, err)
	}
	p.Trial.Reads, err = r.mayRead(bolt, spouts, p.Draft.KafkaSpouts())
	if err != nil {
		return plan, err
	}
	for _, point := range profiler.Grid(r.workers, r.spouts, r.bolts) {
		row, err := p.Result(point)
		if err != nil {
			return plan, badInput{fmt.Errorf("the library is damaged: %w", err)}
		}
		if plan.Trials = append(plan.Trials, trialResult{Point: point, State: toDo}); row != nil && !r.again {
			plan.Trials[len(plan.Trials)-1].take(row, doneBefore)
		}
	}
	return plan, nil
}

// mayRead returns the trial's spouts if the user has allowed each. Nothing shows whether one's input is precious.
func (r *profileRun) mayRead(bolt string, spouts, ofKafka []string) ([]string, error) {
	unnamed := slices.DeleteFunc(slices.Clone(spouts), func(id string) bool {
		return slices.Contains(r.reads, id) || r.readKafka && slices.Contains(ofKafka, id)
	})
	if len(unnamed) > 0 {
		return nil, badInputf("%s would consume real messages, which the real topology may then never see. "+
			"The safe way is to feed %s a sample with --tuples FILE. If those messages may be lost, add --read %s",
			strings.Join(unnamed, " and "), bolt, strings.Join(unnamed, ","))
	}
	return spouts, nil
}
