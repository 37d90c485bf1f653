package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/proc"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// twin is one of several runs of a topology that differ in their settings. Its own spouts measure it.
type twin struct {
	*entry
	lab   *lab.Lab
	turns []turn
}

// turn is what a twin did in one.
type turn struct{ rate, cores, meanMillis, p99Millis float64 }

func (t turn) throughput() float64 { return t.rate }
func (t turn) cpu() float64        { return t.cores }
func (t turn) latency() float64    { return t.meanMillis }
func (t turn) tail() float64       { return t.p99Millis }

func (t *track) enterTwin(ctx context.Context, title string, s lab.Submission) (*twin, error) {
	// Timing each tuple would cost the fastest topologies a third of their CPU.
	const timesOneIn = 61
	s.Name = t.newName("twin")
	if s.Rate == 0 {
		s = withConf(s, lab.Set(nil, "lab.witness.one.in", timesOneIn))
	}
	s, err := t.Witnessed(s)
	if err == nil {
		err = lab.Await(ctx, "a leader", func() error { return t.Submit(s) })
	}
	if err != nil {
		return nil, err
	}
	w := &twin{entry: &entry{contender: title, name: s.Name}, lab: t.Lab}
	w.count = func() uint64 { return uint64(t.Testimony(s.Name).Emitted) }
	t.entered = append(t.entered, w.entry)
	return w, t.locate(ctx, w.entry)
}

// warmTwin leaves it stopped.
func (t *track) warmTwin(ctx context.Context, title string, s lab.Submission) (*twin, error) {
	err := t.capNodes(false)
	if err != nil {
		return nil, err
	}
	w, err := t.enterTwin(ctx, title, s)
	if err != nil {
		return nil, err
	}
	return w, w.warmUp()
}

func (w *twin) stop() error { return w.signal(syscall.SIGSTOP) }

// watch returns what ends the turn that it begins.
func (w *twin) watch() (end func()) {
	used := func() (sum time.Duration) {
		for _, pid := range w.pids {
			sum += proc.CPUTime(pid)
		}
		return sum
	}
	began, before, usedBefore := time.Now(), w.lab.Testimony(w.name), used()
	return func() {
		secs, after := time.Since(began).Seconds(), w.lab.Testimony(w.name)
		w.turns = append(w.turns, turn{
			rate:       (after.Emitted - after.Failed - before.Emitted + before.Failed) / secs,
			cores:      (used() - usedBefore).Seconds() / secs,
			meanMillis: lab.MeanMillis(before.Latencies, after.Latencies),
			p99Millis:  lab.PercentileMillis(before.Latencies, after.Latencies, 0.99),
		})
	}
}

// raceTwins has them take turns on capped nodes. A turn begins with the timers, and the input, that fell due meanwhile.
func (t *track) raceTwins(ctx context.Context, twins []*twin, laps int) error {
	const ignored, measured = 2 * time.Second, 3 * time.Second
	err := t.capNodes(true)
	for lap := 0; lap <= laps && err == nil; lap++ {
		for _, w := range twins {
			if lap == 1 {
				w.turns = nil
			}
			err = errors.Join(err, ctx.Err(), w.signal(syscall.SIGCONT))
			time.Sleep(ignored)
			end := w.watch()
			time.Sleep(measured)
			end()
			err = errors.Join(err, w.stop())
		}
	}
	if err == nil {
		printTwins(twins)
	}
	return err
}

func printTwins(twins []*twin) {
	fmt.Printf("  %-18s %9s %21s %6s %8s %8s\n", "", "tuples/s", "least and most", "cores", "mean ms", "p99 ms")
	for _, w := range twins {
		rates := w.all(turn.throughput)
		fmt.Printf("  %-18s %9.0f %10.0f %10.0f %6.2f %8.1f %8.1f\n", w.contender, report.Median(rates),
			slices.Min(rates), slices.Max(rates), w.median(turn.cpu), w.median(turn.latency), w.median(turn.tail))
	}
}

func (w *twin) all(figure func(turn) float64) (figures []float64) {
	for _, t := range w.turns {
		figures = append(figures, figure(t))
	}
	return figures
}

func (w *twin) median(figure func(turn) float64) float64 { return report.Median(w.all(figure)) }

// over is the median of the lap-by-lap ratios.
func (w *twin) over(other *twin, figure func(turn) float64) float64 {
	ratios := w.all(figure)
	for lap, theirs := range other.all(figure) {
		ratios[lap] /= theirs
	}
	return report.Median(ratios)
}
