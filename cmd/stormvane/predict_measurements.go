package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/analysis/tuning"
)

// measurementFlags is the part of predict that works from a table of tried configurations.
type measurementFlags struct {
	path, candidatesPath string
	columns              tuning.Columns
	request              tuning.Request
}

func (f *measurementFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.path, "measurements", "", "recommend from this CSV `file` of tried configurations and their results")
	flags.Float64Var(&f.request.MaxLatency, "max-latency", 0, "with --measurements: the latency `limit`, in the table's unit")
	flags.IntVar(&f.request.Next, "next", tuning.DefaultNext, "with --measurements: how many configurations to suggest")
	flags.StringVar(&f.candidatesPath, "candidates", "", "with --measurements: suggest from the configurations in this CSV `file`")
	flags.StringVar(&f.columns.Throughput, "throughput-column", "", "with --measurements: the throughput's `title`, where it is unclear")
	flags.StringVar(&f.columns.Latency, "latency-column", "", "with --measurements: the latency's `title`, where it is unclear")
	flags.StringSliceVar(&f.columns.Settings, "setting-columns", nil, "with --measurements: the settings' `titles` (default: the other columns)")
	flags.Var(&f.columns.Decimal, "decimal", "with --measurements: "+decimalHelp)
}

func (f *measurementFlags) given() bool { return f.path != "" }

func (f *measurementFlags) run(command *cobra.Command, seed uint64) error {
	request := f.request
	request.Seed = seed
	switch limit := request.MaxLatency; {
	case command.Flags().Changed("max-latency") && (limit <= 0 || math.IsNaN(limit) || math.IsInf(limit, 0)):
		return badInputf("--max-latency %v must be a number above 0: leave it out for no limit", limit)
	case request.Next < 0:
		return badInputf("--next %d must be 0 or more", request.Next)
	}
	measurements, err := tuning.ReadFiles(f.path, f.candidatesPath, f.columns)
	if err != nil {
		return badInput(err)
	}
	stop := watch(command, "Searching", nil)
	advice, err := measurements.Advise(request)
	stop()
	if err != nil {
		return badInput(err)
	}
	if advice.Best == nil {
		err = errors.New("no configuration meets the limit")
	}
	return errors.Join(show(command, advice, printTuning), err)
}

func printTuning(p *page, a *tuning.Advice) {
	titles := append(slices.Clone(a.Settings), a.ThroughputColumn)
	if a.LatencyColumn != "" {
		titles = append(titles, a.LatencyColumn)
	}
	printTrial(p, a, titles)
	if len(a.Next) > 0 {
		printSuggestions(p, a, titles)
	} else if a.Candidates == 0 {
		p.line("")
		p.line("No candidate is left to try. Add rows without results, or name a file of them with --candidates.")
	}
	if len(a.Notes) > 0 {
		p.line("")
		p.bullets("", a.Notes)
	}
}

func printTrial(p *page, a *tuning.Advice, titles []string) {
	trial, limit := a.Best, tableFigure(a.MaxLatency)
	switch {
	case trial == nil:
		trial = a.Nearest
		p.line("Of %d tried, none keeps the latency within %s. The nearest (%s):", a.Tried, limit, tuning.ListLines(trial.Lines))
	case a.MaxLatency > 0:
		p.line("Of %d tried, the best with a latency within %s (%s):", a.Tried, limit, tuning.ListLines(trial.Lines))
	default:
		p.line("Of %d tried, the best (%s):", a.Tried, tuning.ListLines(trial.Lines))
	}
	row := append(settingCells(trial.Values), tableFigure(trial.Throughput))
	if trial.Latency > 0 {
		row = append(row, tableFigure(trial.Latency))
	}
	p.table("  ", [][]string{titles, row})
	if runs := len(trial.Lines); runs > 1 {
		p.line("  These are the medians of %d runs, of which %d failed.", runs, trial.Failures)
	}
}

func printSuggestions(p *page, a *tuning.Advice, titles []string) {
	among := map[tuning.Source]string{
		tuning.Listed:    "listed",
		tuning.Grid:      "from the values tried",
		tuning.WiderGrid: "from values at, between and just beyond those tried",
	}
	p.line("")
	p.line("Worth trying next, of %d %s, with predictions and their 90%% intervals:", a.Candidates, among[a.Source])
	interval := func(i tuning.Interval) string {
		return fmt.Sprintf("%s (%s to %s)", tableFigure(i.Value), tableFigure(i.Low), tableFigure(i.High))
	}
	rows := [][]string{titles}
	for _, s := range a.Next {
		row := append(settingCells(s.Values), interval(s.Throughput))
		if s.Latency != nil {
			row = append(row, interval(*s.Latency))
		}
		if len(s.Extrapolates) > 0 {
			row[len(row)-1] += ", extrapolating " + strings.Join(s.Extrapolates, ", ")
		}
		rows = append(rows, row)
	}
	p.table("  ", rows)
	p.line("")
	printColumnModel(p, "Throughput", a.ThroughputModel)
	printColumnModel(p, "Latency", a.LatencyModel)
}

func printColumnModel(p *page, what string, model *tuning.Model) {
	if model == nil {
		return
	}
	var scores []string
	for _, s := range model.Scores {
		scores = append(scores, fmt.Sprintf("%s %.1f%%", s.Name, 100*math.Expm1(s.Error)))
	}
	if len(scores) == 0 {
		p.line("%s has one result, too few to test a model on.", what)
		return
	}
	p.line("%s is predicted by %s. Typical errors on held-out rows: %s.", what, model.Learner, strings.Join(scores, ", "))
}

func settingCells(c tuning.Configuration) (cells []string) {
	for _, value := range c {
		cells = append(cells, value.String())
	}
	return cells
}

// tableFigure has no exponent, and none of the stray digits that a median of two can get.
func tableFigure(figure float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(figure, 'g', 12, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
