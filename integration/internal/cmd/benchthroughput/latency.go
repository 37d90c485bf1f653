package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/scheduler"
)

// point is a size with each spout executor's rate, well below saturation.
type point struct {
	rate, workers int
	executors     map[string]int
}

// paced is a workload whose costs are measured at its first point, and whose latency is predicted at the others.
type paced struct {
	name        string
	blockMillis map[string]int
	points      []point
	// atRandom has its tuples come as independent requests do, and not at a steady beat.
	atRandom bool
}

var pacedWorkloads = []paced{
	{name: "WordCount", points: []point{
		{2000, 1, nil}, {6000, 1, map[string]int{"count": 2}}, {2000, 2, map[string]int{"split": 2, "count": 2}},
	}},
	{name: "KnownCost", points: []point{{60, 1, nil}, {180, 1, nil}, {200, 2, map[string]int{"burn": 2, "nap": 2}}}},
	{name: "Blocking", blockMillis: map[string]int{"a": 10, "b": 20, "c": 5}, points: []point{
		{40, 1, map[string]int{"b": 2}}, {100, 1, map[string]int{"a": 2, "b": 3}},
		{150, 2, map[string]int{"a": 3, "b": 4, "c": 2}},
	}},
	{name: "KindPython", blockMillis: map[string]int{"work": 10}, points: []point{
		{30, 1, nil}, {130, 1, map[string]int{"work": 2}}, {60, 2, nil},
	}},
	{name: "KindPool", points: []point{{30, 1, nil}, {75, 1, nil}, {140, 1, map[string]int{"work": 2}}}},
	{name: "KindPlain", atRandom: true, blockMillis: map[string]int{"work": 8}, points: []point{
		{50, 1, nil}, {85, 1, nil}, {220, 2, map[string]int{"work": 3}},
	}},
	{name: "KindKeyedPool", atRandom: true,
		points: []point{{50, 1, nil}, {70, 1, nil}, {180, 1, map[string]int{"work": 3}}}},
}

// benchLatency runs one point at a time, on Storm's default settings.
func benchLatency(ctx context.Context, targets *report.Targets, only string) error {
	options := lab.Options{
		Nodes: []lab.Node{{Slots: 2}, {Slots: 2}}, StockWorkers: true, Conf: quickControl + "stormvane.relocate: off\n",
	}
	var misses []float64
	err := lab.Use("bench", options, func(l *lab.Lab) error {
		err := l.InstallPlugin(ctx)
		if err == nil {
			err = l.Start(ctx)
		}
		for _, w := range pacedWorkloads {
			if err == nil && (only == "" || only == w.name) {
				var more []float64
				more, err = w.predict(ctx, l)
				misses = append(misses, more...)
			}
		}
		return err
	})
	if err == nil && misses == nil {
		err = fmt.Errorf("there is no workload %s", only)
	}
	if err == nil {
		targets.AtMost("median error of the predicted mean latency", report.Median(misses), 0.25)
	}
	return err
}

func (w paced) predict(ctx context.Context, l *lab.Lab) (misses []float64, err error) {
	fmt.Printf("\n%s, mean latency in ms\n  predicted  measured  error\n", w.name)
	var costs *scheduler.Costs
	for i, p := range w.points {
		name := fmt.Sprint(w.name, "-", i)
		t, rate, measured, err := w.run(ctx, l, name, p, i == 0)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		what := fmt.Sprintf("%.0f a second, %d executors in %d workers", rate, t.Size().Total(), len(t.Workers))
		if i == 0 {
			costs = t.Costs
			fmt.Printf("  %9s  %8.2f  %5s  %s: the costs\n", "", measured, "", what)
			continue
		}
		t.Costs = costs
		predicted := t.LatencyMillisAt(rate)
		misses = append(misses, math.Abs(predicted/measured-1))
		fmt.Printf("  %9.2f  %8.2f  %+4.0f%%  %s\n", predicted, measured, 100*(predicted/measured-1), what)
	}
	return misses, nil
}

// run returns the topology as it was placed, with its rate and the complete latency that Storm measured.
func (w paced) run(
	ctx context.Context, l *lab.Lab, name string, p point, forCosts bool,
) (t *scheduler.Topology, rate, latencyMillis float64, err error) {
	const readings, interval = 8, 2 * time.Second
	conf := lab.Set(nil, "topology.workers", p.workers)
	if w.atRandom {
		lab.Set(conf, "lab.random.arrivals", true)
	}
	err = l.Submit(lab.Submission{
		Name: name, Workload: w.name, Rate: p.rate, Executors: p.executors, BlockMillis: w.blockMillis,
		Conf: conf,
	})
	if err == nil {
		err = awaitSettled(ctx, l, name, forCosts)
	}
	timed := 0.0
	for i := 0; i < readings && err == nil; i++ {
		time.Sleep(interval)
		e, failure := l.Explain(ctx, name)
		if err = failure; e.Observation != nil && e.Observation.LatencyMillis() != nil {
			timed, rate, latencyMillis = timed+1, rate+e.Observation.Rate, latencyMillis+*e.Observation.LatencyMillis()
		}
	}
	content, failure := l.Stormvane(ctx, "snapshot")
	if err = errors.Join(err, failure, l.Kill(name)); err != nil {
		return nil, 0, 0, err
	}
	s, err := snapshotfile.Decode("the snapshot", []byte(content))
	if err != nil {
		return nil, 0, 0, err
	}
	return s.Find(name), rate / timed, latencyMillis / timed, nil
}

func awaitSettled(ctx context.Context, l *lab.Lab, name string, forCosts bool) error {
	return lab.Await(ctx, "it to settle", func() error {
		time.Sleep(time.Second)
		e, err := l.Explain(ctx, name)
		if err == nil && (e.Scaling == nil || e.Scaling.Demand == 0 || forCosts && e.Costs == nil) {
			return errors.New("it has not been judged, or has no costs")
		}
		return err
	})
}
