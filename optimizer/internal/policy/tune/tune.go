// Package tune is the policy that gets more work from the same machines, by a topology's waits, its pending window,
// and trials of the settings that need a restart.
package tune

import (
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/scheduler"
)

// Name is the policy's.
const Name = "tune"

// Policy implements [policy.Policy]. Its zero value is ready.
type Policy struct {
	mutex sync.Mutex
	// known is by topology id, and is only ever replaced.
	known map[string]topology
	// expires is when this Nimbus may have lost the lead.
	expires time.Time
}

// topology is what is kept of one between reviews. Losing it does no harm.
type topology struct {
	window  window
	peaks   peaks
	verdict policy.Verdict
	// orders is nil while the workers are to go on with what they have.
	orders *exchange.Orders
	// busy is when it last had no time to spare, and exhausted since when its search has had nothing left to try.
	busy, exhausted time.Time
}

// Name implements [policy.Policy].
func (*Policy) Name() string { return Name }

// Mode implements [policy.Policy].
func (*Policy) Mode(_ *settings.Control, t *scheduler.Topology) scheduler.Mode {
	return t.Settings.Tune
}

// Review renews each topology's orders, and takes as many searches a step further as there is time for.
func (p *Policy) Review(r *policy.Review) (verdicts []policy.Verdict) {
	known, all, timeUp := p.known, map[string]topology{}, r.Timer()
	if r.Resumed {
		known = nil
	}
	for _, t := range r.InTurn(p, func(id string) time.Time { return known[id].verdict.Time }) {
		one := known[t.ID]
		one.peaks = one.peaks.with(t, r.Measured(t), r.Now)
		if !timeUp() {
			one.verdict = newReview(r, t, &one).judge()
		}
		one.orders = one.order(r, t)
		all[t.ID] = one
		if one.verdict.Topology != nil {
			verdicts = append(verdicts, one.verdict)
		}
	}
	const intervals = 3
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.known, p.expires = all, r.Now.Add(intervals*r.Config.Interval)
	return verdicts
}

// Preview is what a search would begin with now, were the admin to order one. Any goroutine may ask.
func (p *Policy) Preview(r *policy.Review, t scheduler.Topology) policy.Verdict {
	p.mutex.Lock()
	one := p.known[t.ID]
	p.mutex.Unlock()
	t.Settings.Tune, t.Settings.TuneOverride = scheduler.Advise, true
	review := newReview(r, &t, &one)
	review.tuning.Searched, review.tuning.Restored = nil, time.Time{}
	return review.judge()
}

// Orders are those for the workers of the topology with the id, or nil if they are unknown. Any goroutine may ask.
func (p *Policy) Orders(id string, now time.Time) *exchange.Orders {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if now.After(p.expires) {
		return nil
	}
	one, isOn := p.known[id]
	if !isOn {
		return &exchange.Orders{}
	}
	return one.orders
}
