package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

const (
	topic = "keys"
	// warmUp is for the JIT, and starts when the engine has counted its first window.
	warmUp = 20 * time.Second
)

// job is one engine that runs the query with one length of window.
type job struct {
	*feed
	tallyFile string
}

// measure runs the cases that are left, on a lab that nothing else has used. It keeps the lab's folder if that fails.
func measure(ctx context.Context, p *progress, engine string, window time.Duration) error {
	left := p.pending(engine, window)
	if len(left) == 0 {
		return nil
	}
	options := lab.Options{Nodes: []lab.Node{{Slots: 1}}, StockWorkers: true, Conf: quietDaemons}
	return lab.Use("bench", options, func(l *lab.Lab) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		j := job{feed: newFeed(window), tallyFile: l.Path("tally")}
		err := j.start(ctx, l, engine, p.PerSecond)
		if err == nil {
			err = j.warm(ctx)
		}
		for _, s := range left {
			var r result
			if err == nil {
				r, err = j.runCase(ctx, s, p.Windows)
			}
			if err == nil {
				err = p.record(caseName(engine, window, s), r)
			}
		}
		return err
	})
}

func (j job) start(ctx context.Context, l *lab.Lab, engine string, perSecond int) error {
	if err := l.StartKafka(ctx, topic, parallelism); err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(l.Broker().Address), kgo.DefaultProduceTopic(topic), kgo.ProducerLinger(0),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	if err != nil {
		return err
	}
	go func() {
		defer client.Close()
		j.run(ctx, client, perSecond)
	}()
	return launch(ctx, l, engine, j.window, perSecond, j.tallyFile)
}

func (j job) warm(ctx context.Context) error {
	j.play(shape{keys: 1e4})
	err := lab.Await(ctx, "the engine's first counts", func() error {
		_, err := os.Stat(j.tallyFile)
		return err
	})
	if err != nil {
		return err
	}
	time.Sleep(warmUp)
	return j.catchUp(ctx, j.endOf(time.Now().UnixMilli())-j.window)
}

// runCase keeps the load on until the last of its windows is counted.
func (j job) runCase(ctx context.Context, s shape, windows int) (r result, err error) {
	first := j.play(s)
	last := first + int64(windows-1)*j.window
	time.Sleep(time.Until(time.UnixMilli(last)))
	for end := first; end <= last; end += j.window {
		latency, right, err := j.await(ctx, end)
		if err != nil {
			return r, err
		}
		if r.LatencyMillis = append(r.LatencyMillis, float64(latency)); !right {
			r.WrongWindows++
		}
	}
	return r, j.catchUp(ctx, last)
}

// catchUp keeps one case's backlog out of the next.
func (j job) catchUp(ctx context.Context, from int64) error {
	const mostWindows = 30
	j.rest()
	for i := range int64(mostWindows) {
		if latency, _, err := j.await(ctx, from+i*j.window); err != nil || latency < j.window {
			return err
		}
	}
	return errors.New("it stays more than a window behind even between the cases: try a lower -rate")
}

// await returns the milliseconds from a window's newest record to its last count, and whether the counts are right.
// A window whose counts fall short is given up once the next but one has had its counts for a window's time.
func (j job) await(ctx context.Context, end int64) (latency int64, right bool, err error) {
	time.Sleep(time.Until(time.UnixMilli(end)))
	err = lab.Await(ctx, "a window's counts", func() error {
		want, err := j.sentIn(end)
		if err != nil {
			return fmt.Errorf("the broker refused a record: %w", err)
		}
		got := readTally(j.tallyFile)
		later := got[end+2*j.window]
		if got[end].records < want.records && (later.records == 0 || time.Now().UnixMilli() < later.finishedMillis+j.window) {
			return fmt.Errorf("%d of %d records are counted", got[end].records, want.records)
		}
		latency, right = got[end].finishedMillis-want.newestMillis, got[end].counts == want.counts
		return nil
	})
	return latency, right, err
}

type tally struct {
	counts
	finishedMillis int64
}

// readTally reads what Tally.java writes, by the windows' ends.
func readTally(path string) map[int64]tally {
	content, _ := os.ReadFile(path)
	byEnd := map[int64]tally{}
	for line := range strings.Lines(string(content)) {
		var end int64
		var t tally
		if _, err := fmt.Sscan(line, &end, &t.keys, &t.records, &t.checksum, &t.finishedMillis); err == nil {
			byEnd[end] = t
		}
	}
	return byEnd
}
