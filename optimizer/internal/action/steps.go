package action

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// Shown is how long an action stays in the record after its end at the least, so that whoever waits sees that.
	Shown = time.Minute
	// stageTimeout is when an order rests on measurements that are too old, and when a rollback comes too late.
	stageTimeout = 10 * time.Minute
	// checkTimeout, on top of the time to settle, covers the longest warm-up and a few observations.
	checkTimeout = 15 * time.Minute
	// setbacksKeep is how long after its cooldown a setback still lengthens the next.
	setbacksKeep = 7 * 24 * time.Hour
	mostSetbacks = 4
	// harm is a fall in the rate that is beyond its noise.
	harm = 0.1
	// failing is the share of tuples that fail in a topology that is in trouble, even if nothing holds it back.
	failing = 0.05

	rebalancedMeanwhile = "The topology was rebalanced, and that is never undone."
	staysForMode        = " It does not go back, because the mode is no longer act."
	outcomeUnknown      = "Its outcome is unknown, as complete measurements never came."
)

// open adds an action in the place of the topology's last.
func (r request) open(a state.Action) {
	a.Topology, a.Name, a.Policy, a.Approved = r.t.ID, r.t.Name, r.Policy, r.Origin != ByPolicy
	reasons := r.Reasons
	if r.Origin == ByApproval {
		reasons = append([]string{"The admin approved this advice."}, reasons...)
	}
	r.step(&a, state.Ordered, reasons...)
	last := r.rec.LastAction(a.Name)
	if last == nil {
		r.rec.Actions = append(r.rec.Actions, a)
		return
	}
	a.Setbacks = last.Setbacks
	if last.Topology == a.Topology {
		a.RegainsUndone = last.RegainsUndone
	}
	*last = a
}

func (r round) advanceActions() {
	for i := range r.rec.Actions {
		a := &r.rec.Actions[i]
		r.forgetUndoneRegains(a)
		known, t := r.stored.LastAction(a.Name), r.topology(a.Topology)
		switch {
		case !a.Open():
		case known == nil || known.ActionID != a.ActionID:
			if t != nil && a.Resize != nil && a.Resize.Copy.Name == "" {
				r.planRest(a, t)
			}
		case a.Resize != nil && a.Resize.Copy.Name != "":
			r.advanceReplacement(a, t)
		case t == nil:
			r.end(a, state.Abandoned, "The topology was killed.")
		case a.Resize != nil:
			r.advanceResize(a, t)
		case a.Retune != nil:
			r.advanceRetune(a, t)
		default:
			r.advanceMove(a, t)
		}
	}
	r.rec.Actions = slices.DeleteFunc(r.rec.Actions, func(a state.Action) bool {
		// The history learns of an end from the stored record.
		known := r.stored.LastAction(a.Name)
		ended := !a.Open() && (known == nil || !known.Open()) && r.Now.Sub(a.Last().Time) > Shown
		spent := a.RegainsUndone == 0 && r.Now.After(a.Until) && (a.Setbacks == 0 || r.Now.Sub(a.Until) > setbacksKeep)
		return ended && (spent || r.topology(a.Topology) == nil)
	})
}

// objection says why an action that has yet to do its stage's work ends here, or is empty.
// Each such stage has a deadline, so that no action can hold up the others for good.
func (r round) objection(a *state.Action, t *scheduler.Topology) string {
	stage, stop := a.Last().Stage, r.rec.SpoutStop(t.ID)
	switch {
	case !r.mayGoOn(a, t):
		return "The mode is no longer act."
	case stage != state.Reverting && r.rec.Paused(a.Name):
		return "It was paused before it began."
	case stage == state.Starting || stop != nil || r.Now.Sub(a.Last().Time) <= stageTimeout:
		return ""
	case stage == state.Reverting:
		return fmt.Sprintf("It was held up for %s, and does not go back.", stageTimeout)
	default:
		return "Too much time passed before it began."
	}
}

// abandon counts a rollback that did not happen as a setback.
func (r round) abandon(a *state.Action, reason string) {
	if a.Last().Stage == state.Reverting {
		r.setBack(a, state.Abandoned, reason)
	} else {
		r.end(a, state.Abandoned, reason)
	}
}

// settled is the topology's figures once new workers can be judged by them, or nil.
func (r round) settled(a *state.Action, t *scheduler.Topology) *telemetry.Steady {
	since := a.Last().Time
	if r.Now.Sub(since) < r.Config.Settle || r.Measurements == nil || !r.Measurements.Time.After(since) {
		return nil
	}
	return r.Measured(t).Steady
}

// crashes is a reason to go back, or is empty.
func (r round) crashes(t *scheduler.Topology) string {
	hosts := r.Measured(t).CrashLoops
	if len(hosts) == 0 {
		return ""
	}
	return fmt.Sprintf("Workers keep crashing on %s.", strings.Join(hosts, ", "))
}

func rateChange(a *state.Action, now *telemetry.Steady) string {
	return fmt.Sprintf("The rate went from %.0f to %.0f tuples a second", a.RateBefore, now.Goodput())
}

func (v View) step(a *state.Action, stage state.Stage, reasons ...string) {
	step := state.Step{Stage: stage, Time: v.Now.UTC(), Reasons: reasons}
	if stage != state.Kept && stage != state.Abandoned {
		step.From, step.To = v.Snapshot.Addresses(a.From), v.Snapshot.Addresses(a.To)
	}
	a.Steps = append(a.Steps, step)
}

// end starts the cooldown.
func (r round) end(a *state.Action, stage state.Stage, reason string) {
	if stage == state.Kept {
		a.Setbacks = 0
	}
	r.close(a, stage, reason, r.quietTime(a))
}

// setBack ends an action that brought nothing. Each in a row makes the cooldown four times as long,
// so that a wrong model does not keep restarting workers.
func (r round) setBack(a *state.Action, stage state.Stage, reason string) {
	a.Setbacks = min(a.Setbacks+1, mostSetbacks)
	quiet := r.quietTime(a)
	if a.Resize != nil && stage == state.Abandoned {
		quiet = lengthened(max(r.Config.Scaling.Quiet, time.Minute), a.Setbacks)
	}
	r.close(a, stage, reason, quiet)
}

// quietTime counts, for a resize, from when that was read back.
func (r round) quietTime(a *state.Action) time.Duration {
	switch {
	case a.Resize == nil:
		return lengthened(r.Config.Cooldown, a.Setbacks)
	case a.Last().Stage == state.Checking:
		return max(0, r.Config.Scaling.Quiet-r.Now.Sub(a.Last().Time))
	default:
		return r.Config.Scaling.Quiet
	}
}

func (r round) close(a *state.Action, stage state.Stage, reason string, quiet time.Duration) {
	r.endRest(a)
	a.Until = r.after(quiet)
	r.step(a, stage, reason, fmt.Sprintf("The topology is left alone until %s.", a.Until.Format(time.RFC3339)))
	a.From, a.To = nil, nil
}

func lengthened(d time.Duration, setbacks int) time.Duration {
	return d << (2 * max(0, min(setbacks, mostSetbacks)))
}
