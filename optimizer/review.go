package optimizer

import (
	"cmp"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/journal"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/improve"
)

// review is what relocation last made of a topology.
type review struct {
	time     time.Time
	proposal scheduler.Proposal
	// confirmed means that the review before proposed a change too.
	confirmed bool
	// journaled is when advice on the topology last went into the history.
	journaled time.Time
}

const (
	// A topology is reviewed once in so many intervals, so that two reviews rest on mostly different measurements.
	reviewIntervals = 4
	// reviewShare of an interval is all that reviews may take. On a large cluster, topologies take turns.
	reviewShare  = 0.05
	advicePeriod = 6 * time.Hour
)

// review asks the policies about each topology that is ready and due, and hands what it proposes to the action path.
func (o *Optimizer) review(round *lastRound, picture *telemetry.Picture, rec *record.Record) {
	s, now := round.snapshot, picture.Time
	guards := actions.Round{Snapshot: s, Picture: picture, Control: round.config.Control, Now: now}
	var policy scheduler.Policy = improve.Policy{MinGain: round.config.MinGainPercent / 100}
	var cluster *scheduler.Review
	timeUp := o.options.Now().Add(time.Duration(reviewShare * float64(round.config.Interval)))
	var proposals []proposal
	topologies, advice := o.loop.longestUnreviewed(s), map[string]*api.Advice{}
	for _, t := range topologies {
		r := o.loop.reviews[t.ID]
		if t.Settings.Relocate == scheduler.Off || o.leading(now) == nil {
			*r = review{}
			continue
		}
		reason := relocationUnready(guards, rec, t)
		mayRegain := t.LackingWorkers(s.Settings) > 0 && guards.RegainUnready(rec, t) == ""
		if reason != "" && !mayRegain {
			*r = review{journaled: r.journaled}
		} else if now.Sub(r.time) >= reviewIntervals*round.config.Interval && o.options.Now().Before(timeUp) {
			if cluster == nil {
				cluster = scheduler.NewReview(s)
			}
			var found scheduler.Proposal
			observed := picture.Of(t.ID, now).Observation
			situation := scheduler.Situation{Review: cluster, Topology: t, Observation: observed}
			if mayRegain {
				found = improve.Regain{}.Propose(situation)
			}
			if found.Rearrangement == nil && reason == "" {
				found = policy.Propose(situation)
			}
			r.take(found, now)
		}
		if reason != "" && addedWorkers(r.proposal) == 0 {
			// The time stays, so that a topology which finds no slot is not reviewed in every pass.
			r.proposal, r.confirmed = scheduler.Proposal{Reasons: []string{reason}}, false
			reasons := withGivenUp(rec, t, []string{reason})
			advice[t.ID] = &api.Advice{Policy: improve.Name, Mode: t.Settings.Relocate, Time: now, Reasons: reasons}
			continue
		}
		if !r.time.IsZero() {
			advice[t.ID] = o.advise(guards, t, r)
			advice[t.ID].Reasons = withGivenUp(rec, t, advice[t.ID].Reasons)
		}
		if r.confirmed && r.proposal.Rearrangement != nil && t.Settings.Relocate == scheduler.Advise {
			proposals = append(proposals, proposeRelocation(s, t, r))
		}
	}
	o.advised(improve.Name, proposals)
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.advice = advice
}

func relocationUnready(guards actions.Round, rec *record.Record, t *scheduler.Topology) string {
	reason := cmp.Or(t.Unmeasurable(), guards.Unready(rec, t))
	// Evening out would spread over the nodes what consolidation has just gathered.
	consolidates := guards.Control.Consolidation.Mode == scheduler.Act
	if reason == "" && consolidates && !guards.Picture.Of(t.ID, guards.Now).Steady.Busy {
		return "It keeps up with its input, and consolidation looks after its nodes."
	}
	return reason
}

// take counts a proposal as confirmed only by one of the same policy.
func (r *review) take(found scheduler.Proposal, now time.Time) {
	samePolicy := (addedWorkers(found) > 0) == (addedWorkers(r.proposal) > 0)
	r.time, r.proposal, r.confirmed = now, found, r.proposal.Rearrangement != nil && samePolicy
}

// longestUnreviewed also forgets the topologies that are gone.
func (l *loop) longestUnreviewed(s *scheduler.Snapshot) (topologies []*scheduler.Topology) {
	known := l.reviews
	l.reviews = make(map[string]*review, len(s.Topologies))
	for i := range s.Topologies {
		t := &s.Topologies[i]
		topologies, l.reviews[t.ID] = append(topologies, t), cmp.Or(known[t.ID], &review{})
	}
	slices.SortStableFunc(topologies, func(a, b *scheduler.Topology) int { return l.reviews[a.ID].time.Compare(l.reviews[b.ID].time) })
	return topologies
}

func (o *Optimizer) advise(guards actions.Round, t *scheduler.Topology, r *review) *api.Advice {
	s, p := guards.Snapshot, r.proposal
	advice := &api.Advice{Policy: improve.Name, Mode: t.Settings.Relocate, Time: r.time, Gain: p.Gain, Reasons: p.Reasons}
	if p.Rearrangement == nil {
		return advice
	}
	advice.From, advice.To = api.DescribeWorkers(s, t, p.Rearrangement.From), api.DescribeWorkers(s, t, p.Rearrangement.To)
	guard, start := pathOf(p)
	advice.Reasons = append(slices.Clip(p.Reasons), o.orders.propose(guards, t, r.confirmed, guard, start))
	if r.confirmed && t.Settings.Relocate == scheduler.Advise && guards.Now.Sub(r.journaled) > advicePeriod {
		const event = "advised"
		r.journaled = guards.Now
		o.remember(api.Entry{
			Key: journal.Key(event, t.ID, r.time), Time: r.time, Topology: t.Name, TopologyID: t.ID, Event: event,
			From: api.Addresses(s, p.Rearrangement.From), To: api.Addresses(s, p.Rearrangement.To), Reasons: advice.Reasons,
		})
	}
	return advice
}
