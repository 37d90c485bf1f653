package settings

import (
	"cmp"

	"github.com/stormvane/stormvane/scheduler"
)

// KeyPriorityStrategy names the class by which the ResourceAwareScheduler orders topologies.
const KeyPriorityStrategy = "resource.aware.scheduler.priority.strategy"

var priorityStrategies = map[string]scheduler.PriorityStrategy{
	rasStrategies + "priority.DefaultSchedulingPriorityStrategy":              scheduler.PriorityDefault,
	rasStrategies + "priority.FIFOSchedulingPriorityStrategy":                 scheduler.PriorityFIFO,
	rasStrategies + "priority.GenericResourceAwareSchedulingPriorityStrategy": scheduler.PriorityGeneric,
}

// priorityStrategy takes the default for a class that it does not know, which Unhonoured reports.
func priorityStrategy(class string) scheduler.PriorityStrategy {
	if class == "" {
		return ""
	}
	return cmp.Or(priorityStrategies[class], scheduler.PriorityDefault)
}
