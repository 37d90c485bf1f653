package conformance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// fault is a kind of failure. A smaller case counts only if it shows the same.
type fault int

const (
	erred fault = iota
	invalid
	unrepeatable
)

// checker stands between a round and the strategy, and keeps the first failure.
type checker struct {
	strategy scheduler.Strategy
	snapshot *scheduler.Snapshot
	// earlier holds the answers of a first run, which this one must repeat.
	earlier, answers [][]scheduler.NewWorker
	declined         int
	topology         string
	failure          *Failure
}

// try runs a round twice.
func try(strategy scheduler.Strategy, s *scheduler.Snapshot) *checker {
	first := &checker{strategy: strategy, snapshot: s}
	plan := first.run(s)
	if first.failure != nil || plan == nil {
		return first
	}
	second := &checker{strategy: strategy, snapshot: s, earlier: first.answers}
	second.run(s.Replayable(plan))
	return second
}

// run returns nil for an invalid snapshot, which is no fault of the strategy.
func (t *checker) run(s *scheduler.Snapshot) *scheduler.Plan {
	const name = "candidate"
	plan, _ := scheduler.Round{Strategies: map[string]scheduler.Strategy{name: t}, Default: name}.Run(s)
	return plan
}

func (t *checker) Place(p *scheduler.Problem) (placement scheduler.Placement, err error) {
	if t.failure != nil {
		return placement, scheduler.ErrNoRoom
	}
	t.topology = p.Topology.Name
	placement, err = t.ask(p)
	t.answers = append(t.answers, placement.Workers)
	same := func(a, b scheduler.NewWorker) bool { return a.Node == b.Node && slices.Equal(a.Counts, b.Counts) }
	switch n := len(t.answers) - 1; {
	case errors.Is(err, scheduler.ErrNoRoom):
		t.declined++
	case err != nil:
		t.fail(erred, err)
	case p.Budget.CutShort() && p.Topology.CutAfter == nil:
		// The clock ended this search, and not the first. From here on the two runs may differ.
		t.earlier = nil
	case n < len(t.earlier) && !slices.EqualFunc(t.earlier[n], placement.Workers, same):
		t.fail(unrepeatable, errors.New("the same problem got another answer the second time: take all randomness from the problem's seed"))
	}
	return placement, err
}

func (t *checker) ask(p *scheduler.Problem) (placement scheduler.Placement, err error) {
	defer survive(&err)
	return t.strategy.Place(p)
}

func survive(err *error) {
	cause := recover()
	if cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
}

func (t *checker) Judged(refusal error) {
	if refusal != nil && t.failure == nil {
		t.fail(invalid, fmt.Errorf("its plan is invalid: %w", refusal))
	}
}

func (t *checker) fail(kind fault, cause error) {
	t.failure = &Failure{Topology: t.topology, Problem: cause.Error(), Answer: t.answers[len(t.answers)-1], Snapshot: t.snapshot, kind: kind}
}
