package main

import (
	"context"
	"sync"
	"time"
)

// tickMillis is the time between two writes. It divides every window's length.
const tickMillis = 10

// counts sum up a window's result. The checksum is the sum of the records' keys.
type counts struct{ keys, records, checksum uint64 }

// sent is what went into a window, and when its newest record was due.
type sent struct {
	counts
	newest time.Time
}

// load is a rate of keys, which it takes in turn.
type load struct {
	keys      []uint32
	perSecond int
}

// feed writes keys at a steady rate, and remembers the right counts. Each record has the time at which it was due,
// so a feed that is kept waiting adds to the latency. Its event time runs ahead of the clock where that starts a window at once.
type feed struct {
	windowMillis int64

	mutex sync.Mutex
	load
	// due is the next tick by the clock, and eventMillis the same in event time.
	due         time.Time
	eventMillis int64
	owed        float64
	taken       int
	byEnd       map[int64]sent
	// lastSeen has for each key the end of the last window that had it.
	lastSeen []int64
	failure  error
}

func newFeed(window time.Duration) *feed {
	f := &feed{windowMillis: window.Milliseconds(), eventMillis: time.Now().UnixMilli(), byEnd: map[int64]sent{}, lastSeen: make([]int64, mostKeys+1)}
	f.play(idle)
	return f
}

func (f *feed) endOf(millis int64) int64 { return (millis/f.windowMillis + 1) * f.windowMillis }

// play ends the present window and starts the load with the next, whose end it returns.
func (f *feed) play(l load) int64 {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.load, f.due, f.eventMillis, f.taken = l, time.Now(), f.endOf(f.eventMillis), 0
	return f.endOf(f.eventMillis)
}

// sentIn says whether the window has ended.
func (f *feed) sentIn(end int64) (s sent, ended bool, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.byEnd[end], f.eventMillis >= end, f.failure
}

func (f *feed) run(ctx context.Context, to *topicWriter) {
	for ctx.Err() == nil {
		keys, millis, next := f.tick()
		if err := to.write(ctx, keys, millis); err != nil {
			f.mutex.Lock()
			f.failure = err
			f.mutex.Unlock()
			return
		}
		time.Sleep(time.Until(next))
	}
}

func (f *feed) tick() (keys []uint32, eventMillis int64, next time.Time) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	eventMillis = f.eventMillis
	end := f.endOf(eventMillis)
	window := f.byEnd[end]
	f.owed += float64(f.perSecond) * tickMillis / 1000
	for keys = make([]uint32, 0, int(f.owed)); f.owed >= 1; f.owed-- {
		key := f.keys[f.taken%len(f.keys)]
		if f.lastSeen[key] != end {
			f.lastSeen[key] = end
			window.keys++
		}
		window.records, window.checksum, window.newest = window.records+1, window.checksum+uint64(key), f.due
		keys, f.taken = append(keys, key), f.taken+1
	}
	f.byEnd[end], f.eventMillis, f.due = window, eventMillis+tickMillis, f.due.Add(tickMillis*time.Millisecond)
	return keys, eventMillis, f.due
}
