package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// Fresh workers are several times slower than warm ones, so a good move that is judged after seconds is reverted.
// A minute is half of Stormvane's default, and enough where the compilers have priority.
const undeclaredConf = `stormvane.action.settle.secs: 60
stormvane.action.cooldown.secs: 5
stormvane.metrics.interval.secs: 2
stormvane.relocate.ceiling: act
`

const (
	// quietFor covers the cooldown and the two reviews that a further action would need.
	quietFor = 30 * time.Second
	// longestUndeclared ends the wait. The race then shows what Stormvane has made of the topology so far.
	longestUndeclared = 6 * time.Minute
)

func undeclaredHeats() []heat { return heatsOf("undeclared", workloads[:2]) }

// benchUndeclared has unequal nodes that both declare Storm's default, so only measurements can tell them apart.
func benchUndeclared(ctx context.Context, targets *report.Targets, heats []heat, laps int) error {
	if len(heats) == 0 {
		return nil
	}
	l := layout{cpuPercent: unequal, undeclared: true, watched: true, conf: undeclaredConf}
	return onTrack(ctx, l, func(t *track) error {
		return t.each(ctx, heats, func(h heat) error {
			r, err := t.relocateAndRace(ctx, h.workload, laps)
			if err == nil {
				r.print(h.name, flowAndDefault)
				targets.AtLeast(h.name+", flow ÷ default", r.ratio("flow", "default"), 2)
			}
			return err
		})
	})
}

func (t *track) relocateAndRace(ctx context.Context, w workload, laps int) (race, error) {
	flow, err := t.relocateFlow(ctx, w)
	if err != nil {
		return nil, err
	}
	peer, err := t.warmEntry(ctx, w, "default")
	if err != nil {
		return nil, err
	}
	return race{"flow": flow, "default": peer}, t.run([]*entry{peer, flow}, laps)
}

// relocateFlow returns the entry warm and stopped, where flow's placement and then its relocation have left it.
func (t *track) relocateFlow(ctx context.Context, w workload) (*entry, error) {
	err := t.capNodes(true)
	if err != nil {
		return nil, err
	}
	w.conf = lab.Set(nil, "topology.stormvane.relocate", "act")
	e, err := t.enter(ctx, t.newName(w.name), w, "flow")
	if err != nil {
		return nil, err
	}
	fmt.Printf("\n%s starts as %s\n", e.name, e.placement)
	err = t.awaitRest(ctx, e)
	if err != nil {
		return nil, err
	}
	// The warm-up lifts the caps, which Stormvane would take for a change of the nodes.
	_, errPause := t.Stormvane(ctx, "pause", e.name)
	history, err := t.Stormvane(ctx, "history", e.name)
	fmt.Print(history)
	err = errors.Join(errPause, err, t.locate(ctx, e), t.capNodes(false))
	if err != nil {
		return nil, err
	}
	return e, e.warmUp()
}

// awaitRest waits until an action has been kept, and no other has followed it.
func (t *track) awaitRest(ctx context.Context, e *entry) error {
	for began := time.Now(); time.Since(began) < longestUndeclared; time.Sleep(2 * time.Second) {
		// Under a cap, the JIT would otherwise take minutes, and the costs would be measured on cold code.
		e.pids = t.workerPIDs(e.id)
		e.tendCompilers(-20)
		history, err := t.History(ctx, e.name)
		if err != nil {
			return err
		}
		for _, step := range slices.Backward(history.Entries) {
			if step.ActionID == "" {
				continue
			}
			if step.Event == "kept" && time.Since(step.Time) > quietFor {
				return nil
			}
			break
		}
	}
	explanation, err := t.Stormvane(ctx, "explain", e.name)
	// Once the nodes have been measured, a later topology is placed by their sizes, and may need no action.
	fmt.Printf("No action was kept and left alone within %v, so it races as it is:\n%s",
		longestUndeclared, explanation)
	return err
}
