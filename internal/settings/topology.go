package settings

import (
	"maps"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// ParseTopology reads an owner's settings. What it ignores is named in the result's Problems.
func ParseTopology(values map[string]string) scheduler.TopologySettings {
	s := scheduler.TopologySettings{UniformShuffle: values["topology.disable.loadaware.messaging"] == "true"}
	s.Problems = apply(values, "topology.stormvane.", topologyReaders(&s))
	return s
}

func topologyReaders(s *scheduler.TopologySettings) map[string]reader {
	return map[string]reader{
		"topology.stormvane.strategy": text(&s.Strategy),
	}
}

// TopologyKeys lists every topology.stormvane.* key that an owner may set.
func TopologyKeys() []string {
	return slices.Sorted(maps.Keys(topologyReaders(&scheduler.TopologySettings{})))
}
