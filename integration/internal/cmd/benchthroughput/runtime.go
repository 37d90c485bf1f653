package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

func wordCountOf(name string, split, count int) workload {
	return workload{name: name, executors: map[string]int{"split": split, "count": count}}
}

// benchRuntime races the runtime's wrappers against plain Storm. Only names a shape, idle or store.
func benchRuntime(ctx context.Context, targets *report.Targets, only string, laps int) error {
	overloaded := func(w workload) func(*track, string) error {
		return func(t *track, name string) error { return t.overload(ctx, targets, name, w, laps) }
	}
	counting := func(split, count int) func(*track, string) error {
		return overloaded(wordCountOf("RuntimeStampedWordCount", split, count))
	}
	parts := []struct {
		name string
		run  func(*track, string) error
	}{
		{"1-1-1", counting(1, 1)}, {"1-2-1", counting(2, 1)}, {"1-2-2", counting(2, 2)}, {"1-4-6", counting(4, 6)},
		{"fork", overloaded(workload{name: forkWorkload})},
		{"idle", func(t *track, name string) error { return t.idleCost(ctx, targets, name) }},
		{"store", func(t *track, name string) error { return t.slowStore(ctx, targets, name, laps) }},
	}
	return onTrack(ctx, layout{cpuPercent: []int{200, 200}, watched: true, conf: "stormvane.relocate: off\n"}, func(t *track) error {
		err, ran := t.LinkLibraries(), false
		for _, part := range parts {
			if err == nil && (only == "" || only == part.name) {
				err, ran = part.run(t, part.name), true
			}
		}
		if err == nil && !ran {
			err = fmt.Errorf("the runtime's benchmark has no part %s", only)
		}
		return err
	})
}

func (t *track) latencyDir(name string) string { return t.Path("latencies/" + name) }

// enterWarm gives every worker the same heap, with room for Storm's queues when they are full.
func (t *track) enterWarm(ctx context.Context, name string, w workload, conf lab.Conf) (*entry, error) {
	w.conf = lab.Set(lab.Set(conf, "lab.latencies", t.latencyDir(name)), "topology.worker.childopts", "-Xms1g -Xmx1g")
	if w.conf["topology.auto.task.hooks"] == nil {
		w.conf["topology.auto.task.hooks"] = []byte("[]")
	}
	if err := os.MkdirAll(t.latencyDir(name), 0o755); err != nil {
		return nil, err
	}
	e, err := t.enter(ctx, name, w, "default")
	if err != nil {
		return nil, err
	}
	return e, e.warmUp()
}

// idleCost is what the wrappers cost a topology that keeps up. As with the plugin, they are switched within the same workers.
func (t *track) idleCost(ctx context.Context, targets *report.Targets, name string) error {
	w, off := wordCountOf("RuntimeWordCount", 2, 2), t.Path(name+".off")
	w.rate = 10_000
	e, err := t.enterWarm(ctx, name, w, lab.Set(lab.Set(nil, "lab.wrapped", "in turns"), "lab.wrappers.off", off))
	if err != nil {
		return err
	}
	err = e.signal(syscall.SIGCONT)
	_, _, errWarming := e.alternate(off, warmingLaps)
	ratios, without, errLaps := e.alternate(off, overheadLaps)
	if err = errors.Join(err, errWarming, errLaps); err != nil {
		return err
	}
	fmt.Printf("\nAt %.0f sentences a second, each takes %.0f µs of CPU. "+
		"The wrappers add %.1f%% (quartiles %.1f%% and %.1f%%).\n",
		e.measure(time.Second), report.Median(without), 100*(report.Median(ratios)-1), 100*(report.Quantile(ratios, 0.25)-1),
		100*(report.Quantile(ratios, 0.75)-1))
	targets.AtMost("CPU per tuple that backpressure adds without overload, in percent", 100*(report.Median(ratios)-1), 3)
	return t.retire(ctx, e)
}

func (t *track) slowStore(ctx context.Context, targets *report.Targets, name string, laps int) error {
	r := race{}
	for _, wrapped := range []string{"no", "yes"} {
		e, err := t.enterWarm(ctx, name+"-"+wrapped, workload{name: "RuntimeStore"}, lab.Set(nil, "lab.wrapped", wrapped))
		if r[wrapped] = e; err != nil {
			return err
		}
	}
	for range laps {
		for _, e := range []*entry{r["no"], r["yes"]} {
			rate, err := e.takeTurn(500*time.Millisecond, 1500*time.Millisecond)
			if e.rates = append(e.rates, rate); err != nil {
				return err
			}
		}
	}
	fmt.Printf("\nWith a store of 2 ms a write: %.0f tuples a second from the bolt, and %.0f delayed.\n",
		report.Median(r["no"].rates), report.Median(r["yes"].rates))
	targets.AtLeast("delayed persistence ÷ writing in the bolt", r.ratio("yes", "no"), 5)
	return t.clear(ctx, []*entry{r["no"], r["yes"]})
}
