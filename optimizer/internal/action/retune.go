package action

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/nimbusclient"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// Retune gives a topology other settings. A trial's stages are ordered, checking, and then kept or reverting and
// reverted. Going back to the best setting, or to the owner's, is not judged.
type Retune struct {
	// To has all that is to differ from the owner's values.
	To    knob.Setting
	Trial bool
	// Best, if set, is what the best setting does now. The machines' speed drifts, so that is a fairer measure.
	Best *state.Figures
}

func (c Retune) refusal(r request) *Refusal {
	err := r.Conf(r.t).Check(c.To)
	return cmp.Or(
		r.outdated(true),
		r.onlyAdvice(""),
		refuseIf(err != nil, Unsafe, "That setting is not safe: %v.", err),
		r.mayChangeConf(r.Conf(r.t).Restarts(c.To) > 0),
		r.Untouchable(r.rec, r.t),
		r.delay(briefly),
	)
}

func (c Retune) apply(r request) {
	a, tuning := state.Action{Retune: &state.Retune{Trial: c.Trial}}, r.ensureTuning()
	a.ActionID = r.rec.NewActionID("tune")
	if c.Best != nil {
		tuning.Search.After = *c.Best
	}
	if !c.Trial {
		tuning.KeepAsBest(c.To, r.Conf(r.t))
	}
	r.aim(a.Retune, r.t, tuning, c.To, a.ActionID)
	r.open(a)
}

// aim counts the restarts that it takes. The owner's own conf gets no stamp.
func (v View) aim(c *state.Retune, t *scheduler.Topology, tuning *state.Tuning, to knob.Setting, stamp string) {
	conf := v.Conf(t)
	restarts := conf.Restarts(to)
	c.To, c.Restarts, c.Stamp, c.Shown = to, restarts > 0, stamp, time.Time{}
	// The mark must hold the owner's executors until they are back.
	if len(to)+len(conf.ComponentChanges(to)) == 0 {
		c.Stamp = ""
	}
	if tuning.Search.Open() {
		tuning.Search.Restarts += restarts
	}
}

func (r round) advanceRetune(a *state.Action, t *scheduler.Topology) {
	tuning, conf := r.rec.Tuning(t.ID), r.Conf(t)
	switch {
	case tuning == nil || conf == nil:
		r.end(a, state.Abandoned, "Its settings are no longer known.")
	case a.Last().Stage == state.Checking:
		r.checkTrial(a, t, tuning)
	case !a.Retune.Restarts:
		tuning.Live = a.Retune.To.Only(knob.IsLive)
		r.arrive(a, t, tuning, "Its workers take the values as they run.")
	case t.Rebalancing:
		t.OwnResize = conf.Stamp == a.Retune.Stamp
		r.keepSpoutsStopped(t)
	case conf.Stamp == a.Retune.Stamp:
		tuning.Live = a.Retune.To.Only(knob.IsLive)
		r.awaitRestarts(a, t, tuning)
	default:
		r.awaitRebalance(a, t)
	}
}

// awaitRestarts is for the time in which each supervisor finds the new conf, when its own timer next runs out.
func (r round) awaitRestarts(a *state.Action, t *scheduler.Topology, tuning *state.Tuning) {
	a.Retune.Shown = cmp.Or(a.Retune.Shown, r.after(0))
	var failure string
	reported := r.reported(a.ActionID, a.Last().Stage)
	if reported != nil {
		failure = reported.reason
	} else if r.Now.Sub(a.Retune.Shown) > r.Config.Scaling.Timeout {
		failure = "Not all its workers were seen to start with the new settings."
	}
	trouble := cmp.Or(r.crashes(t), failure)
	switch {
	case r.Measured(t).Dials.AllFrom(a.Retune.Stamp) && len(r.Conf(t).ComponentChanges(a.Retune.To)) == 0:
		if r.rec.SpoutStop(t.ID) == nil {
			r.arrive(a, t, tuning, "Every worker has started anew.")
		}
	case trouble != "" && a.Retune.Trial:
		r.keepSpoutsStopped(t)
		r.reject(a, t, tuning, harmful, trouble)
	case failure != "":
		r.setBack(a, state.Abandoned, trouble)
	default:
		r.keepSpoutsStopped(t)
	}
}

func (r round) keepSpoutsStopped(t *scheduler.Topology) {
	if r.rec.SpoutStop(t.ID) != nil {
		r.mayStopWorkers(t)
	}
}

func (r round) arrive(a *state.Action, t *scheduler.Topology, tuning *state.Tuning, reason string) {
	switch {
	case !tuning.Restored.IsZero() && len(a.Retune.To) > 0:
		r.goBack(a, t, tuning, restoredMeanwhile)
	case a.Retune.Trial:
		r.step(a, state.Checking, reason+" It is judged once they have settled.")
	case !tuning.Restored.IsZero():
		r.endRetune(a, state.Kept, reason+" It has its owner's values again.")
	case a.Last().Stage == state.Reverting:
		r.endRetune(a, state.Reverted, reason+" It has the best setting so far again.")
	default:
		r.endRetune(a, state.Kept, reason+" It has the best setting that was found.")
	}
}

const restoredMeanwhile = "The admin had the owner's values put back."

func (r round) goBack(a *state.Action, t *scheduler.Topology, tuning *state.Tuning, reason string) {
	a.Retune.Trial = false
	r.aim(a.Retune, t, tuning, tuning.Best, fmt.Sprint(a.ActionID, ".", len(a.Steps)))
	r.step(a, state.Reverting, reason)
}

// endRetune starts no cooldown, because a search is bounded by its restarts.
func (r round) endRetune(a *state.Action, stage state.Stage, reason string) {
	a.Until = r.after(0)
	r.step(a, stage, reason)
}

// retune changes the conf, and the executors and requests only once every worker runs with that. In one rebalance,
// a supervisor could stop a worker for the new conf just as it starts for the new executors. Storm then loses track of
// that process, which goes on with the old conf and holds the port.
func (j *job) retune(ctx context.Context, a *state.Action) error {
	t := j.topology(a.Topology)
	if t == nil {
		return nil
	}
	conf := j.Conf(t)
	if conf == nil {
		return nil
	}
	// The conf may have changed since the guards saw it.
	err := conf.Check(a.Retune.To)
	components := conf.ComponentChanges(a.Retune.To)
	switch {
	case err != nil:
		j.giveUp("That setting is not safe: %v.", err)
	case conf.Stamp != a.Retune.Stamp:
		return j.rebalanceTo(ctx, a, nimbusclient.Resize{Conf: conf.Overrides(a.Retune.To, a.Retune.Stamp)},
			"the new settings")
	case len(components) > 0 && j.Measured(t).Dials.AllFrom(conf.Stamp):
		resize := nimbusclient.Resize{
			CPUPercent: components.ByComponent(knob.CPU), OnHeapMB: components.ByComponent(knob.Heap),
			Executors: map[string]int{},
		}
		for id, executors := range components.ByComponent(knob.Executors) {
			resize.Executors[id] = int(executors)
		}
		return j.rebalanceTo(ctx, a, resize, "the new executors and requests")
	}
	return nil
}
