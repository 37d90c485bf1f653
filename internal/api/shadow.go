package api

import (
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Shadow sets Stormvane's plans beside those of the scheduler that decides.
type Shadow struct {
	// Of is that scheduler's class. It is absent outside shadow mode.
	Of          string       `json:"of,omitempty"`
	Comparisons []Comparison `json:"comparisons,omitempty"`
}

// Comparison is the last round in which either would have changed a topology.
type Comparison struct {
	Topology string    `json:"topology"`
	Time     time.Time `json:"time"`
	Ours     Layout    `json:"ours"`
	Theirs   Layout    `json:"theirs"`
	// Crowded means that other topologies changed in that round. The two predicted rates then reckon with different neighbours.
	Crowded bool `json:"crowded,omitempty"`
}

// Layout is all of a topology's workers after a round.
type Layout struct {
	// Workers has the first hundred.
	Workers     []CountedWorker `json:"workers,omitempty"`
	WorkerCount int             `json:"worker_count"`
	HostCount   int             `json:"host_count"`
	// Prediction is what the performance model made of them.
	Prediction *scheduler.Prediction `json:"prediction,omitempty"`
}

// CountedWorker has the number of its executors, by component.
type CountedWorker struct {
	Address   string         `json:"address"`
	Executors map[string]int `json:"executors"`
}
