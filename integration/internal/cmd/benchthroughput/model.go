package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/scheduler"
)

// quickControl lets measurements follow within seconds.
const quickControl = "stormvane.metrics.interval.secs: 2\nstormvane.action.settle.secs: 10\n"

// unfitted lists, for each workload, what the small node has in the placements to predict. None served to set a constant of the model.
var unfitted = map[string][]string{
	"WordCount":  {"sentences,split,count", "count,__acker", "sentences,sentences"},
	"CyberShake": {"numbers,distribute", "left,left,left", "numbers,distribute,left,right,__acker,__acker"},
	"Montage":    {"", "numbers,forward", "pair,last"},
	"Matrix":     {"", "sizes,matrix,inverse", "inverse,inverse"},
}

// benchModel measures each workload's costs under Storm's default placement, and predicts the others from those alone.
func benchModel(ctx context.Context, targets *report.Targets, only string, laps int) error {
	if only != "" && unfitted[only] == nil {
		return fmt.Errorf("there is no workload %s", only)
	}
	var misses []float64
	err := onTrack(ctx, layout{cpuPercent: unequal, watched: true, conf: quickControl + "stormvane.relocate: off\n"}, func(t *track) error {
		for _, w := range workloads {
			if only == "" || only == w.name {
				more, err := t.predictAndRace(ctx, w, laps)
				if err != nil {
					return fmt.Errorf("%s: %w", w.name, err)
				}
				misses = append(misses, more...)
			}
		}
		return nil
	})
	if err == nil && only == "" {
		fmt.Printf("\nOver %d placements, the error runs from %.0f%% to %.0f%%.\n", len(misses), 100*slices.Min(misses), 100*slices.Max(misses))
		targets.AtMost("median error of the predicted rate", report.Median(misses), 0.15)
	}
	return err
}

func (t *track) predictAndRace(ctx context.Context, w workload, laps int) (misses []float64, err error) {
	const reference = "default"
	contenders := []string{reference}
	for _, components := range unfitted[w.name] {
		contenders = append(contenders, writtenOut+components)
	}
	r, entries, err := t.lineUp(ctx, w, contenders)
	if err == nil {
		err = t.run(entries, laps)
	}
	if err != nil {
		return nil, err
	}
	predicted, err := t.predict(ctx, r[reference])
	if err != nil {
		return nil, err
	}
	fmt.Printf("\n%s, as a ratio to %s\n  predicted  measured (least to most)  error\n", w.name, r[reference].placement)
	for _, name := range contenders[1:] {
		ratios, expected := r.ratios(name, reference), predicted[r[name].id]/predicted[r[reference].id]
		miss := expected/report.Median(ratios) - 1
		misses = append(misses, math.Abs(miss))
		fmt.Printf("  %9.2f  %8.2f (%.2f to %.2f)   %+4.0f%%  %s\n",
			expected, report.Median(ratios), slices.Min(ratios), slices.Max(ratios), 100*miss, r[name].placement)
	}
	return misses, t.clear(ctx, entries)
}

// predict runs the reference until the optimizer has its costs, and returns the rate that those give each topology if it runs alone.
func (t *track) predict(ctx context.Context, reference *entry) (map[string]float64, error) {
	const measuring = 30 * time.Second
	err := reference.signal(syscall.SIGCONT)
	time.Sleep(measuring)
	content, failure := t.Stormvane(ctx, "snapshot")
	if err = errors.Join(err, failure, reference.signal(syscall.SIGSTOP)); err != nil {
		return nil, err
	}
	s, err := snapshotfile.Decode("the snapshot", []byte(content))
	if err != nil {
		return nil, err
	}
	costs := s.Topologies[slices.IndexFunc(s.Topologies, func(t scheduler.Topology) bool { return t.ID == reference.id })].Costs
	if costs == nil || costs.Rough {
		return nil, errors.New("the metrics plugin measured no costs")
	}
	for _, sup := range s.Supervisors {
		// What stays in use is the supervisor's own.
		if cpu := sup.Measured; cpu != nil {
			cpu.UsedPercent, cpu.Topologies = max(0, cpu.UsedPercent-cpu.Topologies[reference.id]), nil
		}
	}
	rates := map[string]float64{}
	for _, topology := range s.Topologies {
		alone := *s
		topology.Costs = costs
		alone.Topologies = []scheduler.Topology{topology}
		outlook, err := scheduler.NewReview(&alone).Outlook(topology.ID, nil)
		if err != nil || outlook.Prediction == nil {
			return nil, errors.Join(fmt.Errorf("the model has no rate for %s", topology.Name), err)
		}
		rates[topology.ID] = outlook.Prediction.Rate
	}
	return rates, nil
}
