// Package autoscale is the policy that sizes topologies. It finds out what holds one back, asks its scaler,
// and lets through as much of the answer as is safe.
package autoscale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/scheduler"
)

// Name is the policy's.
const Name = "autoscale"

// Policy implements [policy.Policy].
type Policy struct {
	// Scalers returns those that are installed now, by name.
	Scalers func() map[string]scheduler.Scaler

	mutex sync.Mutex
	// known is by topology id, and is only ever replaced.
	known map[string]topology
}

// topology is what is kept of one between reviews.
type topology struct {
	watch   watch
	verdict policy.Verdict
	// reviewed is when its scaler was last asked.
	reviewed time.Time
}

// Name implements [policy.Policy].
func (*Policy) Name() string { return Name }

// Mode implements [policy.Policy].
func (*Policy) Mode(_ *settings.Control, t *scheduler.Topology) scheduler.Mode {
	return t.Settings.Scaling.Mode
}

// Review gives each topology its reading, and sizes as many as there is time for.
func (p *Policy) Review(r *policy.Review) (verdicts []policy.Verdict) {
	all, timeUp := map[string]topology{}, r.Timer()
	for _, t := range r.InTurn(p, func(id string) time.Time { return p.known[id].reviewed }) {
		one := p.known[t.ID]
		one.watch.observe(t, r.Measurements.SeenBy(t.Owner))
		if unready(r, t, &one.watch) != "" {
			one.verdict = p.judge(r, t, &one.watch)
		} else if !timeUp() {
			one.verdict, one.reviewed = p.judge(r, t, &one.watch), r.Now
		}
		all[t.ID] = one
		if one.verdict.Topology != nil {
			verdicts = append(verdicts, one.verdict)
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.known = all
	return verdicts
}

// Preview is the verdict under the goal that the review's record holds. It changes nothing, and any goroutine may ask.
func (p *Policy) Preview(r *policy.Review, t scheduler.Topology) policy.Verdict {
	r.Record.Scaling(t.Name).Goal.ApplyTo(&t.Settings.Scaling)
	p.mutex.Lock()
	w := p.known[t.ID].watch
	p.mutex.Unlock()
	v := p.judge(r, &t, &w)
	v.Mode = t.Settings.Scaling.Mode
	return v
}

func unready(r *policy.Review, t *scheduler.Topology, w *watch) string {
	refusal := r.Unsizable(r.Record, t)
	switch {
	case refusal != nil:
		return refusal.Text
	case !w.ready(t):
		return "It has not been measured for long enough at its present size."
	default:
		return ""
	}
}

func (p *Policy) judge(r *policy.Review, t *scheduler.Topology, w *watch) policy.Verdict {
	size := &policy.Size{Scaler: cmp.Or(t.Settings.Scaling.Policy, r.Config.Scaling.Policy)}
	v := policy.Verdict{Topology: t, Time: r.Now, Size: size, Reasons: []string{unready(r, t, w)}}
	if v.Reasons[0] != "" {
		return v
	}
	scalers := p.Scalers()
	if scalers[size.Scaler] == nil {
		v.Reasons[0] = fmt.Sprintf("Nothing changes, because its scaling policy is not one of %s.",
			strings.Join(slices.Sorted(maps.Keys(scalers)), ", "))
		return v
	}
	return reviewSize(r.For(t), v, w, scalers[size.Scaler])
}
