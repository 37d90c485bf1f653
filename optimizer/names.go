package optimizer

import (
	"maps"
	"slices"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

// notInstalled stands for a strategy or a policy that a setting names in vain. What meets it says that it is unknown.
const notInstalled = "(not installed)"

// hideUnknownNames keeps the settings' values that name nothing out of snapshots and replies.
// Such a value is a mistake, and may be a secret under the wrong key.
func hideUnknownNames(
	s *scheduler.Snapshot, config *settings.Config,
	strategies map[string]scheduler.Strategy, scalers map[string]scheduler.Scaler,
) {
	hideUnless(&config.Scaling.Policy, scalers[config.Scaling.Policy] != nil)
	for i := range s.Topologies {
		own := &s.Topologies[i].Settings
		hideUnless(&own.Strategy, strategies[own.Strategy] != nil)
		hideUnless(&own.Scaling.Policy, scalers[own.Scaling.Policy] != nil)
		dropUnknownComponents(&s.Topologies[i])
	}
}

func hideUnless(name *string, known bool) {
	if *name != "" && !known {
		*name = notInstalled
	}
}

// dropUnknownComponents changes only copies, because later rounds start from the same settings.
func dropUnknownComponents(t *scheduler.Topology) {
	own := &t.Settings.Scaling
	// The empty id stands for all.
	unknown := func(id string) bool {
		return id != "" && !slices.ContainsFunc(t.Components, func(c scheduler.Component) bool { return c.ID == id })
	}
	complain := func(key string) {
		t.Settings.Problems = append(slices.Clip(t.Settings.Problems),
			"Ignored a name in topology.stormvane.scale."+key+": the topology has no such component.")
	}
	known := func(key string, counts map[string]int) map[string]int {
		kept := maps.Clone(counts)
		maps.DeleteFunc(kept, func(id string, _ int) bool { return unknown(id) })
		if len(kept) < len(counts) {
			complain(key)
		}
		return kept
	}
	own.MinExecutors = known("min.executors", own.MinExecutors)
	own.MaxExecutors = known("max.executors", own.MaxExecutors)
	if slices.ContainsFunc(own.Fixed, unknown) {
		own.Fixed = slices.DeleteFunc(slices.Clone(own.Fixed), unknown)
		complain("fixed")
	}
}
