package settings

import (
	"maps"
	"slices"
	"strings"
)

const rasStrategies = "org.apache.storm.scheduler.resource.strategies."

// harmless holds Storm's scheduling settings that Stormvane may ignore, with the values at which nothing is lost.
var harmless = map[string][]string{
	"isolation.scheduler.machines":     nil,
	"multitenant.scheduler.user.pools": nil,
	"topology.isolate.machines":        {"0"},
	"topology.scheduler.strategy": {
		rasStrategies + "scheduling.DefaultResourceAwareStrategy", rasStrategies + "scheduling.DefaultResourceAwareStrategyOld",
		rasStrategies + "scheduling.GenericResourceAwareStrategy", rasStrategies + "scheduling.GenericResourceAwareStrategyOld",
		rasStrategies + "scheduling.ConstraintSolverStrategy",
	},
	KeyPriorityStrategy: slices.Collect(maps.Keys(priorityStrategies)),
}

// Unhonoured lists the scheduling settings of Storm's own that are in use, and that Stormvane does not act on.
func Unhonoured(values map[string]string) []string { return unhonouredIn(values, "") }

func unhonouredIn(values map[string]string, prefix string) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(harmless)) {
		if value := values[key]; strings.HasPrefix(key, prefix) && value != "" && value != "{}" && !slices.Contains(harmless[key], value) {
			keys = append(keys, key)
		}
	}
	return keys
}
