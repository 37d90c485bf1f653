package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
)

// place asks the topology's strategy, then the default, and takes the feasible answer if both fail.
func (r Round) place(c *cluster, p *Problem) (Decision, error) {
	var failures []string
	finish := func(d Decision, name string) Decision {
		d.Strategy, d.Evaluations, d.CutShort = name, p.Budget.used, p.Budget.cutShort
		d.Reasons = append(d.Reasons, failures...)
		return d
	}
	for _, name := range slices.Compact([]string{r.strategyFor(p.Settings, p.Topology), r.Default}) {
		d, err := r.try(r.Strategies[name], c, p)
		if err == nil {
			return finish(d, name), nil
		}
		failures = append(failures, fmt.Sprintf("Strategy %s did not place it: %v.", name, err))
	}
	d, err := c.accept(p, c.keptWhole(p, Placement{Workers: p.Feasible}))
	return finish(d, FirstFit), err
}

// try gives each strategy a whole budget, so that one which fails takes nothing from the next.
func (r Round) try(strategy Strategy, c *cluster, p *Problem) (Decision, error) {
	if p.Budget = p.Topology.Budget(cmp.Or(p.Settings.Evaluations, DefaultEvaluations), r.Expired); c.searchless {
		p.Budget = NewBudget(0, nil)
	}
	placement, err := ask(strategy, p)
	if err != nil {
		return Decision{}, err
	}
	d, err := c.accept(p, c.keptWhole(p, placement))
	if accountable, ok := strategy.(Accountable); ok {
		accountable.Judged(err)
	}
	return d, err
}

// FirstFit is what a decision names when no strategy made it.
const FirstFit = "first-fit"

// accept applies a placement to the cluster if it keeps the rules.
func (c *cluster) accept(p *Problem, placement Placement) (Decision, error) {
	start, err := c.workersFor(p, placement)
	if err != nil {
		return Decision{}, err
	}
	if left := p.MissingCount() - CountExecutors(start); left > 0 {
		return Decision{}, fmt.Errorf("%d executors have no worker", left)
	}
	d := describePlacement(p, start)
	d.Prediction = p.predictPlacement(placement, start)
	d.Reasons = slices.Concat(d.Reasons, placement.Reasons, d.Prediction.reasons())
	return d, c.admit(p.tenant, start, 0)
}

func (r Round) strategyFor(settings Settings, t *Topology) string {
	if r.Strategies[t.Settings.Strategy] != nil {
		return t.Settings.Strategy
	}
	return cmp.Or(settings.Strategy, r.Default)
}

func (r Round) ignoredSettings(t *Topology) []string {
	if name := t.Settings.Strategy; name != "" && r.Strategies[name] == nil {
		return append(slices.Clip(t.Settings.Problems), fmt.Sprintf("Ignored topology.stormvane.strategy: its value is not one of %s.",
			strings.Join(slices.Sorted(maps.Keys(r.Strategies)), ", ")))
	}
	return t.Settings.Problems
}

func ask(strategy Strategy, p *Problem) (placement Placement, err error) {
	if strategy == nil {
		return Placement{}, errors.New("there is no such strategy")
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
