package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/integration/internal/report"
)

// compareHybrid lets rules work alone, and after a jump to the predicted size. The prediction has only the costs that were
// measured at the start, with one executor for each component, and its own time counts.
func compareHybrid(ctx context.Context, l *lab.Lab, targets *report.Targets) error {
	goal, took := goals[0], map[string]float64{}
	for _, name := range []string{"hybrid", "rules"} {
		r, command := newRun(l, name), []string{"scale", name}
		if r.policy = "rules"; name == "hybrid" {
			command = []string{"predict", name, "--max-workers", "2"}
		}
		if err := r.submit(ctx); err != nil {
			return err
		}
		err := lab.Await(ctx, "its costs", func() error {
			e, err := l.Explain(ctx, name)
			if err == nil && e.Costs == nil {
				err = errors.New("they have not been measured")
			}
			return err
		})
		if err != nil {
			return err
		}
		one, err := r.reach(ctx, goal, command...)
		if err = errors.Join(err, l.Kill(name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Printf("%-6s reached %d tuples/s in %.0f s, and stayed after %d actions with %d executors in its bolts\n",
			name, goal, one.took.Seconds(), one.actions, one.executors)
		took[name] = one.took.Seconds()
	}
	targets.AtMost("the hybrid's time ÷ that of rules alone", took["hybrid"]/took["rules"], 0.99)
	return nil
}
