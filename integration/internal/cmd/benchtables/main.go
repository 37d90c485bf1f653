// Command benchtables hides the results in tables of measured configurations, and judges what `predict --measurements` makes of the rest.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/analysis/tuning"
)

var (
	seeds     = flag.Int("seeds", 20, "take medians over so many seeds")
	firstSeed = flag.Uint64("first-seed", 1, "count the seeds from this one")
	trials    = flag.Int("trials", 75, "end a search after so many trials")
	initial   = flag.Int("initial", 10, "draw so many of the trials at random, to begin with")
	next      = flag.Int("next", tuning.DefaultNext, "try so many suggestions before asking again")
	limited   = flag.Bool("limited", true, "also search under the table's median latency")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if min(*seeds, *trials, *initial, *next) < 1 {
		log.Fatal("-seeds, -trials, -initial and -next must be at least 1")
	}
	paths := tablesIn(flag.Args())
	if len(paths) == 0 {
		log.Fatal("name CSV files of measurements, or a folder of them: make bench-tables TABLES=PATH")
	}
	var targets report.Targets
	for _, path := range paths {
		judge(readTruth(path), &targets)
	}
	targets.Exit()
}

func tablesIn(args []string) (paths []string) {
	for _, path := range args {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			paths = append(paths, path)
			continue
		}
		inside, _ := filepath.Glob(filepath.Join(path, "*.csv"))
		paths = append(paths, inside...)
	}
	return paths
}

func judge(t *truth, targets *report.Targets) {
	fmt.Printf("\n%s: %d configurations of %d settings. Percentages, as medians over %d seeds.\n", t.name, len(t.rows), len(t.settings), *seeds)
	accuracies := forEachSeed(t.accuracy)
	var errors, coverages []float64
	for _, a := range accuracies {
		errors, coverages = append(errors, a.medianError), append(coverages, a.coverage)
	}
	miss := summarise("throughput error, trained on a tenth", errors)
	summarise("results within the 90% intervals", coverages)
	search := func(limit float64, what string) float64 {
		gaps := forEachSeed(func(seed uint64) float64 { return t.gap(t.search(limit, seed), limit) })
		gap := summarise("below the best"+what+", following suggestions", gaps)
		summarise("below the best"+what+", at random", forEachSeed(func(seed uint64) float64 { return t.gap(t.draw(*trials, seed), limit) }))
		return gap
	}
	gap := search(0, "")
	if limit := t.medianLatency(); *limited && limit > 0 {
		search(limit, fmt.Sprintf(" with latency up to %.4g", limit))
	}
	targets.AtMost(t.name+", throughput error in %", miss, 5)
	targets.AtMost(fmt.Sprintf("%s, %% below the best after %d trials", t.name, *trials), gap, 5)
}

func summarise(what string, figures []float64) float64 {
	fmt.Printf("  %-68s %5.1f, quartiles %.1f to %.1f\n", what, report.Median(figures), report.Quantile(figures, 0.25), report.Quantile(figures, 0.75))
	return report.Median(figures)
}

func forEachSeed[Result any](measure func(seed uint64) Result) []Result {
	results, cores := make([]Result, *seeds), make(chan struct{}, runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i := range results {
		cores <- struct{}{}
		group.Go(func() {
			results[i] = measure(*firstSeed + uint64(i))
			<-cores
		})
	}
	group.Wait()
	return results
}
