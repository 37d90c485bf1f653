package httpapi

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/policy/tune"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

func (s *Server) tuning(nameOrID string) (api.Tuning, *action.Refusal) {
	v, t, refusal := s.running(nameOrID)
	if refusal != nil {
		return api.Tuning{}, refusal
	}
	all, last := s.verdicts(), policy.Verdict{Tuning: &policy.Tuning{}}
	for _, verdict := range all.of[t.ID] {
		if verdict.Tuning != nil {
			last = verdict
		}
	}
	return *describeTuning(v, t, last, all), nil
}

// tune shows what a search would begin with, and orders one, or the owner's values, if the request says so.
func (s *Server) tune(r *http.Request, request api.TuneRequest) (api.Tuning, *action.Refusal) {
	v, t, refusal := s.running(r.PathValue("topology"))
	if refusal != nil {
		return api.Tuning{}, refusal
	}
	verdict := policy.Verdict{Tuning: &policy.Tuning{}}
	p := action.Proposal{Policy: tune.Name, Topology: t.ID, Change: action.RestoreTuning{}}
	reason := "The admin had the owner's values put back."
	if !request.Restore {
		p.Change, reason = action.AllowTuning{Override: true}, "The admin let tuning act on it."
		verdict = s.Tuner.Preview(policy.NewReview(v, s.Path.Record(), s.Now), *t)
	}
	refusal = s.command(v, request.Apply, p, "%s", reason)
	if refusal == nil && !request.Restore && cmp.Or(s.Path.Record().Tuning(t.ID), &state.Tuning{}).Search.Open() {
		return s.tuning(t.ID)
	}
	return *describeTuning(v, t, verdict, s.verdicts()), refusal
}

func describeTuning(v action.View, t *scheduler.Topology, verdict policy.Verdict, all verdicts) *api.Tuning {
	tuning := cmp.Or(all.rec.Tuning(t.ID), &state.Tuning{})
	stored, found := cmp.Or(all.stored.Tuning(t.ID), &state.Tuning{}), verdict.Tuning
	own := t.Settings
	tuning.ApplyTo(&own)
	view := &api.Tuning{
		Topology: t.Name, Mode: own.Tune, Wastes: found.Wastes, MostRestarts: tune.MostRestarts,
		// The state says what has become of an order.
		Reasons: slices.DeleteFunc(slices.Clone(verdict.Reasons),
			func(reason string) bool { return reason == policy.Ordered }),
		Pending: !stored.Allowed.Equal(tuning.Allowed) || !stored.Restored.Equal(tuning.Restored),
		Window:  v.Measured(t).Dials.Window(), Search: describeSearch(&tuning.Search),
	}
	if verdict.Mode != "" && verdict.Mode != own.Tune {
		// No review has seen the admin's word yet.
		view.Reasons = nil
	}
	last := all.rec.LastAction(t.Name)
	if last != nil && last.Retune != nil {
		view.Action = new(describeAction(all.stored, last))
	}
	view.State = tuningState(own.Tune, tuning, view.Action != nil && last.Open())
	if view.State == api.Tuned && stored.Search.Open() {
		view.State = api.Searching
	}
	if own.Tune == scheduler.Act && !v.Validates {
		view.Reasons = append(view.Reasons, "It has no pending window, and its next submission will not "+
			"start tuned: that takes stormvane.tune: act, and `stormvane install` after setting it.")
	}
	conf := v.Conf(t)
	if conf == nil {
		return view
	}
	changed := conf.Changed(tuning.Live)
	present := conf.Owners.With(changed)
	view.Changed, view.Requests = describeChanges(conf.Owners, changed), describeChanges(present, found.Requests)
	if view.Requests != nil {
		view.PeaksSince = found.PeaksSince
	}
	if found.Next != nil {
		view.Next = describeChanges(present, conf.Owners.With(found.Next))
		view.Benefit, view.Restarts = found.Benefit(), found.Restarts
	}
	for _, key := range changed.Keys() {
		if !knob.OfComponent(key) {
			view.Conf = append(view.Conf, key+": "+changed[key])
		}
	}
	return view
}

func tuningState(mode scheduler.Mode, tuning *state.Tuning, actionOpen bool) api.TuningState {
	switch {
	case !tuning.Restored.IsZero() && actionOpen:
		return api.Restoring
	case !tuning.Restored.IsZero():
		return api.Restored
	case actionOpen || mode == scheduler.Act && tuning.Search.Open():
		return api.Searching
	case mode != scheduler.Act:
		return api.Untuned
	case len(tuning.Searched) == 0:
		return api.Unjudged
	default:
		return api.Tuned
	}
}

func describeChanges(from, to knob.Setting) (changes []api.Change) {
	for _, key := range to.Beyond(from).Keys() {
		changes = append(changes, api.Change{Setting: knob.Title(key), From: from[key], To: to[key]})
	}
	return changes
}

func describeSearch(s *state.Search) *api.Search {
	if s.Began.IsZero() {
		return nil
	}
	describe := func(f state.Figures) api.Figures {
		return api.Figures{Rate: f.Rate, Cores: f.Cores, LatencyMillis: f.LatencyMillis, P99Millis: f.P99Millis}
	}
	return &api.Search{
		Saturated: s.Load == state.Saturated, Began: s.Began, Ended: s.Ended, Trials: s.Tried, Restarts: s.Restarts,
		Before: describe(s.Before), After: describe(s.After),
	}
}
