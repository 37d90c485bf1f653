package tune

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// longestWindowSearch is how long the end of a search waits for the window, so as to show what both have brought.
const longestWindowSearch = 4 * time.Minute

// review is one look at one topology.
type review struct {
	*policy.Review
	policy.Verdict
	t      *scheduler.Topology
	kept   *topology
	tuning state.Tuning
	conf   *knob.Conf
	// changed is what differs from the owner's values now.
	changed knob.Setting
	o       *scheduler.Observation
	now     *state.Figures
}

func newReview(r *policy.Review, t *scheduler.Topology, kept *topology) *review {
	return &review{
		Review: r.For(t), Verdict: policy.Verdict{Topology: t, Time: r.Now, Tuning: &policy.Tuning{}},
		t: t, kept: kept, tuning: *cmp.Or(r.Record.Tuning(t.ID), &state.Tuning{}), conf: r.Conf(t),
	}
}

func (r *review) say(format string, args ...any) {
	r.Reasons = append(r.Reasons, fmt.Sprintf(format, args...))
}

// sayOnce is for a reason that several levers or trials may meet.
func (r *review) sayOnce(reason string) {
	if !slices.Contains(r.Reasons, reason) {
		r.Reasons = append(r.Reasons, reason)
	}
}

func (r *review) propose(change action.Change, reasons ...string) *policy.Advice {
	proposal := action.Proposal{Topology: r.t.ID, Change: change, Reasons: reasons, Confirmed: true}
	r.Advice = []policy.Advice{{Proposal: proposal}}
	return &r.Advice[0]
}

func (r *review) judge() policy.Verdict {
	unready := r.unready()
	if unready != "" {
		r.say("%s", unready)
		return r.Verdict
	}
	r.Tuning.Load, r.Tuning.Requests = r.now.Load, r.kept.peaks.requests(r.t, r.Snapshot.Settings)
	r.Tuning.PeaksSince, r.Tuning.Wastes = r.kept.peaks.since, r.wastes()
	acts, search := r.t.Settings.Tune == scheduler.Act, &r.tuning.Search
	switch {
	case acts && search.Open():
		r.goOn()
	case acts && r.dangerOfBatches() != "":
		r.endBatches()
	case slices.Contains(r.tuning.Searched, r.now.Load):
		r.say("Its search for this kind of load has ended, so it stays as it is.")
		r.noteRequests()
	default:
		r.begin(acts)
	}
	return r.Verdict
}

func (r *review) unready() string {
	refusal := cmp.Or(r.Untunable(r.t), r.Unready(r.Record, r.t))
	measured := r.Measured(r.t)
	switch {
	case !r.tuning.Restored.IsZero():
		return "The admin had its owner's values put back. `stormvane tune " + r.t.Name + " --apply` tunes it again."
	case refusal != nil:
		return refusal.Text
	case measured.Dials == nil:
		return "Tuning needs the metrics plugin of this release in each of its workers."
	case len(measured.Dials.Stamps) > 1:
		return "Its workers did not all start with the same settings."
	}
	// What came before an action's end may be of another setting.
	last := cmp.Or(r.Record.LastAction(r.t.Name), &state.Action{})
	since := last.Last().Time
	if last.Retune != nil && last.Last().Stage == state.Kept && last.Retune.Trial {
		since = last.Steps[len(last.Steps)-2].Time
	}
	r.o, r.now = measured.Observation, measured.FiguresSince(since.Add(r.Config.Interval))
	r.changed = r.conf.Changed(r.tuning.Live)
	if r.now == nil {
		return "It has not been measured for long enough at a steady rate."
	}
	return ""
}

// begin is before a search.
func (r *review) begin(acts bool) {
	r.tuning.Best = r.changed
	r.tuning.Search = state.Search{Load: r.now.Load, Before: *r.now, Gain: 1}
	next := r.nextTrial()
	switch {
	case acts:
		r.kept.exhausted = time.Time{}
		r.propose(action.BeginSearch{Before: *r.now}, "A search begins.")
	case next == nil:
		r.say("No setting promises a clear gain.")
	default:
		r.say("A search for better settings is advised.")
		advice := r.propose(action.AllowTuning{}, r.Tuning.Wastes...)
		advice.Summary = "Tune it, beginning with " + r.describe(next.setting) + "."
		advice.Benefit, advice.Restarts = r.Tuning.Benefit(), len(r.t.Workers)
		if r.now.Load == state.Saturated {
			advice.Gain = r.Tuning.Gain - 1
		}
	}
}

// goOn takes a search's next step.
func (r *review) goOn() {
	var next *trial
	atBest, search := maps.Equal(r.changed, r.tuning.Best), &r.tuning.Search
	if r.changedByHand() {
		r.propose(action.EndSearch{After: *r.now}, "Somebody else has changed its settings, and that is never undone.")
		return
	}
	if r.now.Load == search.Load && r.kept.exhausted.IsZero() {
		next = r.nextTrial()
	}
	switch {
	case next != nil:
		change := action.Retune{To: next.setting, Trial: true}
		if atBest {
			change.Best = r.now
		}
		r.propose(change, fmt.Sprintf("Trial %d: %s.", search.Tried+1, r.describe(next.setting)), r.Tuning.Benefit())
	case !atBest:
		r.propose(action.Retune{To: r.tuning.Best}, "It goes back to the best setting: "+r.describe(r.tuning.Best)+".")
	case r.kept.exhausted.IsZero():
		r.kept.exhausted = r.Now
		r.say("Nothing is left to try.")
	case !r.kept.window.settled() && r.Now.Sub(r.kept.exhausted) < longestWindowSearch:
		r.say("Its pending window is finding its size.")
	default:
		// The figures are to be of the window as it is now.
		after := r.Measured(r.t).FiguresSince(r.kept.window.rested)
		if after == nil && r.Now.Sub(r.kept.exhausted) < 2*longestWindowSearch {
			r.say("Its result is being measured.")
			return
		}
		r.propose(action.EndSearch{After: *cmp.Or(after, r.now)}, "The search ends.")
	}
}

// changedByHand says whether something that the search has changed has a value that it never gave it.
func (r *review) changedByHand() bool {
	foreign := r.changed.Beyond(r.tuning.Best)
	for _, t := range r.tuning.Search.Trials {
		foreign = foreign.Beyond(t.Setting)
	}
	last := r.Record.LastAction(r.t.Name)
	if last != nil && last.Retune != nil {
		foreign = foreign.Beyond(last.Retune.To)
	}
	return len(foreign) > 0
}

func (r *review) describe(to knob.Setting) string {
	return r.conf.Owners.With(to).Changes(r.conf.Owners.With(r.changed))
}

// dangerOfBatches names what has changed since they were chosen, or is empty.
func (r *review) dangerOfBatches() string {
	if r.changed[knob.ProducerBatch]+r.changed[knob.TransferBatch] == "" {
		return ""
	}
	if hasHelpers(r.o) {
		return "A bolt's own thread has begun to emit, and Storm never flushes the batches of such a thread."
	}
	err := r.conf.Check(r.changed)
	if err != nil {
		return fmt.Sprintf("Its batches are no longer safe: %v.", err)
	}
	return ""
}

func (r *review) endBatches() {
	without := r.changed.Only(func(key string) bool { return key != knob.ProducerBatch && key != knob.TransferBatch })
	r.propose(action.Retune{To: without}, r.dangerOfBatches())
}
