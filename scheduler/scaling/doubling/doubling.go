// Package doubling is the scaling policy of adaptive replacement: twice the parallelism while too many tuples fail,
// and half while few do and the performance model says that half is enough.
package doubling

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// Name is the policy's name in settings.
const Name = "doubling"

// Scaler implements [scheduler.Scaler].
type Scaler struct{}

// lasting is the readings in a row in which failures must be above, or below, what is expected.
const lasting = 6

// Scale changes all bolts, and the workers, together.
func (Scaler) Scale(s *scheduler.Sizing) (scheduler.Scaling, error) {
	answer, expected := scheduler.Scaling{Size: s.Topology.Size()}, s.Tuning.FailShare
	recent, loads := s.Readings[max(0, len(s.Readings)-lasting):], s.Loads()
	loads = slices.DeleteFunc(loads, func(l scheduler.Load) bool { return l.Kind != scheduler.Bolt })
	failing := 0
	for _, r := range recent {
		if r.FailRate > expected*r.Rate {
			failing++
		}
	}
	half, change := func(n int) int { return (n + 1) / 2 }, func(n int) int { return n }
	reason := "Failures have not stayed above, or below, their expected share of %g%%."
	switch {
	case failing == lasting:
		change, reason = func(n int) int { return 2 * n }, "Failures have stayed above their expected share of %g%%, so it doubles."
	case failing > 0 || len(recent) < lasting:
	case slices.ContainsFunc(loads, func(l scheduler.Load) bool { return l.Utilization(half(len(l.Executors))) > s.Tuning.Utilization }):
		reason = "Failures are within their expected share of %g%%, and half the executors would be too few."
	default:
		change, reason = half, "Failures have stayed within their expected share of %g%%, and half the executors are enough."
	}
	for _, l := range loads {
		answer.Size.Executors[l.ID] = change(len(l.Executors))
	}
	answer.Size.Workers, answer.Reasons = change(answer.Size.Workers), []string{fmt.Sprintf(reason, 100*expected)}
	return answer, nil
}
