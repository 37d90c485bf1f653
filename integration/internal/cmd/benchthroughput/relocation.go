package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// misdeclared says that light needs twenty times the CPU of heavy, which does nearly all the work.
var misdeclared = workload{name: "Misdeclared", executors: map[string]int{"numbers": 2, "light": 4, "heavy": 4}}

// candidates is what the small node has in the placements written out. A quarter of the CPU calls for one of the four heavy executors.
var candidates = []string{"heavy", "light,heavy", "numbers,light,heavy", "numbers,numbers,light,light,light,light,__acker,__acker"}

const (
	// The cooldown is short, so that it is not what keeps the topology still.
	relocationConf = quickControl + "stormvane.relocate.ceiling: act\nstormvane.action.cooldown.secs: 5\n"
	// stillFor is about twenty of the policy's reviews.
	stillFor, longestRelocation = 150 * time.Second, 15 * time.Minute
)

// benchRelocation starts from Storm's default placement, lets Stormvane move what it will, and races the result.
func benchRelocation(ctx context.Context, targets *report.Targets, laps int) error {
	const relocated = "relocated"
	l := layout{cpuPercent: unequal, watched: true, conf: relocationConf}
	contenders := []string{"default"}
	for _, components := range candidates {
		contenders = append(contenders, writtenOut+components)
	}
	return onTrack(ctx, l, func(t *track) error {
		e, err := t.relocate(ctx)
		if err != nil {
			return err
		}
		r, entries, err := t.lineUp(ctx, misdeclared, contenders)
		if err != nil {
			return err
		}
		e.contender, r[relocated], entries = relocated, e, append(entries, e)
		if err := t.run(entries, laps); err != nil {
			return err
		}
		best := math.Inf(1)
		for _, name := range contenders {
			best = min(best, r.ratio(relocated, name))
		}
		contenders = append(contenders, relocated)
		r.print("relocation", contenders)
		actions, _, err := t.actions(ctx, e)
		targets.AtLeast("relocated ÷ the best placement written out", best, 0.9)
		targets.AtMost("actions after the first", float64(actions-1), 0)
		return errors.Join(err, t.clear(ctx, entries))
	})
}

// relocate returns the entry, stopped, once it has been moved and then left alone for long enough.
func (t *track) relocate(ctx context.Context) (*entry, error) {
	w := misdeclared
	w.conf = lab.Set(nil, "topology.stormvane.relocate", "act")
	if err := t.capNodes(true); err != nil {
		return nil, err
	}
	e, err := t.enter(ctx, "relocating", w, "default")
	for began, still := time.Now(), false; err == nil && !still; time.Sleep(5 * time.Second) {
		var actions int
		var last time.Time
		actions, last, err = t.actions(ctx, e)
		if still = actions > 0 && time.Since(last) > stillFor; time.Since(began) > longestRelocation {
			explanation, _ := t.Stormvane(ctx, "explain", e.name)
			err = fmt.Errorf("relocation has not come to rest after %v:\n%s", longestRelocation, explanation)
		}
	}
	if err != nil {
		return nil, err
	}
	history, err := t.Stormvane(ctx, "history", e.name)
	fmt.Print("\n", history)
	if err = errors.Join(err, t.locate(ctx, e), t.capNodes(false)); err != nil {
		return nil, err
	}
	// The others get the same warm-up.
	return e, e.warmUp()
}

// actions counts those on the entry, and says when the last took a step.
func (t *track) actions(ctx context.Context, e *entry) (count int, last time.Time, err error) {
	history, err := t.History(ctx, e.name)
	var ids []string
	for _, entry := range history.Entries {
		if entry.ActionID != "" {
			ids, last = append(ids, entry.ActionID), entry.Time
		}
	}
	return len(slices.Compact(ids)), last, err
}
