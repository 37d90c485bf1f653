package graphfile

import (
	"encoding/json"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/scheduler"
)

const scalePrefix = "topology.stormvane.scale."

// boundKeys are the owner's settings that limit a prediction.
var boundKeys = []string{
	scalePrefix + "min.workers", scalePrefix + "max.workers", scalePrefix + "min.executors",
	scalePrefix + "max.executors", scalePrefix + "fixed", scalePrefix + "latency.ms",
}

// ownersBounds takes a bad value for a fault, since a prediction without it could go beyond what was meant.
func ownersBounds(config map[string]value) scheduler.ScalingSettings {
	values := map[string]string{}
	for _, key := range boundKeys {
		entry := config[key]
		if !entry.filled() {
			continue
		}
		values[key] = settingText(entry.node)
		if len(settings.ParseTopology(map[string]string{key: values[key]}, false).Problems) > 0 {
			entry.fault("%s has a value that Stormvane would ignore", key)
		}
	}
	return settings.ParseTopology(values, false).Scaling
}

// settingText is as the shim passes a setting on: a list or a map as JSON. It is empty for one of another shape.
func settingText(node *yaml.Node) string {
	var names []string
	var counts map[string]int
	var text []byte
	switch {
	case node.Kind == yaml.ScalarNode:
		return node.Value
	case node.Decode(&names) == nil:
		text, _ = json.Marshal(names)
	case node.Decode(&counts) == nil:
		text, _ = json.Marshal(counts)
	}
	return string(text)
}
