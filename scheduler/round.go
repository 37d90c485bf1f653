package scheduler

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
)

// Round turns snapshots into plans.
type Round struct {
	// Strategies holds what settings may name.
	Strategies map[string]Strategy
	// Default names the strategy for when settings name none, or the one they name fails.
	Default string
	// Expired, if set, reports that the deadline has come. Searches then answer with what they have.
	Expired func() bool
}

// Run places every executor that lacks a worker and leaves all live workers alone.
// It fails only on an invalid snapshot, or when the default strategy does.
func (r Round) Run(s *Snapshot) (*Plan, error) {
	if err := s.Validate(); err != nil {
		return nil, fmt.Errorf("invalid snapshot: %w", err)
	}
	c := newCluster(s)
	plan := &Plan{Decisions: make([]Decision, len(s.Topologies))}
	for _, i := range placementOrder(s.Topologies) {
		t := &s.Topologies[i]
		d, err := r.decide(c, s.Settings, t)
		if err != nil {
			return nil, fmt.Errorf("topology %s: %w", t.ID, err)
		}
		d.Topology = t.ID
		d.Status = strings.Join(append([]string{d.Status}, r.ignoredSettings(t)...), " ")
		plan.Decisions[i] = d
	}
	return plan, nil
}

// placementOrder serves what already runs before what does not, so that a newcomer
// cannot take the slot that a repair needs.
func placementOrder(topologies []Topology) []int {
	newcomer := func(t *Topology) int {
		if len(t.Workers)+len(t.Previous) > 0 {
			return 0
		}
		return 1
	}
	order := make([]int, len(topologies))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &topologies[i], &topologies[j]
		return cmp.Or(newcomer(a)-newcomer(b), cmp.Compare(a.Priority, b.Priority),
			cmp.Compare(a.LaunchTimeSecs, b.LaunchTimeSecs), cmp.Compare(a.ID, b.ID))
	})
	return order
}

func (r Round) decide(c *cluster, settings Settings, t *Topology) (Decision, error) {
	if CountExecutors(t.Workers) == t.ExecutorCount() {
		return c.leaveAlone(t), nil
	}
	p := newProblem(c, settings, t)
	if p.Workers == 0 {
		d := c.wait(p)
		return d, c.admit(t, &d)
	}
	name := r.strategyFor(settings, t)
	d, err := r.place(c, p, settings, name)
	if err != nil && name != r.Default {
		failure := fmt.Sprintf("Strategy %s failed (%v), so %s placed it.", name, err, r.Default)
		d, err = r.place(c, p, settings, r.Default)
		d.Reasons = append(d.Reasons, failure)
	}
	return d, err
}

func (r Round) strategyFor(settings Settings, t *Topology) string {
	if r.Strategies[t.Settings.Strategy] != nil {
		return t.Settings.Strategy
	}
	return cmp.Or(settings.Strategy, r.Default)
}

func (r Round) ignoredSettings(t *Topology) []string {
	if name := t.Settings.Strategy; name != "" && r.Strategies[name] == nil {
		return append(slices.Clip(t.Settings.Problems), fmt.Sprintf("Ignored topology.stormvane.strategy: %q is not one of %s.",
			name, strings.Join(slices.Sorted(maps.Keys(r.Strategies)), ", ")))
	}
	return t.Settings.Problems
}

// place asks one strategy and, if its answer keeps the rules, applies it to the cluster.
func (r Round) place(c *cluster, p *Problem, settings Settings, name string) (Decision, error) {
	p.Budget = r.budget(settings, p.Topology)
	placement, err := ask(r.Strategies[name], p)
	if err != nil {
		return Decision{}, err
	}
	start, err := c.workersFor(p, placement)
	if err != nil {
		return Decision{}, err
	}
	d := describePlacement(p, start, placement.Reasons)
	d.Strategy, d.Evaluations, d.CutShort = name, p.Budget.used, p.Budget.cutShort
	return d, c.admit(p.Topology, &d)
}

func (r Round) budget(settings Settings, t *Topology) *Budget {
	b := NewBudget(cmp.Or(settings.Evaluations, DefaultEvaluations), r.Expired)
	if t.CutAfter != nil {
		b.expired = func() bool { return b.used >= *t.CutAfter }
	}
	return b
}

func ask(strategy Strategy, p *Problem) (placement Placement, err error) {
	if strategy == nil {
		return Placement{}, fmt.Errorf("there is no such strategy")
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return strategy.Place(p)
}

// seedFor depends on the name, not the id, so that a resubmitted topology is placed as before.
func seedFor(settings Settings, t *Topology) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(t.Name))
	return h.Sum64() ^ settings.Seed
}
