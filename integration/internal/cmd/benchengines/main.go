// Command benchengines finds what one windowed count sustains on Flink, Spark and Storm, and writes the table that `stormvane advise` learns from.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
	"github.com/stormvane/stormvane/internal/analysis/engines"
)

const fewestCases = 20

func main() {
	sandbox.Enter(0)
	log.SetFlags(0)
	known := strings.Join(slices.Sorted(maps.Keys(contenders)), ", ")
	out := flag.String("out", "build/engines.csv", "the table to write. An interrupted run goes on from it")
	chosen := flag.String("engines", "flink,spark,storm", "the engines to measure, of "+known)
	lengths := flag.String("windows", "1s,3s,10s", "the windows' lengths, in whole seconds")
	flag.Parse()
	names := strings.Split(*chosen, ",")
	if slices.ContainsFunc(names, func(name string) bool { return contenders[name].class == "" }) {
		log.Fatalf("-engines are some of %s", known)
	}
	if err := os.MkdirAll(filepath.Dir(*out), 0o755); err != nil {
		log.Fatal(err)
	}
	r, err := openRace(*out)
	if err != nil {
		log.Fatal(err)
	}
	for _, window := range parseWindows(*lengths) {
		for _, engine := range names {
			if err := r.measure(context.Background(), engine, window); err != nil {
				log.Fatalf("%s with windows of %s: %v\nRun the same command again to go on from there.", engine, window, err)
			}
		}
	}
	r.print(names)
	var targets report.Targets
	targets.AtLeast("cases that every engine counted right", float64(len(r.rows)), fewestCases)
	targets.Exit()
}

func parseWindows(list string) (windows []time.Duration) {
	for text := range strings.SplitSeq(list, ",") {
		window, err := time.ParseDuration(text)
		if err != nil || window < time.Second || window%time.Second != 0 {
			log.Fatalf("-windows are whole seconds, such as 5s, not %q", text)
		}
		windows = append(windows, window)
	}
	return windows
}

func (r *race) print(names []string) {
	fmt.Printf("\nThis run checked the counts of %d windows.\n", r.checked)
	fmt.Println("Each engine's sustainable records a second, and its latency in ms at 10%, 50% and 100% of that:")
	for _, row := range r.rows {
		fmt.Printf("%-7s %6.0f %-7g %2.0f s", row.Distribution, row.Cardinality, row.Exponent, row.WindowSecs)
		for _, engine := range names {
			held, _ := row.Runs[engine].Limits()
			at := func(share float64) float64 { return row.Runs[engine].At(rounded(share * float64(held))).LatencyMillis }
			fmt.Printf(" | %s %7d %5.0f %5.0f %5.0f", engine, held, at(0.1), at(0.5), at(1))
		}
		fmt.Println()
	}
	if p, err := engines.Train(r.rows, names); err == nil {
		t := p.Training()
		fmt.Printf("Winners: %v. Cross-validated, the forest is right in %.0f%%, and always naming %s in %.0f%%.\n",
			t.Wins, 100*t.Accuracy, t.Commonest, 100*t.CommonestAccuracy)
	}
	fmt.Printf("Wrote %s. `stormvane advise --table %[1]s` learns from it.\n", r.path)
}
