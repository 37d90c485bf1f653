package main

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// counts sum up a window's result. The checksum is the sum of the records' keys.
type counts struct{ keys, records, checksum uint64 }

// sent is what went into a window.
type sent struct {
	counts
	newestMillis int64
}

// feed writes keys at a steady rate, each stamped with the time, and remembers the right counts.
type feed struct {
	window int64

	mutex sync.Mutex
	// next takes over from draw at that time.
	draw, next func() uint64
	nextMillis int64
	byEnd      map[int64]sent
	seen       map[uint64]bool
	failure    error
}

func newFeed(window time.Duration) *feed {
	return &feed{window: window.Milliseconds(), draw: idle.draws(), byEnd: map[int64]sent{}, seen: map[uint64]bool{}}
}

func (f *feed) endOf(millis int64) int64 { return (millis/f.window + 1) * f.window }

// play starts a shape with the next window, and returns the end of that.
func (f *feed) play(s shape) int64 {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.next, f.nextMillis = s.draws(), f.endOf(time.Now().UnixMilli())
	return f.nextMillis + f.window
}

// rest ends a shape at once.
func (f *feed) rest() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.draw, f.next = idle.draws(), nil
}

// sentIn is final once the window has ended.
func (f *feed) sentIn(end int64) (sent, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.byEnd[end], f.failure
}

func (f *feed) run(ctx context.Context, client *kgo.Client, perSecond int) {
	const tick = 5 * time.Millisecond
	start, written := time.Now(), 0
	for ; ctx.Err() == nil; time.Sleep(tick) {
		for owed := int(time.Since(start).Seconds() * float64(perSecond)); written < owed; written++ {
			client.Produce(ctx, f.record(int32(written%parallelism)), func(_ *kgo.Record, err error) {
				if err != nil {
					f.mutex.Lock()
					defer f.mutex.Unlock()
					f.failure = err
				}
			})
		}
	}
}

func (f *feed) record(partition int32) *kgo.Record {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	now := time.Now().UnixMilli()
	if f.next != nil && now >= f.nextMillis {
		f.draw, f.next = f.next, nil
	}
	key, window := f.draw(), f.byEnd[f.endOf(now)]
	if window.records == 0 {
		clear(f.seen)
	}
	f.seen[key] = true
	f.byEnd[f.endOf(now)] = sent{counts{uint64(len(f.seen)), window.records + 1, window.checksum + key}, now}
	return &kgo.Record{Partition: partition, Value: strconv.AppendUint(nil, key, 10), Timestamp: time.UnixMilli(now)}
}
