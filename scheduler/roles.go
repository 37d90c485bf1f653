package scheduler

import (
	"slices"
	"strings"
)

// What Storm adds for state and for Trident goes by these ids.
const (
	checkpointSpout  = "$checkpointspout"
	masterPrefix     = "$mastercoord-"
	spoutCoordPrefix = "$spoutcoord-"
)

// IsTridentCoordinator says whether the component is the one that starts Trident's batches.
func IsTridentCoordinator(componentID string) bool {
	return strings.HasPrefix(componentID, masterPrefix)
}

// IsStormsComponent says whether Storm adds the component: for acks, metrics, checkpoints or Trident's batches.
func IsStormsComponent(id string) bool {
	return strings.HasPrefix(id, "__") || id == checkpointSpout || IsTridentCoordinator(id) ||
		strings.HasPrefix(id, spoutCoordPrefix)
}

// IsStormsStream says whether the stream carries none of the user's tuples.
func IsStormsStream(id string) bool {
	return strings.HasPrefix(id, "__") || strings.HasPrefix(id, "$coord-") ||
		id == "$checkpoint" || id == "$batch" || id == "$commit" || id == "$success"
}

// TridentCoordinatorOf is the id of the component that hands its batches to a Trident spout.
func TridentCoordinatorOf(spoutID string) string { return spoutCoordPrefix + spoutID }

// Recast gives each component the kind that it has for the user. To Storm, the source of checkpoints and Trident's
// coordinator are spouts, and the user's Trident spout is a bolt.
func (t *Topology) Recast() {
	for i := range t.Components {
		c := &t.Components[i]
		if IsStormsComponent(c.ID) {
			c.Kind = System
		} else if c.takesBatches() {
			c.Kind = Spout
		}
	}
}

func (c *Component) takesBatches() bool {
	return slices.ContainsFunc(c.Inputs, func(in Input) bool { return strings.HasPrefix(in.From, spoutCoordPrefix) })
}

// Coordinator is the id of the component that tracks a Trident spout's batches. It is empty for any other.
func (c *Component) Coordinator() string {
	i := slices.IndexFunc(c.Inputs, func(in Input) bool { return IsTridentCoordinator(in.From) })
	if i < 0 || c.Kind != Spout {
		return ""
	}
	return c.Inputs[i].From
}

// IsTrident says whether the topology works in batches, which its pending limit and its latency then count.
func (t *Topology) IsTrident() bool {
	return slices.ContainsFunc(t.Components, func(c Component) bool { return IsTridentCoordinator(c.ID) })
}

// NameOf is what the user calls a component. That is its id, but for Trident, which builds ids around the names of
// streams and operations. Two that would have the same name keep their ids.
func (t *Topology) NameOf(id string) string {
	name := tridentName(id)
	namesake := func(c Component) bool { return c.ID != id && tridentName(c.ID) == name }
	if name == id || !t.IsTrident() || slices.ContainsFunc(t.Components, namesake) {
		return id
	}
	return name
}

// tridentName takes apart spout-NAME and b-NUMBER-NAME.
func tridentName(id string) string {
	name, found := strings.CutPrefix(id, "spout-")
	if !found && strings.HasPrefix(id, "b-") {
		_, name, found = strings.Cut(id[len("b-"):], "-")
	}
	if !found || name == "" {
		return id
	}
	return name
}
