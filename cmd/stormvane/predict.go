package main

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/internal/analysis/sizing"
)

// predictRun holds the flags of `predict` for a topology.
type predictRun struct {
	sizing.Source
	where     location
	question  prediction.Question
	placement string
	timeLimit time.Duration
	picture   plotFile
	apply     bool
}

func predictCommand() *cobra.Command {
	var r predictRun
	var table measurementFlags
	command := &cobra.Command{
		Use:   "predict {TOPOLOGY | FILE | --measurements FILE.csv}",
		Short: "Find the best parallelism, under limits on time and money",
		Long: "Find the best parallelism for a running topology, a Flux file or a short YAML graph, from the profiles of its components.\n" +
			"With --measurements, recommend from a table of tried configurations instead. The exit status is 1 if nothing meets the limits.",
		Example: "  stormvane predict examples/graph.yaml --max-workers 4 --plot front.svg\n" +
			"  stormvane predict word-count.flux --data-size 5e9 --price 0.12 --time-limit 2h --storm-home /opt/storm\n" +
			"  stormvane predict word-count --target 50000 --storm-home /opt/storm --apply\n" +
			"  stormvane predict --measurements tried.csv --max-latency 200",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if table.given() == (len(args) == 1) {
				return badInputf("name one of a running topology, a file with its graph, or --measurements")
			}
			if err := checkFlagsOfOneKind(command, table.given()); err != nil {
				return err
			}
			if table.given() {
				return table.run(command, r.question.Seed)
			}
			return r.run(command, args[0])
		},
	}
	addJSONFlag(command)
	command.Flags().Uint64Var(&r.question.Seed, "seed", 1, "a `number` for the learners and the search")
	addFlagsOfKind(command, true, table.add)
	addFlagsOfKind(command, false, r.addFlags)
	return command
}

const kindOfFlag = "for measurements"

// addFlagsOfKind marks the flags that add brings, so that they are refused, and not ignored, in the other use of the command.
func addFlagsOfKind(command *cobra.Command, forTable bool, add func(*cobra.Command)) {
	own := &cobra.Command{}
	add(own)
	own.Flags().VisitAll(func(f *pflag.Flag) { f.Annotations = map[string][]string{kindOfFlag: {strconv.FormatBool(forTable)}} })
	command.Flags().AddFlagSet(own.Flags())
}

func checkFlagsOfOneKind(command *cobra.Command, forTable bool) (err error) {
	command.Flags().Visit(func(f *pflag.Flag) {
		if slices.Contains(f.Annotations[kindOfFlag], strconv.FormatBool(!forTable)) {
			err = badInputf("--%s is %s --measurements", f.Name, map[bool]string{true: "not for", false: "only for"}[forTable])
		}
	})
	return err
}

func (r *predictRun) addFlags(command *cobra.Command) {
	r.where.addLibraryFlags(command)
	r.picture.addFlag(command, "the front")
	q, flags := &r.question, command.Flags()
	flags.StringVar(&r.Properties, "filter", "", "fill a Flux file's placeholders from this properties `file`")
	flags.BoolVar(&r.EnvFilter, "env-filter", false, "fill its ${ENV-NAME} from the environment")
	flags.BoolVar(&r.OnCluster, "on-cluster", false, "predict a file's topology for the room that the cluster has now")
	flags.IntVar(&r.Nodes, "nodes", 0, "predict for this `number` of equal nodes (default for a file: one for each worker)")
	flags.Float64Var(&r.Cores, "cores", 1, "the `cores` of each such node")
	flags.Float64Var(&q.DataSize, "data-size", 1e6, "the `tuples` that the spouts have to emit")
	flags.Float64Var(&q.Price, "price", 1, "the `money` that a worker costs in an hour")
	flags.DurationVar(&r.timeLimit, "time-limit", 0, "take the cheapest size that is done in this time")
	flags.Float64Var(&q.MostMoney, "money-limit", 0, "take the fastest size that costs at most this `money`")
	flags.Float64Var(&q.Target, "target", 0, "for a stream: take the smallest size that keeps up so many `tuples` a second")
	flags.Float64Var(&q.LatencyMillis, "latency-ms", 0,
		"with --target: the most `milliseconds` of mean latency (default: the owner's limit)")
	flags.StringVar(&r.placement, "placement", string(prediction.Flow), "`kind`: flow, round-robin, least-loaded or ignore")
	flags.IntVarP(&q.Fixed.Workers, "workers", "n", 0, "fix the `number` of workers")
	flags.StringToIntVarP(&q.Fixed.Executors, "executors", "e", nil, "fix a component's executors, as `COMPONENT=N`; may be repeated")
	flags.IntVar(&q.MostWorkers, "max-workers", 0, "the most `workers` to try (default 16, or twice as many as it has)")
	flags.IntVar(&q.MostExecutors, "max-executors", 0, "the most `executors` to try for a component (default 32, likewise)")
	flags.BoolVar(&q.BeyondTasks, "beyond-tasks", false, "let a running topology's bolts outgrow their tasks, which takes a copy")
	flags.BoolVar(&q.Terms.OwnerAgrees, "owner-agrees", false,
		"let such a copy take over, or one worker become several: "+consentHelp)
	flags.BoolVar(&r.apply, "apply", false, "take the running topology to that size, and hand it to the autoscaler")
}

func (r *predictRun) check(command *cobra.Command) error {
	const mostCount, mostFigure = 10_000, 1e18
	q := &r.question
	q.Placement, q.MostSecs = prediction.Placement(r.placement), r.timeLimit.Seconds()
	for _, f := range []struct {
		flag        string
		value, most float64
	}{
		{"data-size", q.DataSize, mostFigure}, {"price", q.Price, mostFigure}, {"time-limit", q.MostSecs, math.Inf(1)},
		{"money-limit", q.MostMoney, mostFigure}, {"target", q.Target, 1e12}, {"workers", float64(q.Fixed.Workers), mostCount},
		{"max-workers", float64(q.MostWorkers), mostCount}, {"max-executors", float64(q.MostExecutors), mostCount},
		{"nodes", float64(r.Nodes), mostCount}, {"cores", r.Cores, mostCount}, {"latency-ms", q.LatencyMillis, 1e9},
	} {
		if command.Flags().Changed(f.flag) && !(f.value > 0) {
			return badInputf("--%s must be above zero", f.flag)
		} else if f.value > f.most {
			return badInputf("--%s must be at most %g", f.flag, f.most)
		}
	}
	for id, n := range q.Fixed.Executors {
		if n < 1 || n > mostCount {
			return badInputf("%s needs from 1 to %d executors", id, mostCount)
		}
	}
	switch {
	case !slices.Contains(prediction.Placements, q.Placement):
		return badInputf("--placement is one of %v, not %q", prediction.Placements, q.Placement)
	case q.Target > 0 && q.MostSecs+q.MostMoney > 0:
		return badInputf("--target is for a stream, and the limits on time and money for a job that ends: give one or the other")
	case q.LatencyMillis > 0 && q.Target == 0:
		return badInputf("--latency-ms needs --target, as the latency depends on the rate")
	case q.MostSecs+q.MostMoney > 0 && !command.Flags().Changed("data-size"):
		return badInputf("a limit on time or money needs --data-size")
	}
	return r.picture.check()
}

func (r *predictRun) run(command *cobra.Command, subject string) error {
	if err := r.check(command); err != nil {
		return err
	}
	r.Location, r.OwnNodes = r.where.Location, command.Flags().Changed("nodes") || command.Flags().Changed("cores")
	r.question.Progress = watchSearch(command)
	result, err := r.Predict(command.Context(), subject, r.question, r.apply)
	if result == nil {
		return err
	}
	return errors.Join(show(command, result, printPrediction), r.picture.save(result.Plot), err)
}
