package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/proc"
	"github.com/stormvane/stormvane/integration/internal/report"
)

const (
	overheadRuns = 3
	// Turns are short, so that the machine's drift falls on both sides alike. The first laps let the JIT see both.
	warmingLaps, overheadLaps = 30, 90
	switching, overheadTurn   = 50 * time.Millisecond, 200 * time.Millisecond
)

// benchOverhead compares word count's CPU per tuple with and without the plugin. It switches the hooks on and off within
// the same workers, because two JVMs that run the very same topology differ by several times what is to be measured.
func benchOverhead(ctx context.Context, targets *report.Targets) error {
	return onTrack(ctx, layout{cpuPercent: []int{200, 200}, watched: true, conf: "stormvane.relocate: off\n"}, func(t *track) error {
		var added []float64
		for run := range overheadRuns {
			share, err := t.overhead(ctx, fmt.Sprint("overhead-", run))
			if err != nil {
				return err
			}
			added = append(added, share)
		}
		targets.AtMost("CPU per tuple that the plugin adds, in percent", 100*stat.Mean(added, nil), 3)
		return nil
	})
}

// overhead is what the hooks add in one run, and the plugin's own threads, which run on both sides.
func (t *track) overhead(ctx context.Context, name string) (share float64, err error) {
	w, off := workloads[0], t.Path(name+".off")
	w.conf = lab.Set(lab.Conf{"topology.auto.task.hooks": []byte(`["io.stormvane.MetricsHook", "io.stormvane.internal.lab.HookSwitch"]`)},
		"lab.hooks.off", off)
	e, err := t.enter(ctx, name, w, "default")
	if err != nil {
		return 0, err
	}
	if _, _, err := e.alternate(off, warmingLaps); err != nil {
		return 0, err
	}
	if err := errors.Join(e.warmUp(), e.signal(syscall.SIGCONT)); err != nil {
		return 0, err
	}
	process, plugin := e.cpuTime(), e.threadTime("stormvane-", nil)
	ratios, without, err := e.alternate(off, overheadLaps)
	threads := (e.threadTime("stormvane-", nil) - plugin).Seconds() / (e.cpuTime() - process).Seconds()
	if explanation, failure := t.Explain(ctx, name); err != nil || failure != nil || explanation.Load == nil || explanation.Load.Rate == 0 {
		return 0, errors.Join(errors.New("the plugin did not report"), err, failure)
	}
	fmt.Printf("%.1f µs of CPU per sentence without the plugin. Its hooks add %.1f%% (quartiles %.1f%% and %.1f%%), and its threads %.2f%%.\n",
		report.Median(without), 100*(report.Median(ratios)-1), 100*(report.Quantile(ratios, 0.25)-1), 100*(report.Quantile(ratios, 0.75)-1), 100*threads)
	return report.Median(ratios) - 1 + threads, t.retire(ctx, e)
}

// alternate returns, for each lap, the ratio of CPU per tuple with the hooks to that without, and the latter in microseconds.
func (e *entry) alternate(offFile string, laps int) (ratios, without []float64, err error) {
	turn := func() float64 {
		time.Sleep(switching)
		cpu, acked := e.cpuTime(), e.acked()
		time.Sleep(overheadTurn)
		return float64((e.cpuTime() - cpu).Microseconds()) / float64(max(1, e.acked()-acked))
	}
	for range laps {
		err = errors.Join(err, os.WriteFile(offFile, nil, 0o644))
		without = append(without, turn())
		err = errors.Join(err, os.Remove(offFile))
		ratios = append(ratios, turn()/without[len(without)-1])
	}
	return ratios, without, err
}

func (e *entry) cpuTime() (sum time.Duration) {
	for _, pid := range e.pids {
		sum += proc.CPUTime(pid)
	}
	return sum
}
