// Package replay runs a round on a saved snapshot, with one strategy or with each.
package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/format/input"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/improve"
)

// NeedsPlugins says whether the snapshot names a strategy that the round lacks.
func NeedsPlugins(round scheduler.Round, s *scheduler.Snapshot) bool {
	other := func(name string) bool { return name != "" && round.Strategies[name] == nil }
	return other(s.Settings.Strategy) ||
		slices.ContainsFunc(s.Topologies, func(t scheduler.Topology) bool { return other(t.Settings.Strategy) })
}

// Override gives every topology the strategy, unless that is empty. Fresh takes their workers away.
func Override(s *scheduler.Snapshot, strategy string, fresh bool) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if strategy != "" {
			t.Settings.Strategy, t.CutAfter = "", nil
		}
		if fresh {
			s.Moves, s.Rearrangements = nil, nil
			t.Workers, t.Previous, t.Rebalancing, t.CutAfter = nil, nil, false, nil
		}
	}
	if strategy != "" {
		s.Settings.Strategy = strategy
	}
}

// Comparison is what each strategy makes of one snapshot.
type Comparison struct {
	// Fresh means that every topology was placed anew.
	Fresh      bool     `json:"fresh"`
	Strategies []Result `json:"strategies"`
}

// Result is that of one strategy.
type Result struct {
	Name   string          `json:"name"`
	Millis float64         `json:"millis"`
	Plan   *scheduler.Plan `json:"plan"`
}

// Compare places everything anew if there would be nothing to compare otherwise.
func Compare(round scheduler.Round, s *scheduler.Snapshot, fresh bool) (Comparison, error) {
	waits := func(t scheduler.Topology) bool { return !t.Complete() }
	c := Comparison{Fresh: fresh || !slices.ContainsFunc(s.Topologies, waits)}
	for _, name := range slices.Sorted(maps.Keys(round.Strategies)) {
		Override(s, name, c.Fresh)
		began := time.Now()
		plan, err := round.Run(s)
		if err != nil {
			return c, err
		}
		millis := float64(time.Since(began).Microseconds()) / 1000
		c.Strategies = append(c.Strategies, Result{Name: name, Millis: millis, Plan: plan})
	}
	return c, nil
}

// Plan keeps advice apart from the decisions, which must stay those of the live round.
type Plan struct {
	*scheduler.Plan
	// Advice is by topology id.
	Advice map[string]*Advice `json:"advice,omitempty"`
}

// Advice is the workers that a topology could regain: To would take the place of From.
type Advice struct {
	Mode    scheduler.Mode `json:"mode"`
	From    []api.Worker   `json:"from"`
	To      []api.Worker   `json:"to"`
	Reasons []string       `json:"reasons"`
}

// Run makes the round's plan, and the advice that follows it.
func Run(round scheduler.Round, s *scheduler.Snapshot) (Plan, error) {
	if name := s.Settings.Strategy; name != "" && round.Strategies[name] == nil {
		return Plan{}, input.Badf("strategy %q is not one of %s. --plugin-dir says where to find a plugin",
			name, strings.Join(slices.Sorted(maps.Keys(round.Strategies)), ", "))
	}
	plan, err := round.Run(s)
	if err != nil {
		return Plan{}, err
	}
	advised := Plan{Plan: plan, Advice: map[string]*Advice{}}
	for id, found := range improve.RegainsAfter(s, plan) {
		t := s.Find(id)
		advised.Advice[id] = &Advice{
			Mode: cmp.Or(t.Settings.Relocate, scheduler.Advise), Reasons: found.Reasons,
			From: api.DescribeWorkers(s, t, found.Rearrangement.From),
			To:   api.DescribeWorkers(s, t, found.Rearrangement.To),
		}
	}
	return advised, nil
}
