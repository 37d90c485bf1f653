// Command benchforecast backtests the forecaster on a seasonal and a bursty trace, and times its fits against statsmodels'.
package main

import (
	"flag"
	"fmt"
	"log"
	"runtime"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/analysis/forecast"
	"github.com/stormvane/stormvane/internal/format/table"
)

func main() {
	seasonalPath := flag.String("seasonal", "", "a CSV `file` of a trace with seasons")
	burstyPath := flag.String("bursty", "", "a CSV `file` of a trace with bursts")
	python := flag.String("python", "python3", "a Python `program` that has statsmodels")
	only := flag.String("only", "", "run just one `part`: accuracy or speed")
	laps := flag.Int("laps", 5, "how often each search is timed")
	flag.Parse()
	log.SetFlags(0)
	if *seasonalPath == "" || *burstyPath == "" {
		log.Fatal("name two traces: make bench-forecast SEASONAL=FILE.csv BURSTY=FILE.csv")
	}
	if *laps < 1 || *only != "" && *only != "accuracy" && *only != "speed" {
		log.Fatal("-laps must be at least 1, and -only accuracy or speed")
	}
	// The peer gets one thread too.
	runtime.GOMAXPROCS(1)

	var targets report.Targets
	seasonal, bursty := read(*seasonalPath), read(*burstyPath)
	if *only != "speed" {
		a := backtest("seasonal", seasonal)
		targets.AtLeast("seasonal: error below the last value's, in %", 100*(1-a.Error/a.LastValueError), 50)
		targets.AtLeast("seasonal: values within their intervals, in %", a.CoveredPercent, 90)
		targets.AtMost("seasonal: values within their intervals, in %", a.CoveredPercent, 98)
		a = backtest("bursty", bursty)
		targets.AtMost("bursty: error above the last value's, in %", 100*(a.Error/a.LastValueError-1), 2)
	}
	if *only != "accuracy" {
		race(&targets, "seasonal", seasonal, *python, *laps)
		race(&targets, "bursty", bursty, *python, *laps)
	}
	targets.Exit()
}

func must[Result any](result Result, err error) Result {
	if err != nil {
		log.Fatal(err)
	}
	return result
}

func read(path string) []float64 {
	points := must(table.ReadTrace(path, table.TraceOptions{})).Points
	return must(forecast.Regular(path, points)).Values
}

func backtest(name string, values []float64) forecast.Accuracy {
	a := must(forecast.Backtest(values, forecast.Options{}))
	fmt.Printf("%s: %d steps, mean absolute error %.4g against the last value's %.4g; %.1f%% within their intervals; %.0f%% by a naive method\n",
		name, a.Scored, a.Error, a.LastValueError, a.CoveredPercent, a.NaivePercent)
	return a
}
