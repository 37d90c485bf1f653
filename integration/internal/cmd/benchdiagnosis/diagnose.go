package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// outcome is what Stormvane said of a case, beside what its own code counted.
type outcome struct {
	planted
	said      scheduler.Finding
	saidName  string
	busiest   string
	grows     bool
	rate, p99 figures
}

// figures has Stormvane's and the witness's. Both are NaN where there is nothing to measure.
type figures struct{ said, own float64 }

// miss is infinite if only one of the two is known.
func (f figures) miss() float64 {
	switch {
	case math.IsNaN(f.said) && math.IsNaN(f.own):
		return 0
	case math.IsNaN(f.said + f.own):
		return math.Inf(1)
	default:
		return math.Abs(f.said/f.own - 1)
	}
}

// right also asks `status` to name the component, where that is one which is too busy.
func (o *outcome) right() bool {
	switch o.cause {
	case scheduler.TooFewExecutors, scheduler.FullPool, scheduler.SlowSubprocess, scheduler.BusyAckers:
		return o.said.Cause == o.cause && o.saidName == o.component && o.busiest == o.component
	default:
		return o.said.Cause == o.cause && o.saidName == o.component
	}
}

func (b *bench) diagnoseAll(ctx context.Context) error {
	var cases, right, grown, rateMiss, tailMiss float64
	const row = "%-20s %-5s %-34s %19s %19s\n"
	fmt.Printf(row, "CASE", "", "FIRST FINDING", "RATE, OWN COUNT", "P99 MS, OWN")
	for _, group := range groups() {
		outcomes, err := together(ctx, b, group, b.diagnose)
		if err != nil {
			return err
		}
		for _, o := range outcomes {
			verdict := "WRONG"
			if o.right() {
				verdict, right = "right", right+1
			}
			if o.grows && o.cause == "" {
				verdict, grown = "GROWS", grown+1
			}
			cases, rateMiss, tailMiss = cases+1, max(rateMiss, o.rate.miss()), max(tailMiss, o.p99.miss())
			fmt.Printf(row, o.Name, verdict,
				strings.TrimSuffix(cmp.Or(string(o.said.Cause), "none")+", "+o.saidName, ", "),
				fmt.Sprintf("%.1f %9.1f", o.rate.said, o.rate.own), fmt.Sprintf("%.1f %9.1f", o.p99.said, o.p99.own))
		}
	}
	if cases > 0 {
		b.targets.AtLeast(fmt.Sprintf("share of %.0f cases with the right cause and component", cases),
			right/cases, 0.95)
		b.targets.AtMost("healthy cases that were advised to grow", grown, 0)
		b.targets.AtMost("largest error of the rate", rateMiss, 0.05)
		b.targets.AtMost("largest error of the 99th percentile", tailMiss, 0.2)
	}
	return nil
}

// diagnose lets the topology be judged, and then takes as many intervals as the percentiles cover.
func (b *bench) diagnose(ctx context.Context, p planted) (outcome, error) {
	const intervals = 6
	o, seen := outcome{planted: p}, b.follow(ctx, p.Name)
	defer seen.stop()
	e, err := b.judged(ctx, p.Name)
	var began, ended time.Time
	var rates []float64
	for ; err == nil && len(rates) < intervals; e, err = b.Explain(ctx, p.Name) {
		if e.Load == nil || e.Scaling == nil {
			return o, errors.New("its load is unknown")
		}
		// Its age tells one report from the next.
		if arrived := time.Now().Add(-secs(e.Load.AgeSecs)); arrived.Sub(ended) > interval/2 {
			began, ended, rates = cmp.Or(began, arrived.Add(-interval)), arrived, append(rates, e.Load.Rate)
			o.note(&e)
		}
		time.Sleep(time.Second)
	}
	if err != nil {
		return o, err
	}
	from, to := seen.at(began), seen.at(ended)
	o.rate.own = (to.Emitted - from.Emitted) / ended.Sub(began).Seconds()
	if p.byWork {
		o.rate.own = (to.Processed - from.Processed) / ended.Sub(began).Seconds()
	}
	for _, rate := range rates {
		o.rate.said += rate / intervals
	}
	o.p99.own = lab.PercentileMillis(from.Latencies, to.Latencies, 0.99)
	if string(p.Conf[ackers]) == "0" {
		// Storm acks each as it is emitted, which is no latency.
		o.p99.own = math.NaN()
	}
	return o, nil
}

func (o *outcome) note(e *api.Explanation) {
	o.busiest, o.p99.said = e.Load.Bottleneck, math.NaN()
	if e.Load.Latency != nil {
		o.p99.said = e.Load.Latency.P99Millis
	}
	// While a JIT is at work again, there is no verdict.
	if e.Scaling.Demand == 0 {
		return
	}
	o.said, o.saidName = scheduler.Finding{}, ""
	if len(e.Scaling.Findings) > 0 {
		o.said = e.Scaling.Findings[0]
	}
	if c := e.Observation.Component(o.said.Component); c != nil {
		o.saidName = c.Name
	}
	o.grows = o.grows || e.Scaling.Wanted.Growth(e.Scaling.Size) > 0
}

// judged waits for the autoscaler's first verdict.
func (b *bench) judged(ctx context.Context, name string) (e api.Explanation, err error) {
	err = lab.Await(ctx, "it to be judged", func() error {
		time.Sleep(time.Second)
		e, err = b.Explain(ctx, name)
		if err == nil && e.CrashLoops == nil && (e.Scaling == nil || e.Scaling.Demand == 0) {
			return errors.New("it has no demand yet")
		}
		return err
	})
	return e, err
}

func secs(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
