package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

// ascent is a topology's way to its target, as its own spout saw that.
type ascent struct {
	planted
	actions                   int
	rate, failed              float64
	medianBefore, medianAfter float64
}

func (b *bench) scaleAll(ctx context.Context) error {
	for _, group := range toScale() {
		ascents, err := together(ctx, b, group, b.scale)
		if err != nil {
			return err
		}
		for _, a := range ascents {
			fmt.Printf("\n%s does %.0f tuples a second, and its median latency went from %.0f to %.0f ms.\n",
				a.Name, a.rate, a.medianBefore, a.medianAfter)
			b.targets.AtLeast(a.Name+": rate over the target", a.rate/float64(a.target), 1)
			b.targets.AtMost(a.Name+": actions", float64(a.actions), 3)
			b.targets.AtMost(a.Name+": latency over that before", a.medianAfter/a.medianBefore, 1)
			b.targets.AtMost(a.Name+": tuples that timed out", a.failed, 0)
		}
	}
	return nil
}

func (b *bench) scale(ctx context.Context, p planted) (a ascent, err error) {
	a.planted = p
	_, err = b.judged(ctx, p.Name)
	if err != nil {
		return a, err
	}
	_, a.medianBefore = b.measure(p.Name, 2*interval)
	_, err = b.Stormvane(ctx, "scale", p.Name, "--target", strconv.Itoa(p.target), "--apply")
	if err == nil {
		a.actions, err = b.still(ctx, p.Name)
	}
	// By then every tuple that a restart has lost would have timed out.
	a.rate, a.medianAfter = b.measure(p.Name, 4*interval)
	a.failed = b.Testimony(p.Name).Failed
	return a, err
}

func (b *bench) measure(name string, span time.Duration) (rate, medianMillis float64) {
	from := b.Testimony(name)
	time.Sleep(span)
	to := b.Testimony(name)
	return (to.Emitted - from.Emitted) / span.Seconds(), lab.PercentileMillis(from.Latencies, to.Latencies, 0.5)
}

// still waits until no action has been open, or wanted, for some intervals. It returns how many there were.
func (b *bench) still(ctx context.Context, name string) (int, error) {
	const longest = 10 * time.Minute
	actions := map[string]bool{}
	for began, restless := time.Now(), time.Now(); time.Since(restless) < 4*interval; time.Sleep(time.Second) {
		if time.Since(began) > longest {
			return len(actions), errors.New("it has not come to rest")
		}
		e, err := b.Explain(ctx, name)
		if e.Action != nil {
			actions[e.Action.ID] = true
		}
		open := e.Action != nil && e.Action.CooldownUntil.IsZero()
		if err != nil || open || e.Scaling == nil || e.Scaling.Demand == 0 || e.Scaling.Wanted.Executors != nil {
			restless = time.Now()
		}
	}
	return len(actions), nil
}
