package action

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

var waitsForResume = Refuse(Paused, "It waits for `stormvane resume`.")

// Unready says why no policy should judge the topology by its measurements now.
func (v View) Unready(rec *state.Record, t *scheduler.Topology) *Refusal {
	return cmp.Or(v.Untouchable(rec, t), v.Crashing(t), v.unmeasured(t))
}

// Unsizable is the same for the autoscaler, to which having no input is a measurement like any other.
func (v View) Unsizable(rec *state.Record, t *scheduler.Topology) *Refusal {
	refusal := v.Unready(rec, t)
	if refusal == nil || refusal.Code != Idle {
		return refusal
	}
	measured := v.Measured(t)
	return cmp.Or(
		refuseIf(measured.Observation.Inactive, Idle, "It is deactivated."),
		refuseIf(measured.Steady.Busy || measured.Steady.Saturated, Idle, "It processes nothing, though tuples wait."),
	)
}

// Untouchable says why nobody may start an action on the topology now.
func (v View) Untouchable(rec *state.Record, t *scheduler.Topology) *Refusal {
	last := rec.LastAction(t.Name)
	switch {
	case t.Settings.Pinned:
		return Refuse(Forbidden, "It is pinned.")
	case v.Snapshot.Rival(t) != nil:
		return v.Duplicate(t)
	case last != nil && last.Open():
		return Refuse(Busy, "Action %s is open, at the stage %s.", last.ActionID, last.Last().Stage)
	case rec.SpoutStop(t.ID) != nil:
		return Refuse(Busy, "Its spouts are stopped while workers move.")
	default:
		return refuseIf(!t.Complete(), Unhealthy, "Not every executor has a worker.")
	}
}

// Duplicate says that another topology goes by the same first name.
func (v View) Duplicate(t *scheduler.Topology) *Refusal {
	other := v.Snapshot.Rival(t)
	if other == nil {
		return nil
	}
	return Refuse(Unsafe, "Both %s and %s run, and may each read the whole input: the name %s was submitted again "+
		"after a copy had taken over. No action starts on either until one is killed.",
		min(t.Name, other.Name), max(t.Name, other.Name), t.FirstName())
}

// Crashing says that the topology's workers do.
func (v View) Crashing(t *scheduler.Topology) *Refusal {
	hosts := v.Measured(t).CrashLoops
	return refuseIf(len(hosts) > 0, Unhealthy,
		"Its workers keep crashing on %s, so its measurements say nothing of its placement.", strings.Join(hosts, ", "))
}

// Unstoppable says that the topology's conf must not change. A supervisor takes a process that is not its topology's
// owner's for dead. So that worker would live on, and hold the port against each one that starts with the new conf.
func (v View) Unstoppable(t *scheduler.Topology) *Refusal {
	return refuseIf(v.WorkerUser != "" && v.WorkerUser != t.Owner, Unsafe,
		"No setting that needs a restart can change, because its workers run as %s and not as %s, and Storm's supervisor "+
			"cannot stop those. That takes supervisor.run.worker.as.user.", v.WorkerUser, t.Owner)
}

// mayChangeConf is that, for a change that touches the conf.
func (r request) mayChangeConf(touches bool) *Refusal {
	if !touches {
		return nil
	}
	return r.Unstoppable(r.t)
}

func (v View) unmeasured(t *scheduler.Topology) *Refusal {
	measured := v.Measured(t)
	switch {
	case measured.Observation == nil:
		return Refuse(Unmeasured, "Its load is unknown, as no worker has recent figures.")
	case measured.Observation.Completeness < 1:
		return Refuse(Unmeasured, "Only %.0f%% of its executors have recent figures.",
			100*measured.Observation.Completeness)
	case measured.Steady == nil:
		return Refuse(Unmeasured, "Its workers have not run, and been measured, for long enough to be judged.")
	default:
		return refuseIf(measured.Steady.Rate == 0, Idle, "It processes nothing.")
	}
}

// outdated also holds if the topology has had an action since the proposal was worked out.
func (r request) outdated(fits bool) *Refusal {
	return refuseIf(!fits || r.rec.ChangedSince(r.t.Name, r.Time), Outdated, "The topology has changed since.")
}

func (r request) onlyAdvice(otherWay string) *Refusal {
	return refuseIf(r.Origin == ByPolicy && r.mode != scheduler.Act, OnlyAdvice,
		"It is only advice: with stormvane.%s: act%s, it would be carried out.", r.Policy, otherWay)
}

// patience is how long a change waits after the topology's last action.
type patience int

const (
	wholeCooldown patience = iota
	// quietTime is the autoscaler's.
	quietTime
	noWait
)

func briefly(*state.Action) patience { return quietTime }

// delay says what any action of a policy on the topology would have to wait for.
func (r request) delay(after func(last *state.Action) patience) *Refusal {
	// One that cannot be read covers all times.
	own, _ := settings.ParseFreeze(r.t.Settings.Scaling.Freeze)
	frozen := slices.Concat(r.Config.Freeze, own).Refusal(r.Now)
	moves := slices.ContainsFunc(r.rec.Drains, func(d state.Drain) bool { return len(d.Moves) > 0 })
	return cmp.Or(
		r.queuesHidden(r.t),
		r.paused(),
		refuseIf(frozen != "", Waiting, "%s", frozen),
		r.cooldown(after),
		r.tooManyOpen(),
		refuseIf(moves || r.Now.Sub(r.rec.LastMoved) < r.Config.Settle, Busy,
			"It waits for a drain's workers to settle."),
	)
}

func (r request) paused() *Refusal {
	if r.rec.Paused(r.t.Name) {
		return waitsForResume
	}
	return nil
}

func (r request) cooldown(after func(last *state.Action) patience) *Refusal {
	last := r.rec.LastAction(r.t.Name)
	if last == nil || r.Origin == ByApproval && last.Setbacks == 0 || after(last) == noWait {
		return nil
	}
	until, quietUntil := last.Until, last.Last().Time.Add(r.Config.Scaling.Quiet)
	if after(last) == quietTime && quietUntil.Before(until) {
		until = quietUntil
	}
	return refuseIf(r.Now.Before(until), Waiting, "It waits until %s, when the cooldown after action %s ends.",
		until.Format(time.RFC3339), last.ActionID)
}

// tooManyOpen matters because with several at once, one's outcome is hard to tell from another's.
func (r request) tooManyOpen() *Refusal {
	var open []string
	for i := range r.rec.Actions {
		if r.rec.Actions[i].Open() {
			open = append(open, r.rec.Actions[i].ActionID)
		}
	}
	if len(open) < r.Config.MaxOpen {
		return nil
	}
	return Refuse(Busy, "It waits for action %s to end.", open[0])
}
