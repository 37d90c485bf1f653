// Package relocate is the policy that moves a topology's workers where it does better, and regains those that it lacks.
package relocate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/improve"
)

// A topology is searched once in so many intervals, so that two searches rest on mostly different measurements.
const searchIntervals = 4

// Policy implements [policy.Policy]. Its zero value is ready.
type Policy struct {
	// searches is by topology id.
	searches map[string]search
}

// search is a topology's last.
type search struct {
	improve.Result
	time time.Time
	// regains means that it adds workers, and confirmed that the search before found a change of the same kind.
	regains, confirmed bool
	// slowHost, if set, is the one that it leaves.
	slowHost string
}

// Name implements [policy.Policy].
func (*Policy) Name() string { return "relocate" }

// Mode implements [policy.Policy].
func (*Policy) Mode(_ *settings.Control, t *scheduler.Topology) scheduler.Mode {
	return t.Settings.Relocate
}

// Review implements [policy.Policy].
func (p *Policy) Review(r *policy.Review) (verdicts []policy.Verdict) {
	known, timeUp, evening := p.searches, r.Timer(), p.evenOut(r)
	p.searches = map[string]search{}
	if r.Resumed {
		known = nil
	}
	for _, t := range r.InTurn(p, func(id string) time.Time { return known[id].time }) {
		last, reason, givenUp := known[t.ID], unready(r, t), action.RegainGivenUp(r.Record, t)
		mayRegain := t.LackingWorkers(r.Snapshot.Settings) > 0 &&
			cmp.Or(givenUp, r.Untouchable(r.Record, t), r.Crashing(t)) == nil
		if reason != "" && !mayRegain {
			last = search{}
		} else if r.Now.Sub(last.time) >= searchIntervals*r.Config.Interval && !timeUp() {
			last = last.next(r.For(t), t, mayRegain, reason == "")
		}
		v := last.verdict(r, t)
		if reason != "" && !last.regains {
			// The time stays, so that a topology which finds no slot is not searched in every pass.
			last, v = search{time: last.time}, policy.Verdict{Topology: t, Time: r.Now, Reasons: []string{reason}}
		}
		if evening[t.ID] != nil && !last.regains && last.slowHost == "" {
			v = evenVerdict(r, t, evening[t.ID])
		}
		if givenUp != nil {
			v.Reasons = append([]string{givenUp.Text}, v.Reasons...)
		}
		p.searches[t.ID] = last
		if !v.Time.IsZero() {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

func unready(r *policy.Review, t *scheduler.Topology) string {
	refusal := r.Unready(r.Record, t)
	switch {
	case refusal != nil:
		return refusal.Text
	case r.Config.Consolidation.Mode == scheduler.Act && !r.Measured(t).Steady.Busy:
		// Evening out would spread over the nodes what consolidation has just gathered.
		return "It keeps up with its input, and consolidation looks after its nodes."
	default:
		return ""
	}
}

func (last search) next(r *policy.Review, t *scheduler.Topology, mayRegain, mayRelocate bool) search {
	s := search{time: r.Now}
	if mayRegain {
		s.Result = improve.Regain(r.Cluster(), t)
		s.regains = s.Rearrangement != nil
	}
	if !s.regains && mayRelocate {
		s.Result, s.slowHost = relocate(r, t)
	}
	s.confirmed = last.Rearrangement != nil && last.regains == s.regains && last.slowHost == s.slowHost
	return s
}

// relocate puts a slow host before the model, to which a tuple costs the same everywhere. Only the plugin can tell
// such a host from one that lacks CPU, so without it the model comes first.
func relocate(r *policy.Review, t *scheduler.Topology) (s improve.Result, slowHost string) {
	o, slow := r.Measured(t).Observation, r.SlowHost(t)
	var move *action.Move
	var reasons []string
	if slow != nil {
		var reason string
		move, reason = r.Leave(t, slow)
		reasons = []string{r.DescribeSlowness(t, slow), reason}
	}
	if move == nil || o.Source != scheduler.FromPlugin {
		s = improve.Relocate(r.Cluster(), t, o.Busy(), r.Config.MinGainPercent/100)
	}
	switch {
	case s.Rearrangement != nil:
	case move == nil:
		s.Reasons = append(reasons, s.Reasons...)
	default:
		return improve.Result{Rearrangement: &move.Rearrangement, Gain: move.Gain, Reasons: reasons}, move.SlowHost
	}
	return s, ""
}

func (last search) verdict(r *policy.Review, t *scheduler.Topology) policy.Verdict {
	v := policy.Verdict{Topology: t, Time: last.time, Reasons: last.Reasons}
	if last.Rearrangement == nil {
		return v
	}
	move := action.Move{Rearrangement: *last.Rearrangement, Gain: last.Gain, SlowHost: last.slowHost}
	advice := r.MoveAdvice(move, last.Reasons)
	advice.Confirmed, advice.Benefit = last.confirmed, fmt.Sprintf("It could sustain %.0f%% more.", 100*last.Gain)
	if last.regains {
		advice.Benefit = fmt.Sprintf("It would have %d of the %d workers that it asks for.",
			len(t.Workers)+move.Added(), t.RequestedWorkers)
		advice.Command = r.RebalanceCommand(t, t.Size())
	}
	v.Advice = []policy.Advice{advice}
	return v
}
