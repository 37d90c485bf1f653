package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/stormvane/stormvane/internal/analysis/profiler"
	"github.com/stormvane/stormvane/internal/analysis/profiles"
)

// trialPlan is the grid for a bolt, and how far it has got.
type trialPlan struct {
	Topology string           `json:"topology"`
	Bolt     string           `json:"bolt"`
	Class    string           `json:"class"`
	Library  profiles.Library `json:"library"`
	// Runs lists the components whose own code runs. SampleCut means that only the first of the tuples feed it.
	Runs      []string      `json:"runs"`
	SampleCut bool          `json:"sample_cut,omitempty"`
	Applied   bool          `json:"applied"`
	Trials    []trialResult `json:"trials"`
}

const toDo, done, doneBefore, noRoom = "to do", "done", "done before", "no room"

type trialResult struct {
	profiler.Point
	State         string  `json:"state"`
	Rate          float64 `json:"rate,omitempty"`
	CPUMicros     float64 `json:"cpu_micros,omitempty"`
	BlockedMicros float64 `json:"blocked_micros,omitempty"`
}

func (t *trialResult) take(row *profiles.Row, state string) {
	t.State, t.CPUMicros = state, row.Micros()
	// Somebody may have emptied these cells.
	if row.Acked+row.BlockedMicros >= 0 {
		t.Rate, t.BlockedMicros = row.Acked, row.BlockedMicros
	}
}

// runTrials goes on past a point that the cluster has no room for.
func runTrials(ctx context.Context, p *profiler.Profiler, plan *trialPlan, out io.Writer) (err error) {
	progress := newProgress(out, len(plan.Trials))
	defer progress.close()
	for i := range plan.Trials {
		trial := &plan.Trials[i]
		if trial.State != toDo {
			continue
		}
		p.Progress = func(doing string) { progress.show(i, fmt.Sprintf("%s: %s", trial.Point, doing)) }
		switch row, failure := p.Measure(ctx, trial.Point); {
		case failure == nil:
			trial.take(&row, done)
		case errors.Is(failure, profiler.ErrNoRoom):
			trial.State, err = noRoom, errors.Join(err, fmt.Errorf("%s: %w", trial.Point, failure))
		default:
			return errors.Join(err, fmt.Errorf("%s: %w\nThe same command goes on from there", trial.Point, failure))
		}
	}
	return err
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

func printTrials(p *page, plan trialPlan) {
	p.line("Trials of %s (%s), from %s:", plan.Bolt, plan.Class, plan.Topology)
	rows := [][]string{{"WORKERS", "SPOUT EXECUTORS", "BOLT EXECUTORS", "STATE", "TUPLES/S", "CPU", "BLOCKED"}}
	for _, t := range plan.Trials {
		row := []string{fmt.Sprint(t.Workers), fmt.Sprint(t.SpoutExecutors), fmt.Sprint(t.BoltExecutors), t.State, "-", "-", "-"}
		if t.State == done || t.State == doneBefore {
			copy(row[4:], []string{fmt.Sprintf("%.0f", t.Rate), micros(t.CPUMicros), micros(t.BlockedMicros)})
		}
		rows = append(rows, row)
	}
	if p.table("  ", rows); plan.SampleCut {
		p.line("Only the first of the tuples fit into a submission.")
	}
	if plan.Applied || !slices.ContainsFunc(plan.Trials, func(t trialResult) bool { return t.State == toDo }) {
		p.line("The profiles are in %s.", plan.Library)
		return
	}
	p.line("These run for real, with all that they read and write: %s.", strings.Join(plan.Runs, ", "))
	p.line("Nothing was changed. Add --apply to run the trials.")
}
