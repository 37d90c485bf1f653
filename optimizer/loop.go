package optimizer

import (
	"context"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/journal"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
)

// loop is what the control loop keeps from one pass to the next. Only its goroutine touches it.
type loop struct {
	tracked  *lastRound
	observed time.Time
	// saved holds when each name's costs last went to the store, and reviews is by topology id.
	saved   map[string]time.Time
	reviews map[string]*review
}

// Run measures the cluster, lets policies judge it, and keeps the store, until the context ends. No round waits for any of that.
func (o *Optimizer) Run(ctx context.Context) {
	var helpers sync.WaitGroup
	defer o.commands.running.Wait()
	defer helpers.Wait()
	o.guarded(o.recallTallies)
	defer o.guarded(o.saveTallies)
	helpers.Go(func() { o.pollNimbus(ctx) })
	helpers.Go(func() { o.keepActing(ctx) })
	if o.store != nil {
		helpers.Go(func() { o.keepStore(ctx) })
	}
	ticks := time.NewTicker(250 * time.Millisecond)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.roundEnded:
		case <-ticks.C:
		}
		o.guarded(o.pass)
	}
}

// Step does once what Run does whenever it is due, but for polling and the store. It is for a simulation, whose clock stands still meanwhile.
func (o *Optimizer) Step(ctx context.Context) {
	o.pass()
	o.act(ctx)
}

// pass is one pass of the control loop.
func (o *Optimizer) pass() {
	round, now := o.last.Load(), o.options.Now()
	if round == nil {
		return
	}
	if round != o.loop.tracked {
		o.loop.tracked = round
		o.telemetry.Track(round.snapshot, round.config.Control, round.began)
	}
	if now.Sub(o.loop.observed) < round.config.Interval {
		return
	}
	o.loop.observed = now
	picture := o.telemetry.Observe(now)
	o.noteCrashLoops(round, o.picture.Swap(picture), picture)
	o.saveCosts(picture)
	rec := o.orders.current()
	o.tally(round, picture, &rec)
	o.review(round, picture, &rec)
	o.scale(round, picture, &rec)
	o.consolidate(round, picture, &rec)
}

// guarded keeps a fault in measuring from ending the process, and with it the rounds.
func (o *Optimizer) guarded(work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			o.options.Log.Error("the control loop panicked", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	work()
}

func (o *Optimizer) noteCrashLoops(round *lastRound, before, now *telemetry.Picture) {
	for i := range round.snapshot.Topologies {
		t := &round.snapshot.Topologies[i]
		for _, host := range now.Of(t.ID, now.Time).CrashLoops {
			if !slices.Contains(before.Of(t.ID, time.Time{}).CrashLoops, host) {
				const event = "crash loop"
				o.remember(api.Entry{
					Key: journal.Key(event, t.ID+"/"+host, now.Time), Time: now.Time, Topology: t.Name, TopologyID: t.ID, Event: event,
					From: []string{host}, Reasons: []string{crashLoop(t.Name, host)},
				})
			}
		}
	}
}

// saveCosts spares the disk all but one in so many measurements.
func (o *Optimizer) saveCosts(picture *telemetry.Picture) {
	const every = 6
	saved := make(map[string]time.Time, len(picture.Costs))
	for name, costs := range picture.Costs {
		if saved[name] = o.loop.saved[name]; o.store != nil && costs.Time.Sub(saved[name]) >= every*o.loop.tracked.config.Interval {
			saved[name] = costs.Time
			o.store.Remember(name, costs)
		}
	}
	o.loop.saved = saved
}

// keepStore reads the remembered costs, and then writes what is queued.
func (o *Optimizer) keepStore(ctx context.Context) {
	const period, afterFailure, prunePeriod, lastWrite = time.Second, 10 * time.Second, time.Hour, 500 * time.Millisecond
	defer o.store.Close()
	defer func() {
		ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWrite)
		defer cancel()
		_ = o.store.Flush(ending)
	}()
	var pruned time.Time
	for recalled, wait := false, time.Duration(0); sleep(ctx, wait); {
		if !recalled {
			if costs, err := o.store.Costs(ctx); err == nil {
				o.telemetry.Recall(costs)
				recalled = true
			}
		}
		now := o.options.Now()
		if round := o.last.Load(); round != nil && now.Sub(pruned) > prunePeriod {
			if o.store.Prune(ctx, now, now.AddDate(0, 0, -round.config.HistoryDays)) == nil {
				pruned = now
			}
		}
		if wait = period; o.store.Flush(ctx) != nil || !recalled {
			wait = afterFailure
		}
	}
}

// sleep is false if the context ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
