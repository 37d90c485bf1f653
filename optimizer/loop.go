package optimizer

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
)

// pass is one pass of the loop: it observes, lets each policy judge, and hands what they propose to the action path.
func (o *Optimizer) pass() {
	v, notLeading := o.path.View()
	if notLeading != nil {
		o.telemetry.TurnAway(v.Now)
	}
	if v.Snapshot == nil || !o.observe(&v) {
		return
	}
	resumed := !o.led
	o.led = notLeading == nil
	if !o.led {
		o.history.Lapse()
		o.board.Post(nil)
		return
	}
	review := policy.NewReview(v, o.path.Record(), o.options.Now)
	o.logFailure(o.history.Observe(v.Snapshot, v.Measurements, review.Record, &v.Config.Control, review.Timer()))
	review.Outlooks, review.Resumed = o.history.Outlooks(), resumed
	for _, p := range o.policies {
		review.Earlier = append(review.Earlier, o.board.Submit(review, p, p.Review(review))...)
	}
	o.board.Post(review.Earlier)
}

// observe renews the view's measurements once in each interval, and says whether it has.
func (o *Optimizer) observe(v *action.View) bool {
	if v.Snapshot != o.tracked {
		o.tracked = v.Snapshot
		o.telemetry.Track(v.Snapshot, v.Config.Control, v.Began)
	}
	before := v.Measurements
	if before != nil && v.Now.Sub(before.Time) < v.Config.Interval {
		return false
	}
	v.Measurements = o.telemetry.Observe(v.Now)
	for i := range v.Snapshot.Topologies {
		t := &v.Snapshot.Topologies[i]
		for _, host := range v.Measured(t).CrashLoops {
			if !slices.Contains(before.Of(t.ID, time.Time{}).CrashLoops, host) {
				entry := history.About(t, "crash loop", t.ID+"/"+host, v.Now, crashLoop(t.Name, host))
				entry.From = []string{host}
				o.history.Add(entry)
			}
		}
	}
	return true
}

// Run measures, judges, acts and keeps the store until the context ends. No round waits for any of that.
func (o *Optimizer) Run(ctx context.Context) {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	o.guarded(func() {
		err := o.history.Recall()
		if err != nil {
			o.Warn(fmt.Sprintf("Forecasts or energy figures start afresh, because %v.", err))
		}
	})
	helpers.Go(func() { o.poll(ctx) })
	helpers.Go(func() {
		start := func(call func()) { helpers.Go(func() { o.guarded(call) }) }
		for sleep(ctx, 100*time.Millisecond, nil) {
			o.guarded(func() { o.path.Act(ctx, start) })
		}
	})
	if o.history.Store != nil {
		helpers.Go(func() { o.history.Store.Keep(ctx, o.telemetry.Recall, o.options.Now, o.oldestKept) })
	}
	for sleep(ctx, 250*time.Millisecond, o.roundEnded) {
		o.guarded(o.pass)
	}
	o.logFailure(o.history.Save())
}

// Step does once what Run does whenever it is due, but for polling and the store.
// It is for a simulation, whose clock stands still meanwhile.
func (o *Optimizer) Step(ctx context.Context) {
	o.pass()
	o.path.Act(ctx, func(call func()) { call() })
}

func (o *Optimizer) oldestKept() time.Time {
	v, _ := o.path.View()
	if v.Config == nil {
		return time.Time{}
	}
	return v.Now.AddDate(0, 0, -v.Config.HistoryDays)
}

// poll reads Storm's own statistics for the topologies that the plugin does not cover.
func (o *Optimizer) poll(ctx context.Context) {
	// Resting so much longer than it works keeps our share of Nimbus's time low, however large the cluster.
	// The longest rest is after failures in a row, as a Nimbus that refuses us logs each attempt.
	const restPerWork, longestRest = 4, 5 * time.Minute
	var nimbus *nimbusclient.Nimbus
	var seeds []string
	statistics := func(ctx context.Context, id string) (_ []nimbusclient.Counters, err error) {
		if nimbus == nil {
			nimbus, err = nimbusclient.NewNimbus(nimbusclient.NimbusOptions{Seeds: seeds})
		}
		if err != nil {
			return nil, err
		}
		return nimbus.Counters(ctx, id)
	}
	for rest := time.Second; sleep(ctx, rest, nil); {
		v, notLeading := o.path.View()
		if notLeading != nil || !v.Config.InNimbus {
			rest = time.Second
			continue
		}
		if !slices.Equal(seeds, v.Config.NimbusSeeds) {
			nimbus, seeds = nil, v.Config.NimbusSeeds
		}
		rest = min(2*rest, longestRest)
		read := statistics
		if relayed, err := v.Controller(); err == nil && v.Relay != nil {
			read = relayed.Counters
		}
		o.guarded(func() {
			if o.telemetry.Poll(ctx, read, o.options.Now) == nil {
				rest = max(v.Config.Interval, restPerWork*o.options.Now().Sub(v.Now))
			}
		})
	}
}

// guarded keeps a fault in the loop from ending the process, and with it the rounds.
func (o *Optimizer) guarded(work func()) {
	defer func() {
		cause := recover()
		if cause != nil {
			o.options.Log.Error("the control loop panicked", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	work()
}

func (o *Optimizer) logFailure(err error) {
	if err != nil {
		o.options.Log.Warn(err.Error())
	}
}

// sleep ends early if it is woken, and is false if the context ends.
func sleep(ctx context.Context, d time.Duration, woken <-chan struct{}) bool {
	select {
	case <-ctx.Done():
	case <-woken:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
