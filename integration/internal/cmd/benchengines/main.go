// Command benchengines measures one windowed count on Flink, Spark and Storm, and writes the table that `stormvane advise` learns from.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/integration/internal/sandbox"
	"github.com/stormvane/stormvane/internal/analysis/engines"
)

const fewestCases = 20

var (
	allEngines = []string{"flink", "spark", "storm"}
	windows    = []time.Duration{5 * time.Second, 8 * time.Second, 10 * time.Second}
)

func main() {
	sandbox.Enter(0)
	log.SetFlags(0)
	out := flag.String("out", "build/engines.csv", "the table to write. Beside it, a file ending in .progress lets an interrupted run go on")
	chosen := flag.String("engines", strings.Join(allEngines, ","), "the engines to measure")
	rate := flag.Int("rate", 2500, "records a second. On Spark, a key costs by the square of its records in a window")
	measured := flag.Int("windows", 3, "how many windows of each case to measure")
	flag.Parse()
	names := strings.Split(*chosen, ",")
	if *rate < 100 || *measured < 1 || slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(allEngines, name) }) {
		log.Fatalf("-rate is at least 100, -windows at least 1, and -engines some of %s", strings.Join(allEngines, ","))
	}
	if err := os.MkdirAll(filepath.Dir(*out), 0o755); err != nil {
		log.Fatal(err)
	}
	p, err := openProgress(*out+".progress", conditions{Hardware: hardware(), PerSecond: *rate, Windows: *measured})
	if err != nil {
		log.Fatal(err)
	}
	for _, window := range windows {
		for _, engine := range names {
			if err := measure(context.Background(), p, engine, window); err != nil {
				log.Fatalf("%s with windows of %s: %v\nRun the same command again to go on from there.", engine, window, err)
			}
		}
	}
	rows, wrong := p.table(names)
	if err := renameio.WriteFile(*out, engines.Encode(names, rows), 0o644); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("\nWrote %s. `stormvane advise --table %[1]s` learns from it.\n", *out)
	var targets report.Targets
	targets.AtLeast("cases that every engine counted right", float64(len(rows)), fewestCases)
	targets.AtMost("windows with wrong counts", float64(wrong), 0)
	targets.Exit()
}
