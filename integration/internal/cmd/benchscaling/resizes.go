package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// resizesConf only shortens the wait between two of our resizes.
const resizesConf = stormsTimers + "stormvane.action.settle.secs: 1\nstormvane.autoscale.ceiling: act\n" + quickReports

// shape is a topology whose bolt goes to and fro between two sizes.
type shape struct {
	name             string
	workers          int
	fewer, executors int
}

type resizer func(ctx context.Context, l *lab.Lab, workers, executors int) error

func byHand(_ context.Context, l *lab.Lab, workers, executors int) error {
	return l.Rebalance(gapTopology, workers, map[string]int{"work": executors})
}

// byStormvane first waits for the last action to be judged.
func byStormvane(ctx context.Context, l *lab.Lab, _, executors int) error {
	return lab.Await(ctx, "the order to be taken", func() error {
		return l.Jump(ctx, gapTopology, map[string]int{"work": executors})
	})
}

// compareResizes sets ours against `storm rebalance -w 0` on a cluster without Stormvane.
func compareResizes(ctx context.Context, targets *report.Targets) error {
	for _, s := range []shape{{"every worker changes", 2, 4, 6}, {"a worker can run on", 3, 2, 4}} {
		fmt.Printf("\n%s\n", s.name)
		storms, err := s.gaps(ctx, "Storm alone", false, byHand)
		if err != nil {
			return err
		}
		ours, err := s.gaps(ctx, "Stormvane", true, byStormvane)
		if err != nil {
			return err
		}
		targets.AtMost(s.name+": longest gap ÷ that of Storm alone, by their medians", report.Median(ours)/report.Median(storms), 0.5)
	}
	return nil
}

func (s shape) gaps(ctx context.Context, title string, withStormvane bool, resize resizer) (gaps []float64, err error) {
	err = onLab(ctx, resizesConf, withStormvane, func(l *lab.Lab) error {
		sink, err := readKafka(ctx, l, perSecond, lab.Submission{
			Executors: map[string]int{"work": s.fewer}, Tasks: map[string]int{"work": 12}, BlockMillis: map[string]int{"work": 2},
			Conf: lab.Set(lab.Set(nil, "topology.workers", s.workers), "topology.stormvane.autoscale", "act"),
		})
		for lap := 0; lap < *laps && err == nil; lap++ {
			began := time.Now()
			err = resizeBy(ctx, l, []int{s.executors, s.fewer}[lap%2], resize)
			var records []lab.Processed
			if err == nil {
				records, err = awaitCaughtUp(ctx, l, sink)
			}
			gap, repeated := lab.Continuity(records, began)
			gaps = append(gaps, gap.Seconds())
			fmt.Printf("%-11s longest gap %5.2f s, %5d records repeated\n", title, gap.Seconds(), repeated)
		}
		return err
	})
	return gaps, err
}

// resizeBy returns once every worker that had the bolt has given way to a new one.
func resizeBy(ctx context.Context, l *lab.Lab, executors int, resize resizer) error {
	before, err := l.Topology(gapTopology)
	if err != nil {
		return err
	}
	old := slices.Collect(maps.Values(l.WorkerPIDs(before.ID)))
	survivors := 0
	for _, components := range before.Workers {
		if !slices.Contains(slices.Collect(maps.Values(components)), "work") {
			survivors++
		}
	}
	err = resize(ctx, l, len(before.Workers), executors)
	if err != nil {
		return err
	}
	return lab.Await(ctx, "the workers to restart", func() error {
		now := slices.Collect(maps.Values(l.WorkerPIDs(before.ID)))
		started := slices.DeleteFunc(slices.Clone(now), func(pid int) bool { return slices.Contains(old, pid) })
		if len(now) < len(old) || len(now)-len(started) > survivors {
			return errors.New("not all have")
		}
		return nil
	})
}
