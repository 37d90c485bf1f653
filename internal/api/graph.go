package api

import (
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Graph is a topology's spouts and bolts with their load. Unlike an explanation, it does not grow with the executors.
type Graph struct {
	Topology   Topology `json:"topology"`
	Components []Vertex `json:"components"`
	Edges      []Edge   `json:"edges,omitempty"`
	// Input is the topology's, oldest first, without the steps that are unknown.
	Input    []Reading `json:"input,omitempty"`
	Forecast *Forecast `json:"forecast,omitempty"`
}

// Vertex is a component. A figure that is unknown is absent.
type Vertex struct {
	ID        string         `json:"id"`
	Kind      scheduler.Kind `json:"kind"`
	Executors int            `json:"executors"`
	// Rate is what a bolt executes, or a spout emits, in a second.
	Rate *float64 `json:"rate,omitempty"`
	// Busy is the share of its time that the busiest executor works.
	Busy          *float64 `json:"busy,omitempty"`
	LatencyMillis *float64 `json:"latency_millis,omitempty"`
}

// Edge is all the streams from one component to another.
type Edge struct {
	From      string               `json:"from"`
	To        string               `json:"to"`
	Groupings []scheduler.Grouping `json:"groupings"`
	// RemoteRate is the part of Rate that leaves its worker, which only the metrics plugin knows.
	Rate       *float64 `json:"rate,omitempty"`
	RemoteRate *float64 `json:"remote_rate,omitempty"`
}

// Reading is the mean of the step that begins at its time, in tuples a second.
type Reading struct {
	Time  time.Time `json:"time"`
	Value float64   `json:"value"`
}

// Front is the sizes of a topology that no other beats in both rate and cost. It is worked out in the background.
type Front struct {
	// Pending means that a newer one is on its way, and Time is when this one was made.
	Pending bool      `json:"pending,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	// Sizes runs from the cheapest to the fastest. Without any, Notes says why.
	Sizes   []FrontSize `json:"sizes,omitempty"`
	Present *FrontSize  `json:"present,omitempty"`
	Notes   []string    `json:"notes,omitempty"`
}

// FrontSize is a size with its predicted tuples a second, from Low to High.
type FrontSize struct {
	scheduler.Size
	Rate float64 `json:"rate"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// WorkerHours is for a million tuples.
	WorkerHours  float64 `json:"worker_hours"`
	LimitedBy    string  `json:"limited_by,omitempty"`
	Extrapolates bool    `json:"extrapolates,omitempty"`
}
