package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

const spareConf = `stormvane.autoscale.ceiling: act
stormvane.relocate: "off"
stormvane.tune: "off"
stormvane.consolidate: "off"
`

// benchSpare races a saturated word count with the validator's spare tasks against one without.
// Like topologies in other JVMs differ by more than the target, so there are several of each.
func benchSpare(ctx context.Context, targets *report.Targets, laps int) error {
	const pairs = 3
	return onTrack(ctx, layout{cpuPercent: []int{90, 90}, watched: true, live: true, conf: spareConf}, func(t *track) error {
		err := lab.Await(ctx, "a round", func() error {
			_, err := t.Stormvane(ctx, "pause")
			return err
		})
		var twins []*twin
		for i := 0; i < 2*pairs && err == nil; i++ {
			var w *twin
			w, err = t.warmSpare(ctx, i%2 == 1)
			twins = append(twins, w)
		}
		if err == nil {
			err = t.raceTwins(ctx, twins, laps)
		}
		if err != nil {
			return err
		}
		var ratios []float64
		for lap := range laps {
			var sums [2]float64
			for i, w := range twins {
				sums[i%2] += w.turns[lap].rate
			}
			ratios = append(ratios, sums[1]/sums[0])
		}
		fmt.Printf("  lap by lap: %.2f\n", ratios)
		targets.AtLeast("throughput with spare tasks ÷ without", report.Median(ratios), 0.97)
		return nil
	})
}

func (t *track) warmSpare(ctx context.Context, spare bool) (*twin, error) {
	title, conf := "as submitted", lab.Set(lab.Set(nil, "topology.workers", 2), "topology.max.spout.pending", 1000)
	if spare {
		title, conf = "spare tasks", lab.Set(conf, "topology.stormvane.autoscale", "act")
	}
	w, err := t.warmTwin(ctx, title, lab.Submission{Workload: workloads[0].name, Executors: workloads[0].executors, Conf: conf})
	if err != nil {
		return nil, err
	}
	explained, err := t.Stormvane(ctx, "explain", w.name)
	if err == nil && strings.Contains(explained, "from 4 executors to 16") != spare {
		err = errors.New("it has other tasks than it should:\n" + explained)
	}
	return w, errors.Join(err, t.printTraffic(ctx, w))
}

// printTraffic shows whether a shuffle has left its worker, and how evenly the keys fall on the workers.
func (t *track) printTraffic(ctx context.Context, w *twin) error {
	e, err := t.Explain(ctx, w.name)
	if err != nil || e.Observation == nil {
		return err
	}
	for _, s := range e.Observation.Streams {
		if s.RemoteRate != nil && s.Rate > 0 && len(s.ToWorkers) > 0 {
			fmt.Printf("  %s, %s → %s: %.0f%% leave their worker, and the first gets %.0f%%\n",
				w.contender, s.From, s.To, 100**s.RemoteRate/s.Rate, 100*s.ToWorkers[0].Rate/s.Rate)
		}
	}
	return nil
}
