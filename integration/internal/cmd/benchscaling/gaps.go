package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// stormsTimers puts back the defaults that the lab shortens and that bear on how long a restart takes.
const stormsTimers = `nimbus.monitor.freq.secs: 10
supervisor.monitor.frequency.secs: 3
supervisor.worker.shutdown.sleep.secs: 3
task.refresh.poll.secs: 10
`

const quickReports = "stormvane.metrics.interval.secs: 2\n"

const (
	perSecond   = 200
	ownWay      = "rebalance"
	gapTopology = "gaps"
)

// compareGaps has the three ways take turns on one topology of two workers that reads from Kafka. Each changes the executors of its bolt.
func compareGaps(ctx context.Context, l *lab.Lab, targets *report.Targets) error {
	sink, err := readKafka(ctx, l, perSecond, lab.Submission{
		Executors: map[string]int{"work": 4}, Tasks: map[string]int{"work": 12}, BlockMillis: map[string]int{"work": 2},
		Conf: lab.Set(nil, "topology.message.timeout.secs", 10),
	})
	if err != nil {
		return err
	}
	gaps, repeats, ways := map[string][]float64{}, map[string][]float64{}, []string{ownWay, "handover", "overlap"}
	for turn := range max(1, *laps) * len(ways) {
		way, began := ways[turn%len(ways)], time.Now()
		if err := change(ctx, l, way, []int{6, 4}[turn%2]); err != nil {
			return err
		}
		records, err := awaitCaughtUp(ctx, l, sink)
		if err != nil {
			return err
		}
		gap, repeated := lab.Continuity(records, began)
		gaps[way], repeats[way] = append(gaps[way], gap.Seconds()), append(repeats[way], float64(repeated))
		fmt.Printf("%-9s longest gap %5.2f s, %5d records repeated, %3.0f s in all\n", way, gap.Seconds(), repeated, time.Since(began).Seconds())
	}
	targets.AtMost("overlap's longest gap in s, at its worst", slices.Max(gaps["overlap"]), 1)
	targets.AtMost("handover's longest gap ÷ a rebalance's, by their medians", report.Median(gaps["handover"])/report.Median(gaps[ownWay]), 1.0/3)
	targets.AtMost("seconds' worth that a handover repeats, at its worst", slices.Max(repeats["handover"])/perSecond, 1)
	return nil
}

// readKafka starts the topology, by default in two workers, and returns its sink's folder once it keeps up.
func readKafka(ctx context.Context, l *lab.Lab, rate int, s lab.Submission) (sink string, err error) {
	sink = l.Path("sink")
	conf := lab.Set(lab.Set(lab.Set(nil, "lab.sink", sink), "topology.workers", 2), "topology.max.spout.pending", 1000)
	maps.Copy(conf, s.Conf)
	s.Name, s.Workload, s.Conf = gapTopology, "Kafka", conf
	err = errors.Join(os.Mkdir(sink, 0o755), l.StartKafka(ctx, "numbers", 2))
	if err == nil {
		err = lab.Await(ctx, "a leader", func() error { return l.Submit(s) })
	}
	if err != nil {
		return "", err
	}
	l.Produce(rate)
	_, err = awaitCaughtUp(ctx, l, sink)
	return sink, err
}

func change(ctx context.Context, l *lab.Lab, way string, executors int) error {
	if way != ownWay {
		_, err := l.Stormvane(ctx, "replace", gapTopology, "-e", fmt.Sprint("work=", executors), "--mode", way, "--owner-agrees", "--apply", "--wait")
		return err
	}
	return resizeBy(ctx, l, executors, byHand)
}

// awaitCaughtUp returns the sink once it has had every record up to a moment ago, several times in a row.
func awaitCaughtUp(ctx context.Context, l *lab.Lab, sink string) (records []lab.Processed, err error) {
	const inARow = 5
	good := 0
	err = lab.Await(ctx, "every record to be processed", func() error {
		produced, err := l.Produced()
		if time.Sleep(time.Second); err == nil {
			records, err = lab.ReadSink(sink)
		}
		if good++; err != nil || produced == 0 || lab.Missing(records, produced) > 0 {
			good = 0
		}
		if good < inARow {
			return errors.Join(fmt.Errorf("%d of %d are missing", lab.Missing(records, produced), produced), err)
		}
		return nil
	})
	return records, err
}
