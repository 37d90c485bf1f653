package scheduler

import "cmp"

// Topology is a submitted graph with the workers that run it.
type Topology struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Owner string `json:"owner,omitempty"`
	// CopyOf is the first name, and Replaces the id, of the topology that Stormvane made this copy of.
	// A copy that has the first name has no CopyOf.
	CopyOf   string `json:"copy_of,omitempty"`
	Replaces string `json:"replaces,omitempty"`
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
	// OwnResize means that the autoscaler ordered the rebalance, and so that it should restart as few workers as it can.
	OwnResize bool `json:"own_resize,omitempty"`
	// RestartsAll means that in this rebalance, a worker that stays the same should take another slot too.
	RestartsAll bool `json:"restarts_all,omitempty"`
	// Costs, if known, take the place of requests in the performance model.
	Costs *Costs `json:"costs,omitempty"`
	// CutAfter replays a search that the deadline ended after this many evaluations.
	CutAfter *int `json:"cut_after,omitempty"`
}

// TopologySettings are the choices of a topology's owner.
type TopologySettings struct {
	// Strategy overrides the cluster's.
	Strategy string `json:"strategy,omitempty"`
	// UniformShuffle is topology.disable.loadaware.messaging: shuffles ignore locality.
	UniformShuffle bool `json:"uniform_shuffle,omitempty"`
	// PartitionedInput means that each spout executor must keep up with its own share of the input.
	PartitionedInput bool         `json:"partitioned_input,omitempty"`
	Distribution     Distribution `json:"distribution,omitempty"`
	// MaxWorkersPerHost counts the topology's own workers. Zero means any number.
	MaxWorkersPerHost int `json:"max_workers_per_host,omitempty"`
	// Pinned topologies are moved by no policy, and by a drain only if that is forced.
	Pinned bool `json:"pinned,omitempty"`
	// Trial is the mark that the profiler gives what it submits.
	Trial bool `json:"trial,omitempty"`
	// Relocate overrides the cluster's mode, within the admin's ceiling.
	Relocate Mode `json:"relocate,omitempty"`
	// Scaling has the mode that holds, likewise.
	Scaling ScalingSettings `json:"scaling,omitzero"`
	// Tune is likewise. TuneOverride lets it change what the owner has set.
	Tune         Mode `json:"tune,omitempty"`
	TuneOverride bool `json:"tune_override,omitempty"`
	// SubmittedWorkers is topology.workers, whatever a rebalance has set since. MaxSpoutPending is zero for no limit.
	SubmittedWorkers int `json:"submitted_workers,omitempty"`
	MaxSpoutPending  int `json:"max_spout_pending,omitempty"`
	// MessageTimeoutSecs is topology.message.timeout.secs, or zero where that is unknown.
	MessageTimeoutSecs int `json:"message_timeout_secs,omitempty"`
	// FavoredHosts are used first and UnfavoredHosts last.
	FavoredHosts   []string `json:"favored_hosts,omitempty"`
	UnfavoredHosts []string `json:"unfavored_hosts,omitempty"`
	// MaxHeapMB, OneExecutorPerWorker and OneComponentPerWorker bind under PackResources. A zero heap is no cap.
	MaxHeapMB             float64 `json:"max_heap_mb,omitempty"`
	OneExecutorPerWorker  bool    `json:"one_executor_per_worker,omitempty"`
	OneComponentPerWorker bool    `json:"one_component_per_worker,omitempty"`
	// AckersPerWorker is topology.ras.acker.executors.per.worker. Zero leaves the ackers to the strategy.
	AckersPerWorker int `json:"ackers_per_worker,omitempty"`
	// Unhonoured lists the keys of Storm's own that are set, and that nothing here acts on.
	Unhonoured []string `json:"unhonoured,omitempty"`
	// Problems names settings that were ignored, for the topology's status.
	Problems []string `json:"problems,omitempty"`
}

// MessageTimeoutOrDefault is in seconds, and is Storm's default where the topology's own is unknown.
func (s *TopologySettings) MessageTimeoutOrDefault() int {
	const stormsDefault = 30
	return cmp.Or(s.MessageTimeoutSecs, stormsDefault)
}

// Distribution is an owner's wish for how many nodes a topology uses. Empty leaves it to the strategy.
type Distribution string

// Spread uses as many nodes as it can, and Pack as few.
const (
	Spread Distribution = "spread"
	Pack   Distribution = "pack"
)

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
	Rules   Rules   `json:"rules,omitzero"`
}

// Rules restrict where a component's executors run.
type Rules struct {
	// A node must have all of RequiredTags and none of ForbiddenTags.
	RequiredTags  []string `json:"required_tags,omitempty"`
	ForbiddenTags []string `json:"forbidden_tags,omitempty"`
	// Incompatible names components that never share a worker with this one, which may be among them.
	// It binds under PackResources.
	Incompatible []string `json:"incompatible,omitempty"`
	// MaxPerNode, unless zero, limits the executors on one supervisor under PackResources.
	MaxPerNode int `json:"max_per_node,omitempty"`
}

// SharedMemory is a region that counts once however many executors use it: once per worker, or for
// OffHeapNodeMB once per supervisor. Regions of one name in a topology are one region.
type SharedMemory struct {
	Name            string  `json:"name"`
	OnHeapMB        float64 `json:"on_heap_mb,omitempty"`
	OffHeapWorkerMB float64 `json:"off_heap_worker_mb,omitempty"`
	OffHeapNodeMB   float64 `json:"off_heap_node_mb,omitempty"`
}

// Request is the resources that one executor asks for.
type Request struct {
	CPUPercent float64            `json:"cpu_percent"`
	OnHeapMB   float64            `json:"on_heap_mb"`
	OffHeapMB  float64            `json:"off_heap_mb,omitempty"`
	Generic    map[string]float64 `json:"generic,omitempty"`
	Shared     []SharedMemory     `json:"shared,omitempty"`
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

// Running is the workers that have a process, also while a rebalance hides them.
func (t *Topology) Running() []Worker {
	if t.Rebalancing {
		return t.Previous
	}
	return t.Workers
}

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
