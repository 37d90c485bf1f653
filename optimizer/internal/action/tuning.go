package action

// These changes are to what the record knows of a topology's tuning. Only a restoring may open an action.

import (
	"cmp"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// AllowTuning lets it act on the topology, and search afresh. Override includes what the owner has set.
type AllowTuning struct{ Override bool }

func (AllowTuning) refusal(r request) *Refusal {
	return cmp.Or(r.onlyAdvice(", or `stormvane tune "+r.t.Name+" --apply`"), r.Untunable(r.t), r.Duplicate(r.t))
}

func (c AllowTuning) apply(r request) {
	tuning := r.ensureTuning()
	tuning.Allowed, tuning.Override, tuning.Restored, tuning.Searched = r.Now.UTC(), c.Override, time.Time{}, nil
}

// Untunable says why the topology cannot be tuned at all.
func (v View) Untunable(t *scheduler.Topology) *Refusal {
	return cmp.Or(
		refuseIf(t.Settings.Pinned, Forbidden, "It is pinned."),
		refuseIf(t.IsTrial(), Forbidden, "It is a trial of `stormvane profile`."),
		refuseIf(len(v.Tunables[t.ID]) == 0, Forbidden,
			"The shim in Nimbus is of an earlier release, which does not show its settings: restart Nimbus."),
	)
}

// RestoreTuning puts the owner's values back, forgets what was found, and leaves the topology alone from then on.
type RestoreTuning struct{}

func (RestoreTuning) refusal(r request) *Refusal {
	last := r.rec.LastAction(r.t.Name)
	if last != nil && last.Open() && last.Retune != nil {
		return r.paused()
	}
	refusal := cmp.Or(r.Untunable(r.t), r.Untouchable(r.rec, r.t), r.paused())
	if refusal != nil {
		return refusal
	}
	return r.mayChangeConf(r.Conf(r.t).Restarts(nil) > 0)
}

// apply leaves it to an open action of tuning to go back, since that may have a rebalance under way.
func (RestoreTuning) apply(r request) {
	tuning, conf, last := r.ensureTuning(), r.Conf(r.t), r.rec.LastAction(r.t.Name)
	*tuning = state.Tuning{
		Name: tuning.Name, Owner: tuning.Owner, Components: tuning.Components, Topology: tuning.Topology,
		Live: tuning.Live, Restored: r.Now.UTC(),
	}
	if last != nil && last.Open() {
		last.Approved = last.Approved || last.Retune != nil
	} else if len(conf.Changed(tuning.Live)) > 0 {
		Retune{}.apply(r)
	}
}

// BeginSearch takes the present setting for the best so far.
type BeginSearch struct{ Before state.Figures }

func (BeginSearch) refusal(r request) *Refusal {
	return cmp.Or(r.outdated(true), r.onlyAdvice(""), r.paused())
}

func (c BeginSearch) apply(r request) {
	tuning, conf := r.ensureTuning(), r.Conf(r.t)
	tuning.Search = state.Search{Load: c.Before.Load, Began: r.Now.UTC(), Before: c.Before, After: c.Before, Gain: 1}
	tuning.KeepAsBest(conf.Changed(tuning.Live), conf)
	tuning.Search.Start = tuning.Best
}

// EndSearch takes the present setting for the best. After is what the topology does with that.
type EndSearch struct{ After state.Figures }

func (EndSearch) refusal(r request) *Refusal { return cmp.Or(r.outdated(true), r.onlyAdvice("")) }

func (c EndSearch) apply(r request) {
	tuning, conf := r.ensureTuning(), r.Conf(r.t)
	// The history has the trials, and the record has little room.
	search := &tuning.Search
	search.Ended, search.After, search.Start, search.Trials = r.Now.UTC(), c.After, nil, nil
	tuning.KeepAsBest(conf.Changed(tuning.Live), conf)
	tuning.Searched, tuning.Earlier = append(slices.Clip(tuning.Searched), tuning.Search.Load), nil
}

// NoteRequests keeps them for the next submission.
type NoteRequests knob.Setting

func (NoteRequests) refusal(r request) *Refusal { return r.onlyAdvice("") }

func (c NoteRequests) apply(r request) {
	tuning := r.ensureTuning()
	tuning.Requests = knob.Setting(c)
	tuning.KeepAsBest(tuning.Best, r.Conf(r.t))
}

// ensureTuning's result is valid until the next is added.
func (r request) ensureTuning() *state.Tuning {
	if r.rec.Tuning(r.t.ID) == nil {
		r.rec.Tunings = append(r.rec.Tunings, state.Tuning{
			Name: r.t.FirstName(), Owner: r.t.Owner, Components: submittedComponents(r.t), Topology: r.t.ID,
		})
	}
	return r.rec.Tuning(r.t.ID)
}
