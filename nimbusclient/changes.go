package nimbusclient

import "time"

// Storm's words for the state of a topology.
const (
	Active      = "ACTIVE"
	Inactive    = "INACTIVE"
	Rebalancing = "REBALANCING"
	Killed      = "KILLED"
)

// Resize is a rebalance that does not wait. What is zero or absent stays as it is.
type Resize struct {
	Workers int
	// Executors is by component. Storm silently caps each at the component's tasks.
	Executors map[string]int
	// MaxSpoutPending changes the topology's conf, which restarts every worker. A spout's own limit still wins.
	MaxSpoutPending int
	// Conf has further overrides, each as JSON. Nimbus checks none, and a bad one crashes every worker.
	Conf map[string]string
	// CPUPercent and OnHeapMB are each executor's requests, by component.
	CPUPercent, OnHeapMB map[string]float64
}

// Blueprint is what bears on copying a topology.
type Blueprint struct {
	// Obstacles says, in clauses such as "the bolt count keeps state", why a copy would not do the same work.
	Obstacles []string
	// MessageTimeout is how long its tuples may take to drain.
	MessageTimeout time.Duration
	// MostTasks has the components whose authors limited their tasks, as for a spout that must run alone. Copy refuses more.
	MostTasks map[string]int
}

// Copy describes an inactive copy of a running topology.
type Copy struct {
	Name string
	// Workers, if zero, is as many as the original has now.
	Workers int
	// Executors is by component, and must name all of the user's. Tasks are raised to match, and are never lowered unless Tasks says so.
	Executors, Tasks map[string]int
	// MaxSpoutPending, unless zero, replaces the original's.
	MaxSpoutPending int
	// Conf is added to the original's settings, each value as a string.
	Conf map[string]string
}
