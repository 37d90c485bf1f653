package scheduler

import (
	"slices"
	"strings"
)

// TridentUnknown is why a Trident topology has no figures.
const TridentUnknown = "It is a Trident topology, whose spout counts batches and not tuples. " +
	"Its load is unknown, and nothing is advised."

// IsTridentCoordinator says whether the component is the spout that starts Trident's batches.
func IsTridentCoordinator(componentID string) bool {
	return strings.HasPrefix(componentID, "$mastercoord-")
}

// Unmeasurable says why the topology's counters do not show its load, or is empty.
func (t *Topology) Unmeasurable() string {
	if slices.ContainsFunc(t.Components, func(c Component) bool { return IsTridentCoordinator(c.ID) }) {
		return TridentUnknown
	}
	return ""
}
