package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// forkWorkload is too slow for the levers that tune keeps for 50,000 tuples a second and more.
const forkWorkload = "RuntimeStampedFork"

const plainStorm, asTuned, wrapped = "plain", "stepwise, by tune", "stepwise, wrapped"

// overloadedConfs has no ackers. Ours has the other settings that tune's first trial brings with it. So has the peer,
// which shortens the queues by Storm's own setting. The wrappers run with Storm's defaults, and with what their manual advises.
func overloadedConfs(veryBusy bool) (names []string, confs map[string]lab.Conf) {
	const peer, asAdvised = "short buffer", "wrapped, as advised"
	conf := func(parts ...map[string]string) lab.Conf {
		all := lab.Conf{}
		plain := map[string]string{
			"lab.wrapped": `"no"`, "topology.acker.executors": "0", "topology.max.spout.pending": "null",
		}
		for _, part := range append([]map[string]string{plain}, parts...) {
			for key, value := range part {
				all[key] = []byte(value)
			}
		}
		return all
	}
	tuned := map[string]string{
		"topology.producer.batch.size": "50", "topology.transfer.batch.size": "50", "topology.backpressure.check.millis": "1",
		"topology.stormvane.wait.sleep.micros": "1000",
	}
	if veryBusy {
		tuned["topology.transfer.buffer.size"], tuned["topology.stats.sample.rate"] = "8192", "0.005"
	}
	for _, situation := range []string{"spout", "bolt", "backpressure"} {
		tuned["topology."+situation+".wait.strategy"] = `"io.stormvane.AdaptiveWait"`
	}
	return []string{plainStorm, peer, asTuned, wrapped, asAdvised}, map[string]lab.Conf{
		plainStorm: conf(),
		peer:       conf(tuned, map[string]string{"topology.executor.receive.buffer.size": "4096"}),
		asTuned: conf(tuned,
			map[string]string{"topology.auto.task.hooks": `["io.stormvane.MetricsHook"]`, "topology.stormvane.backpressure.wait.millis": "5"}),
		wrapped: conf(map[string]string{"lab.wrapped": `"yes"`}),
		asAdvised: conf(map[string]string{
			"lab.wrapped": `"yes"`, "topology.transfer.buffer.size": "8192", "topology.backpressure.check.millis": "5",
			"topology.bolt.wait.progressive.level2.count": "0", "topology.backpressure.wait.progressive.level2.count": "0",
		}),
	}
}

// timedEntry keeps the time in which its workers stand still off their clock.
type timedEntry struct {
	*entry
	clock      *os.File
	latencies  string
	stopped    time.Duration
	stoppedAt  time.Time
	tailMillis []float64
}

func (t *track) enterTimed(ctx context.Context, name string, w workload, conf lab.Conf) (*timedEntry, error) {
	clock, err := os.Create(t.Path(name + ".stopped"))
	if err != nil {
		return nil, err
	}
	e, err := t.enterWarm(ctx, name, w, lab.Set(conf, "lab.stopped", clock.Name()))
	return &timedEntry{entry: e, clock: clock, latencies: t.latencyDir(name), stoppedAt: time.Now()}, err
}

// takeTimedTurn waits for the JIT again, since standing still sends a worker down paths that its compiled code had left out.
func (e *timedEntry) takeTimedTurn() error {
	const measured = 2 * time.Second
	e.stopped += time.Since(e.stoppedAt)
	_, err := e.clock.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(e.stopped)), 0)
	err = errors.Join(err, e.signal(syscall.SIGCONT), e.awaitCompilers(1, time.Second))
	before := lab.SumCounts(e.latencies)
	e.rates = append(e.rates, e.measure(measured))
	e.tailMillis = append(e.tailMillis, lab.PercentileMillis(before, lab.SumCounts(e.latencies), 0.99))
	err = errors.Join(err, e.signal(syscall.SIGSTOP))
	e.stoppedAt = time.Now()
	return err
}

func (t *track) overload(ctx context.Context, targets *report.Targets, shape string, w workload, laps int) error {
	contenders, confs := overloadedConfs(w.name != forkWorkload)
	r, timed := race{}, map[string]*timedEntry{}
	var entries []*entry
	for i, c := range contenders {
		e, err := t.enterTimed(ctx, fmt.Sprint(shape, "-", i), w, confs[c])
		if err != nil {
			return fmt.Errorf("%s, %s: %w", shape, c, err)
		}
		defer func() { _ = e.clock.Close() }()
		r[c], timed[c], entries = e.entry, e, append(entries, e.entry)
	}
	for range laps {
		for _, c := range contenders {
			if err := timed[c].takeTimedTurn(); err != nil {
				return err
			}
		}
	}
	tail := func(c string) float64 { return report.Median(timed[c].tailMillis) }
	fmt.Printf("\n%s: medians of the last bolts' tuples a second, of their ratio to plain Storm's, and of the 99th percentile\n", shape)
	for _, c := range contenders {
		fmt.Printf("  %-20s %8.0f  %.2f  %6.0f ms\n", c, report.Median(r[c].rates), r.ratio(c, plainStorm), tail(c))
	}
	targets.AtLeast(shape+": throughput ÷ plain Storm's", r.ratio(asTuned, plainStorm), 0.98)
	targets.AtMost(shape+": 99th percentile ÷ plain Storm's", tail(asTuned)/tail(plainStorm), 0.25)
	return t.clear(ctx, entries)
}
