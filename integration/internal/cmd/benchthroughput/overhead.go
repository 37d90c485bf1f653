package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/proc"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// One JVM's code can come out a few percent faster than another's, so each side has several. Short turns cancel the machine's drift.
const overheadPairs, overheadLaps, overheadTurn = 5, 40, 500 * time.Millisecond

// benchOverhead compares word count's CPU per tuple with and without the plugin.
func benchOverhead(ctx context.Context, targets *report.Targets) error {
	return onTrack(ctx, layout{cpuPercent: []int{200, 200}, watched: true, conf: "stormvane.relocate: off\n"}, func(t *track) error {
		var entries []*entry
		for i := range 2 * overheadPairs {
			w := workloads[0]
			if i%2 == 1 {
				w.conf = lab.Conf{"topology.auto.task.hooks": json.RawMessage("[]")}
			}
			e, err := t.enter(ctx, fmt.Sprint("overhead-", i), w, "default")
			if err == nil {
				err = e.warmUp()
			}
			if err != nil {
				return err
			}
			entries = append(entries, e)
		}
		micros, err := cpuPerTuple(entries)
		if err != nil {
			return err
		}
		status, err := t.Status(ctx)
		if err != nil || status.Reports.Accepted < overheadPairs {
			return errors.Join(errors.New("the plugin did not report"), err)
		}
		var sides [2][]float64
		for i, cost := range micros {
			sides[i%2] = append(sides[i%2], cost)
		}
		fmt.Printf("Word count's CPU time per sentence, in µs, for each of %d runs:\n  with the plugin  %.2f\n  without          %.2f\n",
			overheadPairs, slices.Sorted(slices.Values(sides[0])), slices.Sorted(slices.Values(sides[1])))
		targets.AtMost("CPU per tuple that the plugin adds, in percent", 100*(report.Mean(sides[0])/report.Mean(sides[1])-1), 3)
		return t.clear(ctx, entries)
	})
}

// cpuPerTuple counts all that the workers' processes use in their turns, the reports included.
func cpuPerTuple(entries []*entry) (micros []float64, err error) {
	used := func(e *entry) (sum time.Duration) {
		for _, pid := range e.pids {
			sum += proc.CPUTime(pid)
		}
		return sum
	}
	cpu, acked := make([]time.Duration, len(entries)), make([]uint64, len(entries))
	for i, e := range entries {
		cpu[i], acked[i] = used(e), e.acked()
	}
	for range overheadLaps {
		for _, e := range entries {
			err = errors.Join(err, e.signal(syscall.SIGCONT))
			time.Sleep(overheadTurn)
			err = errors.Join(err, e.signal(syscall.SIGSTOP))
		}
	}
	for i, e := range entries {
		micros = append(micros, float64((used(e)-cpu[i]).Microseconds())/float64(e.acked()-acked[i]))
	}
	return micros, err
}
