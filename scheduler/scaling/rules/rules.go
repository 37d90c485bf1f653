// Package rules is the rule-based scaling policy of the ARiSTO thesis. It takes one small step at a time while a topology is under its target.
package rules

import (
	"fmt"
	"math"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

// Name is the policy's name in settings.
const Name = "rules"

// Scaler implements [scheduler.Scaler].
type Scaler struct{}

// Scale acts once the severity is above its threshold.
func (Scaler) Scale(s *scheduler.Sizing) (scheduler.Scaling, error) {
	size, tuning, now := s.Topology.Size(), s.Tuning.Rules, s.Readings[len(s.Readings)-1]
	answer := func(format string, args ...any) (scheduler.Scaling, error) {
		return scheduler.Scaling{Size: size, Reasons: []string{fmt.Sprintf(format, args...)}}, nil
	}
	if now.Rate >= s.Demand {
		return answer("It is not under its target of %.0f tuples a second.", s.Demand)
	}
	if severity := severityOf(s); severity <= tuning.Severity {
		return answer("It is under its target, with a severity of %d. The rules act above %d.", severity, tuning.Severity)
	}
	var grown []string
	var capacities float64
	for c, component := range s.Topology.Components {
		if component.Kind != scheduler.Bolt || len(component.Executors) == 0 {
			continue
		}
		if capacities += now.Components[c].MeanCapacity; now.Components[c].MaxCapacity > tuning.Capacity {
			size.Executors[component.ID]++
			grown = append(grown, component.ID)
		}
	}
	switch {
	case grown != nil:
		if size.Total() > coresPerMachine(s)*size.Workers {
			size.Workers++
		}
		return answer("It stays under its target, and the capacity of %s is above %g.", strings.Join(grown, ", "), tuning.Capacity)
	case capacities < tuning.IdleCapacity:
		size.Workers = max(1, size.Workers-1)
		return answer("It stays under its target, and its bolts' capacities sum to under %g.", tuning.IdleCapacity)
	default:
		size.Workers++
		return answer("It stays under its target, though no bolt's capacity is above %g.", tuning.Capacity)
	}
}

// severityOf goes through the readings since the last change. A flat one counts as a small rise, and a slight fall as nothing.
func severityOf(s *scheduler.Sizing) (severity int) {
	// Measuring alone moves a flat rate by this much.
	const flat = 0.005
	for i := 1; i < len(s.Readings); i++ {
		switch change := s.Readings[i].Rate/s.Readings[i-1].Rate - 1; {
		case s.Readings[i].Rate >= s.Demand:
			severity = 0
		case change > s.Tuning.Rules.Rise:
			severity = max(0, severity-1)
		case change >= -flat || change < -s.Tuning.Rules.Fall:
			severity++
		}
	}
	return severity
}

// coresPerMachine is the mean over the supervisors, as measured or else as declared.
func coresPerMachine(s *scheduler.Sizing) int {
	var percent float64
	for _, sup := range s.Supervisors {
		capacity, _ := sup.CapacityPercent()
		percent += capacity / float64(len(s.Supervisors))
	}
	return max(1, int(math.Round(percent/100)))
}
