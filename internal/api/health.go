package api

import (
	"slices"
	"time"
)

// Health is what an admin would first want to know of a topology. The dashboard and the commands all show this one.
type Health struct {
	State TopologyState `json:"state"`
	// Problem says what is wrong, and Remedy what to do. Each is absent where there is nothing to say.
	Problem string `json:"problem,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
}

// TopologyState sums a topology up in a word.
type TopologyState string

// A topology is stale while this Nimbus runs no rounds. It is silent while a worker's figures have stopped coming,
// and down, or partly so, once that worker's supervisor is gone too. Held back means that tuples wait, though nothing is busy.
const (
	TopologyStale      TopologyState = "stale"
	TopologyDown       TopologyState = "down"
	TopologyPartlyDown TopologyState = "partly down"
	TopologyCrashing   TopologyState = "crashing"
	TopologySilent     TopologyState = "silent"
	TopologyWaiting    TopologyState = "waiting"
	TopologyFailing    TopologyState = "failing"
	TopologySaturated  TopologyState = "saturated"
	TopologyHeldBack   TopologyState = "held back"
	TopologyChanging   TopologyState = "changing"
	TopologyRunning    TopologyState = "running"
	TopologyInactive   TopologyState = "inactive"
	TopologyUnmeasured TopologyState = "unmeasured"
)

// Dismissal sets a policy's advice on a topology aside.
type Dismissal struct {
	Policy string    `json:"policy"`
	Until  time.Time `json:"until"`
}

// IsDismissed says whether the admin has set that policy's advice on it aside.
func (t *Topology) IsDismissed(policy string) bool {
	return slices.ContainsFunc(t.Dismissals, func(d Dismissal) bool { return d.Policy == policy })
}
