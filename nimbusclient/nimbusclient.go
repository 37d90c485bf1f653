// Package nimbusclient reads a Storm cluster, from Nimbus over Thrift or from the UI's REST API, as plain Go types.
// A [Controller] also changes its topologies.
//
// Build its structs with field names: later releases add fields.
package nimbusclient

import (
	"errors"
	"time"
)

// DefaultTimeout is how long one request may take where the options name no limit.
// The UI needs ten seconds to find out that Nimbus is away.
const DefaultTimeout = 30 * time.Second

// maxReplyBytes is far above Thrift's default, which the statistics of a few thousand executors exceed.
const maxReplyBytes = 512 << 20

// ErrNoTopology means that no topology has the id, as when it was killed a moment ago.
var ErrNoTopology = errors.New("no such topology runs")

// Cluster is Nimbus's summary.
type Cluster struct {
	// Leader is the leading Nimbus, as HOST:PORT.
	Leader       string
	StormVersion string
	Supervisors  []Supervisor
	Topologies   []Topology
}

// Supervisor is a node with its slots.
type Supervisor struct {
	ID, Host         string
	Slots, UsedSlots int
}

// Topology is one entry of the summary.
type Topology struct {
	ID, Name string
	// Status is Storm's own word, such as ACTIVE, and SchedulerStatus what the UI shows as scheduler info.
	Status, SchedulerStatus string
	Workers, Executors      int
}

// Component is one of the user's spouts or bolts.
type Component struct {
	ID        string
	Executors int
	// Activity is nil until an executor has reported. That takes a worker up to a minute.
	Activity *Activity
}

// Activity is what a component did in Storm's last ten minutes, or since its workers started.
// Storm samples its counts, and its latencies are whole milliseconds before they are averaged.
type Activity struct {
	Spout bool
	// Partial means that some of the executors have not reported, so that the rates are too low.
	Partial bool
	// The rates are in tuples a second, over all executors. Streams of Storm's own are left out.
	EmitRate, TransferRate, ExecuteRate, AckRate, FailRate float64
	// LatencyMillis is a bolt's execute latency or a spout's complete latency, weighted by tuples.
	LatencyMillis float64
	// MaxCapacity is the share of its time that a bolt's busiest executor spent executing. Sampling can take it above 1.
	MaxCapacity float64
	// BusiestHost runs that executor. The UI's reader knows it only for a topology's busiest bolt.
	BusiestHost string
}

// recentSecs is Storm's shortest window, and recent its name.
const recentSecs, recent = 600, "600"

// Busiest is the bolt whose busiest executor has the least time to spare, or nil if none is known to be busy at all.
func Busiest(components []Component) (busiest *Component) {
	for i := range components {
		if a := components[i].Activity; a != nil && a.MaxCapacity > 0 && (busiest == nil || a.MaxCapacity > busiest.Activity.MaxCapacity) {
			busiest = &components[i]
		}
	}
	return busiest
}
