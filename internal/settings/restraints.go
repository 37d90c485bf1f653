package settings

import "slices"

// These keys hold actions back. Were a bad value ignored, something would happen that somebody meant to forbid.
var (
	adminsRestraints = []string{
		"stormvane.freeze", "stormvane.relocate.ceiling", "stormvane.autoscale.ceiling", "stormvane.consolidate.keep",
		"stormvane.consolidate.spare.nodes", "stormvane.consolidate.max.nodes.percent",
		"stormvane.consolidate.max.restarts.per.hour", "stormvane.tune.ceiling",
	}
	ownersRestraints = []string{
		topologyPrefix + "freeze", topologyPrefix + "pinned", topologyPrefix + "relocate", topologyPrefix + "autoscale",
		topologyPrefix + "scale.min.workers", topologyPrefix + "scale.max.workers", topologyPrefix + "scale.fixed",
		topologyPrefix + "scale.min.executors", topologyPrefix + "scale.max.executors", topologyPrefix + "scale.latency.ms",
		topologyPrefix + "tune",
	}
)

// holding is the fault in a restraint's value.
type holding struct{ error }

// restrain has the readers of the keys say in held whether any met a bad value.
func restrain(readers map[string]reader, keys []string, held *bool) map[string]reader {
	for key, read := range readers {
		if !slices.Contains(keys, key) {
			continue
		}
		readers[key] = func(value string) error {
			err := read(value)
			if err == nil {
				return nil
			}
			*held = true
			return holding{err}
		}
	}
	return readers
}
