package simulation

import (
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
	"github.com/stormvane/stormvane/optimizer/internal/world"
)

const (
	longestRun         = 1000 * yamldoc.Day
	mostRate, mostSize = 1e9, 10_000
	// mostSteps holds the longest run at the default step.
	mostSteps                 = 10_000_000
	mostComponents, mostTasks = 200, 20_000
	mostPeriods, mostPolicies = 1000, 100
	// mostPairs bounds workers times tasks, since each worker counts what it delivers to each task.
	mostPairs = 2_000_000
)

func (s *Scenario) steps() int { return int((s.duration + s.cluster.Step - 1) / s.cluster.Step) }

func (s *Scenario) checkLength() error {
	if s.steps() <= mostSteps {
		return nil
	}
	shortest := (s.duration/mostSteps + time.Second - 1).Truncate(time.Second)
	return fmt.Errorf("%s in steps of %s are %d steps, and the limit is %d: shorten duration, or set step to at least %s",
		yamldoc.Spell(s.duration), yamldoc.Spell(s.cluster.Step), s.steps(), mostSteps, yamldoc.Spell(shortest))
}

func checkSize(t *world.Topology) error {
	tasks := 0
	for _, c := range t.Components {
		tasks += max(1, c.Executors, c.Tasks)
	}
	switch {
	case tasks > mostTasks:
		return fmt.Errorf("%d tasks, and the limit is %d", tasks, mostTasks)
	case tasks*t.Workers > mostPairs:
		return fmt.Errorf("%d workers and %d tasks, and the limit of their product is %d", t.Workers, tasks, mostPairs)
	}
	return nil
}
