// Package consolidate is the policy that classifies nodes by the load that is forecast for them.
// It proposes moves off the overloaded ones, hosts to empty and release, and hosts to wake.
package consolidate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// Name is the policy's.
const Name = "consolidate"

// Policy implements [policy.Policy]. Its zero value is ready.
type Policy struct {
	last policy.Verdict
	next time.Time
	// wanted holds, for each host and topology that the last review wanted to change, since when every review has.
	wanted map[string]time.Time
}

// Name implements [policy.Policy].
func (*Policy) Name() string { return Name }

// Mode implements [policy.Policy].
func (*Policy) Mode(c *settings.Control, _ *scheduler.Topology) scheduler.Mode {
	return c.Consolidation.Mode
}

// Review rests after each for as long as its share of time asks. Advice is in no hurry.
func (p *Policy) Review(all *policy.Review) []policy.Verdict {
	const adviceIntervals = 6
	c, began := &all.Config.Consolidation, all.Clock()
	if c.Mode == scheduler.Off || all.Resumed {
		*p = Policy{}
	}
	if c.Mode == scheduler.Off {
		return nil
	}
	if all.Now.Before(p.next) && c.Mode == p.last.Mode {
		return []policy.Verdict{p.last}
	}
	r := &review{Review: all, settings: c, cluster: scheduler.NewReview(all.Snapshot), seen: map[string]ownView{}}
	r.survey(func(*scheduler.Topology) bool { return true })
	for _, n := range r.nodes {
		r.Nodes = append(r.Nodes, r.describe(n))
	}
	r.relieve()
	r.wake()
	r.goOnEmptying()
	r.startEmptying()
	r.Time, r.Mode, p.wanted = all.Now, c.Mode, r.advise(p.wanted)

	rest := time.Duration(float64(all.Clock().Sub(began)) / policy.Share)
	if c.Mode != scheduler.Act {
		rest = adviceIntervals * max(rest, all.Config.Interval)
	}
	p.last, p.next = r.Verdict, all.Now.Add(rest)
	return []policy.Verdict{p.last}
}

// review is one in progress. Its nodes and cluster change with each move that it plans.
type review struct {
	*policy.Review
	policy.Verdict
	settings *settings.Consolidation
	cluster  *scheduler.Review
	nodes    []*node
	// seen is by owner.
	seen   map[string]ownView
	moves  []move
	orders []action.Host
	// stranded is the cores of the workers that should leave an overloaded node, and have nowhere to go.
	stranded []float64
	// unsettled says why no capacity is given up now, or is empty.
	unsettled string
}

// say keeps a large cluster's reasons to what anybody would read.
func (r *review) say(format string, args ...any) {
	const most = 30
	reason := fmt.Sprintf(format, args...)
	if len(r.Reasons) < most && !slices.Contains(r.Reasons, reason) {
		r.Reasons = append(r.Reasons, reason)
	}
}

func (r *review) order(host string, stage state.Stage, reason string) {
	seen := cmp.Or(r.Record.Host(host), &state.Host{}).Since
	r.orders = append(r.orders, action.Host{Name: host, Stage: stage, Reason: reason, Seen: seen})
	fate := map[state.Stage]string{state.Emptying: "released", state.Waking: "woken", state.InUse: "kept"}
	r.say("%s is to be %s. %s", host, fate[stage], reason)
}

// cramped names the topologies that an earlier policy would grow, if the cluster were not full.
func (r *review) cramped() (names []string) {
	full := func(f scheduler.Finding) bool { return f.Cause == scheduler.FullCluster }
	for _, v := range r.Earlier {
		if v.Size != nil && v.Mode == scheduler.Act && v.Advice != nil && slices.ContainsFunc(v.Size.Findings, full) {
			names = append(names, v.Topology.Name)
		}
	}
	slices.Sort(names)
	return names
}
