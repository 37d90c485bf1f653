package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/analysis/prediction"
	"github.com/stormvane/stormvane/scheduler"
)

// nodeCPUPercent is of each of two equal nodes.
const nodeCPUPercent = 90

// trialWorkers has the workers of each size that is drawn. Round-robin and flow place them in turn.
var trialWorkers = []int{1, 2, 2, 2, 2, 1, 2, 2}

// contender is a size in the race, with what was predicted for it before it ran.
type contender struct {
	size      scheduler.Size
	placement prediction.Placement
	// predicted has the calculator of its own placement, and the thesis's two.
	predicted map[prediction.Placement]prediction.Option
	*entry
	// ratio is its measured throughput over the reference's.
	ratio float64
}

type predictOptions struct {
	laps int
	seed uint64
	// library keeps the profiles from one run to the next.
	library string
}

// benchPredict profiles each workload from its jar, predicts sizes that were not profiled, and then races those.
func benchPredict(ctx context.Context, targets *report.Targets, only string, options predictOptions) error {
	if only != "" && graphs[only] == "" {
		return fmt.Errorf("there is no workload %s", only)
	}
	conf := quickControl + "stormvane.relocate: off\nlab.scheduler: " + lab.SchedulerClass("default") + "\n"
	return onTrack(ctx, layout{cpuPercent: []int{nodeCPUPercent, nodeCPUPercent}, watched: true, conf: conf}, func(t *track) error {
		for i, w := range workloads {
			if only != "" && only != w.name {
				continue
			}
			random := rand.New(rand.NewPCG(options.seed, uint64(i))) //nolint:gosec // A run must be repeatable.
			if err := t.racePredictions(ctx, targets, w, random, options); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
		return nil
	})
}

func (t *track) racePredictions(ctx context.Context, targets *report.Targets, w workload, random *rand.Rand, options predictOptions) error {
	p, err := t.profile(ctx, w, options.library)
	if err != nil {
		return err
	}
	advice, err := p.predict(ctx, "--max-workers", "4", "--max-executors", "8")
	if err != nil {
		return err
	}
	uniform := func(workers int, executors func() int) scheduler.Size {
		size := scheduler.Size{Workers: workers, Executors: map[string]int{}}
		for _, id := range slices.Sorted(maps.Keys(w.executors)) {
			size.Executors[id] = executors()
		}
		return size
	}
	field := []*contender{
		{size: uniform(2, func() int { return 2 }), placement: prediction.RoundRobin}, {size: advice.Best.Size, placement: prediction.Flow},
	}
	for i := 0; i < len(trialWorkers); {
		size := uniform(trialWorkers[i], func() int { return 1 + random.IntN(4) })
		if !p.covers(size) && !slices.ContainsFunc(field, func(c *contender) bool { return c.size.Equal(size) }) {
			field = append(field, &contender{size: size, placement: []prediction.Placement{prediction.RoundRobin, prediction.Flow}[i%2]})
			i++
		}
	}
	for _, c := range field {
		if c.predicted, err = p.predictSize(ctx, c.size, c.placement); err != nil {
			return err
		}
	}
	if err := t.raceSizes(ctx, w, field, options.laps); err != nil {
		return err
	}
	judgePredictions(targets, w, field)
	return nil
}

// raceSizes takes the first for the reference.
func (t *track) raceSizes(ctx context.Context, w workload, field []*contender, laps int) (err error) {
	if err := t.capNodes(false); err != nil {
		return err
	}
	var entries []*entry
	for i, c := range field {
		sized := workload{name: w.name, executors: c.size.Executors}
		sized.conf = lab.Set(lab.Set(nil, "topology.workers", c.size.Workers), "topology.acker.executors", c.size.Workers)
		by := map[prediction.Placement]string{prediction.RoundRobin: "default", prediction.Flow: "flow"}[c.placement]
		if c.entry, err = t.enter(ctx, fmt.Sprint(w.name, "-", i), sized, by); err == nil {
			err = c.warmUp()
		}
		if err != nil {
			return err
		}
		entries = append(entries, c.entry)
	}
	if err := t.capNodes(true); err != nil {
		return err
	}
	// Under a cap, and after a stop, workers take code paths that halve their speed until those are compiled too.
	for _, e := range entries {
		if err := cmp.Or(e.signal(syscall.SIGCONT), e.warmUp()); err != nil {
			return err
		}
	}
	ratios, err := shortLaps(entries[0], entries[1:], laps)
	if err != nil {
		return err
	}
	field[0].ratio = 1
	for i, c := range field[1:] {
		c.ratio = report.Median(ratios[i])
	}
	return t.clear(ctx, entries)
}

// shortLaps divides each turn by the reference's turns before and after it. The machine's speed changes within seconds,
// so many short turns say more than a few long ones.
func shortLaps(reference *entry, others []*entry, laps int) ([][]float64, error) {
	const between, ignored, measured = 3, 700 * time.Millisecond, 1300 * time.Millisecond
	ratios := make([][]float64, len(others))
	before, err := reference.takeTurn(ignored, measured)
	for lap := 0; lap < laps && err == nil; lap++ {
		for first := 0; first < len(others) && err == nil; first += between {
			var rates []float64
			for _, e := range append(slices.Clone(others[first:min(first+between, len(others))]), reference) {
				rate, failure := e.takeTurn(ignored, measured)
				rates, err = append(rates, rate), cmp.Or(err, failure)
			}
			after := rates[len(rates)-1]
			for i := 0; i < len(rates)-1; i++ {
				ratios[first+i] = append(ratios[first+i], rates[i]/math.Sqrt(before*after))
			}
			before, reference.rates = after, append(reference.rates, after)
		}
	}
	return ratios, err
}

// miss is the relative error of a calculator, with the reference standing for the machine's speed in these laps.
func (c *contender) miss(reference *contender, calculator prediction.Placement) float64 {
	return c.predicted[cmp.Or(calculator, c.placement)].Rate/reference.predicted[cmp.Or(calculator, reference.placement)].Rate/c.ratio - 1
}

func judgePredictions(targets *report.Targets, w workload, field []*contender) {
	reference, recommended := field[0], field[1]
	others := slices.SortedFunc(slices.Values(field[1:]), func(a, b *contender) int { return cmp.Compare(b.ratio, a.ratio) })
	unit := reference.predicted[reference.placement].Rate
	fmt.Printf("\n%s, as ratios to the reference, which was predicted to do %.0f tuples/s and did %.0f: %s\n",
		w.name, unit, report.Median(reference.rates), reference.entry.placement)
	fmt.Println("  predicted  measured  error")
	within := 0
	for _, c := range others {
		own, mark := c.predicted[c.placement], ""
		if c.ratio*unit >= own.Low && c.ratio*unit <= own.High {
			within++
		}
		if c == recommended {
			mark = ", recommended"
		}
		fmt.Printf("  %9.2f  %8.2f  %+4.0f%%  %s%s: %s\n", own.Rate/unit, c.ratio, 100*c.miss(reference, ""), c.placement, mark, c.entry.placement)
	}
	median := func(of []*contender, calculator prediction.Placement) float64 {
		var misses []float64
		for _, c := range of {
			misses = append(misses, math.Abs(c.miss(reference, calculator)))
		}
		return report.Median(misses)
	}
	fmt.Printf("  %d of %d lie within their intervals. The thesis's calculators miss by %.0f%% (ignore) and %.0f%% (least-loaded) in the median.\n",
		within, len(others), 100*median(others, prediction.Ignored), 100*median(others, prediction.LeastLoaded))
	targets.AtMost(w.name+", median error", median(others, ""), 0.15)
	targets.AtMost(w.name+", median error over the best third", median(others[:len(others)/3], ""), 0.10)
	targets.AtLeast(w.name+", the recommended ÷ the best measured", recommended.ratio/max(1, others[0].ratio), 0.9)
}
