// Package actions carries a policy's proposal through guards, the record, the read-back and a check of its outcome.
//
// An action's next step follows from the record and from where workers run, and from nothing that this process remembers.
// So after a crash or a failover it goes on where it was, and is neither lost nor repeated.
package actions

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// Round is what actions are judged by.
type Round struct {
	Snapshot *scheduler.Snapshot
	Picture  *telemetry.Picture
	Control  settings.Control
	Now      time.Time
	// Refusals holds, by action id, why the last round could not carry out a rearrangement.
	Refusals map[string]string
	// Progress holds, by action id, what came of the calls to Nimbus.
	Progress map[string]Progress
	// Approved is for starting what the admin has approved. That needs no mode, and waits for no cooldown but that after a setback.
	Approved bool
}

const (
	// stale is when an order that has not begun rests on measurements that are too old.
	stale = 10 * time.Minute
	// patience, on top of the time to settle, covers the longest warm-up and a few observations.
	patience = 15 * time.Minute
	// setbacksKeep is how long after its cooldown a setback still lengthens the next.
	setbacksKeep = 7 * 24 * time.Hour
)

// Advance takes each of the stored record's actions a step further in wanted, and puts into the snapshot what is to be
// carried out. A step that is taken here has an effect only once a later round shows it in the stored record.
func (r Round) Advance(stored, wanted *record.Record) {
	r.track(wanted)
	wanted.Dismissals = slices.DeleteFunc(wanted.Dismissals, func(d record.Dismissal) bool { return r.Now.After(d.Until) })
	for i := range wanted.Changes {
		a := &wanted.Changes[i]
		r.forgetUndoneRegains(a)
		if known := stored.Change(a.Name); known == nil || known.ActionID != a.ActionID || !a.Open() {
			continue
		}
		t := r.topology(a.Topology)
		switch stage := a.Last().Stage; {
		case a.Resize != nil && a.Resize.Copy.Name != "":
			r.advanceReplacement(a, t, wanted)
		case t == nil:
			r.end(a, record.Abandoned, false, "The topology was killed.")
		case a.Resize != nil:
			r.advanceResize(a, t, wanted)
		case t.Rebalancing:
			r.end(a, record.Abandoned, false, "The topology was rebalanced, and that is never undone.")
		case stage == record.Checking:
			r.check(a, t)
		default:
			r.carryOut(a, t, wanted)
		}
	}
	wanted.Changes = slices.DeleteFunc(wanted.Changes, func(a record.Action) bool {
		if known := stored.Change(a.Name); known != nil && known.Open() {
			// The history learns of its end from the record.
			return false
		}
		spent := a.RegainsUndone == 0 && r.Now.After(a.Until) && (a.Setbacks == 0 || r.Now.Sub(a.Until) > setbacksKeep)
		return !a.Open() && r.Now.Sub(a.Last().Time) > Shown && (spent || r.topology(a.Topology) == nil)
	})
}

func (r Round) topology(id string) *scheduler.Topology {
	if i := slices.IndexFunc(r.Snapshot.Topologies, func(t scheduler.Topology) bool { return t.ID == id }); i >= 0 {
		return &r.Snapshot.Topologies[i]
	}
	return nil
}

// carryOut serves both ways: in reverting, From and To have changed places.
func (r Round) carryOut(a *record.Action, t *scheduler.Topology, rec *record.Record) {
	ordered, paused := a.Last().Stage == record.Ordered, rec.Paused(a.Name)
	stopped := rec.SpoutStop(t.ID) != nil
	arrived, found := successors(t, a.To)
	moved := found && slices.EqualFunc(arrived, a.To, func(x, y scheduler.Worker) bool { return x.Supervisor == y.Supervisor })
	switch {
	case moved && stopped:
		// The time to settle counts from when the spouts go on.
	case moved:
		if a.To = arrived; ordered {
			r.step(a, record.Checking, "Nimbus shows the new workers. They are judged once they have settled.")
		} else {
			r.end(a, record.Reverted, true, "Nimbus shows the earlier placement again.")
		}
	case !r.mayGoOn(a, t):
		r.end(a, record.Abandoned, false, "The mode is no longer act.")
	case ordered && paused:
		r.end(a, record.Abandoned, false, "It was paused before it began.")
	case ordered && (!t.Runs(a.From) || !stopped && r.Now.Sub(a.Last().Time) > stale):
		r.end(a, record.Abandoned, false, "The topology's workers changed, or too much time passed, before it began.")
	case r.Refusals[a.ActionID] != "":
		r.end(a, record.Abandoned, true, r.Refusals[a.ActionID])
	case queuesUnseen(rec, a) != "":
		r.end(a, record.Abandoned, true, queuesUnseen(rec, a))
	case paused || !t.Complete():
	case !ordered && !t.Runs(a.From):
		// A repair has moved them meanwhile. They go back from where they are now, once the record says where that is.
		if a.From, found = successors(t, a.From); !found {
			r.end(a, record.Abandoned, true, "Its workers were placed anew before they could go back.")
		}
	case r.MayStopWorkers(rec, t):
		r.Snapshot.Rearrangements = append(r.Snapshot.Rearrangements, a.Rearrangement)
	}
}

// successors finds, for each of the workers, the live one that has the same executors, wherever it runs.
func successors(t *scheduler.Topology, workers []scheduler.Worker) (live []scheduler.Worker, found bool) {
	for _, w := range workers {
		i := slices.IndexFunc(t.Workers, func(other scheduler.Worker) bool {
			w.Slot = other.Slot
			return w.Same(other)
		})
		if i < 0 {
			return nil, false
		}
		live = append(live, t.Workers[i])
	}
	return live, true
}

func (r Round) step(a *record.Action, stage record.Stage, reasons ...string) {
	step := record.Step{Stage: stage, Time: r.Now.UTC(), Reasons: reasons}
	if stage != record.Kept && stage != record.Abandoned {
		step.From, step.To = api.Addresses(r.Snapshot, a.From), api.Addresses(r.Snapshot, a.To)
	}
	a.Steps = append(a.Steps, step)
}

// end starts the cooldown. Each setback in a row makes that four times as long, so that a wrong model does not keep restarting workers.
func (r Round) end(a *record.Action, stage record.Stage, setback bool, reason string) {
	if setback {
		a.Setbacks = min(a.Setbacks+1, mostSetbacks)
	} else if stage == record.Kept {
		a.Setbacks = 0
	}
	if a.Until = r.Now.Add(lengthened(r.Control.Cooldown, a.Setbacks)); a.Resize != nil {
		a.Until = r.quietUntil(a, stage, setback)
	}
	a.Until = a.Until.UTC().Truncate(time.Second)
	r.step(a, stage, reason, fmt.Sprintf("The topology is left alone until %s.", a.Until.Format(time.RFC3339)))
	a.From, a.To = nil, nil
}

// Shown is how long an action stays in the record after its end at the least, so that whoever waits for it sees that.
const Shown = time.Minute

const mostSetbacks = 4

func lengthened(d time.Duration, setbacks int) time.Duration {
	return d << (2 * max(0, min(setbacks, mostSetbacks)))
}
