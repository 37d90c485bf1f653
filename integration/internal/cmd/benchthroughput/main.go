// Command benchthroughput measures, on the lab, the throughput of workloads as each scheduler places them.
// With the same means it measures how well the model and `stormvane predict` foresee that,
// what the metrics plugin costs, and what the runtime and tuning bring.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
)

const onlyUsage = "run only the cases whose names have all these `words`; commas separate alternatives." + ` The names:
  equal/N-nodes/N-workers/WORKLOAD, equal/noise/WORKLOAD, unequal/usual/WORKLOAD, unequal/other/WORKLOAD,
  undeclared/WORKLOAD
Or one of these instead: relocation, model[/WORKLOAD], latency[/WORKLOAD], predict[/WORKLOAD], overhead, runtime[/PART],
  tune[/saturated[/WORKLOAD]], tune/light[/WORKLOAD], tune/window, spare`

type options struct {
	only selection
	laps int
	// allStrategies has idp and bat race on unequal nodes too.
	allStrategies bool
	// noRaces ends the part on equal nodes once it has compared the placements.
	noRaces bool
	// fullJIT gives workers on equal nodes the optimizing compiler too, which needs minutes for each race.
	fullJIT bool
	// tried has placements that are written out.
	tried      []string
	predicting predictOptions
}

func main() {
	sandbox.Enter(0)
	log.SetFlags(0)
	var targets report.Targets
	err := bench(context.Background(), &targets, parseFlags())
	if err != nil {
		log.Fatal(err)
	}
	targets.Exit()
}

func parseFlags() (o options) {
	flag.IntVar(&o.laps, "laps", 5, "turns for each placement")
	flag.StringVar((*string)(&o.only), "only", "", onlyUsage)
	flag.BoolVar(&o.allStrategies, "all-strategies", false, "for unequal: race idp and bat too")
	flag.BoolVar(&o.noRaces, "no-races", false, "for equal: only say which placements differ")
	flag.BoolVar(&o.fullJIT, "full-jit", false, "for equal: use the JVM's optimizing compiler too, and twice the time")
	flag.Uint64Var(&o.predicting.seed, "seed", 1, "for predict: draws the sizes to race")
	flag.StringVar(&o.predicting.library, "library", "",
		"for predict: keep the profiles in this `folder`, and use those that it has")
	flag.Func("try", "with -only unequal/...: race RAS without its heap cap against a placement that gives "+
		"the first node these `components`, such as sentences,split,split; may be repeated",
		func(components string) error {
			o.tried = append(o.tried, writtenOut+components)
			return nil
		})
	flag.Parse()
	if o.tried != nil && !strings.HasPrefix(string(o.only), "unequal/") {
		log.Fatal("-try needs -only with a case on unequal nodes, such as unequal/usual/WordCount")
	}
	o.laps = max(1, o.laps)
	o.predicting.laps = o.laps
	return o
}

func bench(ctx context.Context, targets *report.Targets, o options) error {
	part, name, _ := strings.Cut(string(o.only), "/")
	switch part {
	case "model":
		if name != "" {
			return benchModel(ctx, targets, name, o.laps)
		}
		return errors.Join(benchModel(ctx, targets, name, o.laps), benchLatency(ctx, targets, name))
	case "latency":
		return benchLatency(ctx, targets, name)
	case "predict":
		return benchPredict(ctx, targets, name, o.predicting)
	case "runtime":
		return benchRuntime(ctx, targets, name, o.laps)
	case "tune":
		return benchTune(ctx, targets, o)
	case "spare":
		return benchSpare(ctx, targets, o.laps)
	case "relocation":
		return benchRelocation(ctx, targets, o.laps)
	case "overhead":
		return benchOverhead(ctx, targets)
	default:
		return benchPlacement(ctx, targets, o)
	}
}

// benchPlacement goes on after a part has failed.
func benchPlacement(ctx context.Context, targets *report.Targets, o options) error {
	equalCases := chosen(o.only, equalHeats())
	noiseCases := chosen(o.only, noiseHeats())
	unequalCases := chosen(o.only, unequalHeats())
	undeclaredCases := chosen(o.only, undeclaredHeats())
	if len(equalCases)+len(noiseCases)+len(unequalCases)+len(undeclaredCases) == 0 {
		return fmt.Errorf("-only %s names no case: see -h", o.only)
	}
	return errors.Join(
		benchEqual(ctx, targets, equalCases, noiseCases, o),
		benchUnequal(ctx, targets, unequalCases, o),
		benchUndeclared(ctx, targets, undeclaredCases, o.laps),
	)
}
