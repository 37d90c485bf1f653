package main

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// course is a topology's testimony over time, so that it can be read for just the span that a figure covers.
type course struct {
	stop  context.CancelFunc
	mutex sync.Mutex
	times []time.Time
	seen  []lab.Testimony
}

func (b *bench) follow(ctx context.Context, name string) *course {
	const period = 50 * time.Millisecond
	ctx, stop := context.WithCancel(ctx)
	c := &course{stop: stop}
	go func() {
		for ; ctx.Err() == nil; time.Sleep(period) {
			testimony := b.Testimony(name)
			c.mutex.Lock()
			c.times, c.seen = append(c.times, time.Now()), append(c.seen, testimony)
			c.mutex.Unlock()
		}
	}()
	return c
}

// at is the first reading from that time on, or else the last.
func (c *course) at(when time.Time) lab.Testimony {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	i, _ := slices.BinarySearchFunc(c.times, when, time.Time.Compare)
	return c.seen[min(i, len(c.seen)-1)]
}
