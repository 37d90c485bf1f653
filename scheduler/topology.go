package scheduler

// Topology is a submitted graph with the workers that run it.
type Topology struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Owner string `json:"owner,omitempty"`
	// Priority is topology.priority: lower goes first.
	Priority       int   `json:"priority"`
	LaunchTimeSecs int64 `json:"launch_time_secs,omitempty"`
	// RequestedWorkers is topology.workers, or what the last rebalance set.
	RequestedWorkers int              `json:"requested_workers"`
	Settings         TopologySettings `json:"settings,omitzero"`
	// Components includes the ones that Storm adds, such as ackers.
	Components []Component `json:"components"`
	// Workers are the live ones. Their supervisors may have vanished from the snapshot.
	Workers []Worker `json:"workers,omitempty"`
	// Previous is the last complete placement, where it is known and executors now lack a worker.
	Previous []Worker `json:"previous,omitempty"`
	// Rebalancing means that Nimbus hides the topology's workers this round. They still run, in Previous.
	Rebalancing bool `json:"rebalancing,omitempty"`
	// CutAfter replays a search that the deadline ended after this many evaluations.
	CutAfter *int `json:"cut_after,omitempty"`
}

// TopologySettings are the choices of a topology's owner.
type TopologySettings struct {
	// Strategy overrides the cluster's.
	Strategy string `json:"strategy,omitempty"`
	// UniformShuffle is topology.disable.loadaware.messaging: shuffles ignore locality.
	UniformShuffle bool `json:"uniform_shuffle,omitempty"`
	// Problems names settings that were ignored, for the topology's status.
	Problems []string `json:"problems,omitempty"`
}

// Kind tells spouts from bolts, and both from what Storm adds.
type Kind string

// The kinds of component.
const (
	Spout  Kind = "spout"
	Bolt   Kind = "bolt"
	System Kind = "system"
)

// AckerID is the id of Storm's acker component.
const AckerID = "__acker"

// Component is a spout or bolt with its executors, in task order.
type Component struct {
	ID        string     `json:"id"`
	Kind      Kind       `json:"kind"`
	Executors []Executor `json:"executors"`
	// Request is what each executor asks for.
	Request Request `json:"request"`
	Inputs  []Input `json:"inputs,omitempty"`
}

// Request is the resources that one executor asks for.
type Request struct {
	CPUPercent float64            `json:"cpu_percent"`
	OnHeapMB   float64            `json:"on_heap_mb"`
	OffHeapMB  float64            `json:"off_heap_mb,omitempty"`
	Generic    map[string]float64 `json:"generic,omitempty"`
	// DeclaredCPU and DeclaredMemory mark figures that differ from the cluster's defaults.
	DeclaredCPU    bool `json:"declared_cpu,omitempty"`
	DeclaredMemory bool `json:"declared_memory,omitempty"`
}

// Input is a stream that a component subscribes to.
type Input struct {
	From     string   `json:"from"`
	Stream   string   `json:"stream,omitempty"`
	Grouping Grouping `json:"grouping"`
}

// Grouping is how Storm picks the task that receives a tuple.
type Grouping string

// Storm's groupings. Partial-key grouping is a custom one.
const (
	Shuffle        Grouping = "shuffle"
	LocalOrShuffle Grouping = "local_or_shuffle"
	Fields         Grouping = "fields"
	Global         Grouping = "global"
	All            Grouping = "all"
	None           Grouping = "none"
	Direct         Grouping = "direct"
	Custom         Grouping = "custom"
)

// ExecutorCount is the number of executors over all components.
func (t *Topology) ExecutorCount() int {
	n := 0
	for i := range t.Components {
		n += len(t.Components[i].Executors)
	}
	return n
}

// ComponentIndex maps each executor to its position in Components.
func (t *Topology) ComponentIndex() map[Executor]int {
	index := make(map[Executor]int, t.ExecutorCount())
	for c := range t.Components {
		for _, e := range t.Components[c].Executors {
			index[e] = c
		}
	}
	return index
}

// CountExecutors is the number of executors in the workers.
func CountExecutors(workers []Worker) int {
	n := 0
	for i := range workers {
		n += len(workers[i].Executors)
	}
	return n
}
