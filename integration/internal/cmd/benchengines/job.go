package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/analysis/engines"
)

const (
	topic = "keys"
	// warmUp is for the JIT, and starts when the engine has counted its first window.
	warmUp = 20 * time.Second
	// A trial of the search and one of a share each last at least so long, and so many windows.
	searchTime, searchWindows, shareTime, shareWindows = 9 * time.Second, 3, 4 * time.Second, 2
	// hopeless is a latency at which a trial has failed, and stuck one from which the engine does not come back.
	hopeless, stuck = 12 * time.Second, time.Minute
)

var (
	errStuck = errors.New("it does not catch up, even without a load")
	errShort = errors.New("it has lost records")
)

// job is one engine that runs the query with one length of window.
type job struct {
	*feed
	contender
	tallyFile string
	// unchecked is the end of the first window whose counts have yet to be compared.
	unchecked int64
	checked   *int
}

func (j *job) start(ctx context.Context, l *lab.Lab, engine string) error {
	if err := l.StartKafka(ctx, topic, parallelism); err != nil {
		return err
	}
	writer, err := newTopicWriter(l.Broker().Address)
	if err != nil {
		return err
	}
	j.play(idle)
	go func() {
		defer writer.Close()
		j.run(ctx, writer)
	}()
	if err := launch(ctx, l, engine, j.windowMillis, j.tallyFile); err != nil {
		return err
	}
	return lab.Await(ctx, "the engine's first counts", func() error {
		_, err := os.Stat(j.tallyFile)
		return err
	})
}

// warm starts the checks too. An engine joins the topic in the middle of some window.
func (j *job) warm(ctx context.Context, perSecond int) error {
	j.unchecked = j.play(load{shapes[4].draws(), perSecond})
	time.Sleep(warmUp)
	return j.rest(ctx)
}

// try keeps the load on until the last of its windows is counted.
func (j *job) try(ctx context.Context, l load, searching bool) (engines.Run, error) {
	windows := max(shareWindows, shareTime.Milliseconds()/j.windowMillis)
	if searching {
		windows = max(searchWindows, searchTime.Milliseconds()/j.windowMillis)
	}
	run, first := engines.Run{PerSecond: l.perSecond}, j.play(l)
	var latencies []float64
	for i := range windows {
		latency, counted, err := j.await(ctx, first+i*j.windowMillis, hopeless)
		if err != nil {
			return run, err
		}
		if !counted {
			return run, j.giveUp(ctx)
		}
		latencies = append(latencies, float64(latency.Milliseconds()))
	}
	fmt.Printf("%.0f ", latencies)
	if searching && grows(latencies, j.windowMillis) {
		return run, j.giveUp(ctx)
	}
	mean, deviation := stat.MeanStdDev(latencies, nil)
	run.KeepsUp, run.LatencyMillis, run.SpreadMillis = true, math.Round(mean), math.Round(deviation)
	return run, j.rest(ctx)
}

// giveUp ends a trial that has failed.
func (j *job) giveUp(ctx context.Context) error {
	err := j.rest(ctx)
	if j.losesWhenBehind && errors.Is(err, errShort) {
		fmt.Printf("%v, and ", err)
		return errStuck
	}
	return err
}

// rest keeps one trial's backlog out of the next, and checks every window so far.
func (j *job) rest(ctx context.Context) error {
	for next := j.play(idle); j.unchecked < next; j.unchecked += j.windowMillis {
		_, counted, err := j.await(ctx, j.unchecked, stuck)
		if err != nil {
			return err
		}
		if !counted {
			return errStuck
		}
		*j.checked++
	}
	return nil
}

// await returns the time from a window's newest record to its last count. Wrong counts are an error.
func (j *job) await(ctx context.Context, end int64, patience time.Duration) (latency time.Duration, counted bool, err error) {
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		want, ended, err := j.sentIn(end)
		if err != nil || ended && want.records == 0 {
			return 0, true, err
		}
		if !ended {
			continue
		}
		got, later := readTally(j.tallyFile, end)
		overdue := time.Since(want.newest) > patience
		switch {
		case got.counts == want.counts:
			return time.UnixMilli(got.finishedMillis).Sub(want.newest), true, nil
		case got.records < want.records && overdue && patience == stuck && later:
			return 0, false, fmt.Errorf("%w: a window has %d of %d", errShort, got.records, want.records)
		case got.records >= want.records:
			return 0, false, fmt.Errorf("a window has the keys, records and checksum %v, not %v", got.counts, want.counts)
		case overdue:
			return 0, false, nil
		}
	}
	return 0, false, ctx.Err()
}

type tally struct {
	counts
	finishedMillis int64
}

// readTally reads a window's line of what Tally.java writes, and says whether later windows have one.
func readTally(path string, end int64) (t tally, later bool) {
	content, _ := os.ReadFile(path)
	_, rest, found := strings.Cut("\n"+string(content), fmt.Sprint("\n", end, " "))
	if found {
		_, _ = fmt.Sscan(rest, &t.keys, &t.records, &t.checksum, &t.finishedMillis)
	}
	return t, strings.Count(rest, "\n") > 1
}
