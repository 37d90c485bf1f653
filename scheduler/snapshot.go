package scheduler

import "slices"

// Snapshot is everything that one scheduling round may depend on. Nothing modifies it.
type Snapshot struct {
	Settings    Settings     `json:"settings"`
	Supervisors []Supervisor `json:"supervisors"`
	Topologies  []Topology   `json:"topologies"`
	// Moves are the ones that were ordered and have not been seen to happen.
	Moves []Move `json:"moves,omitempty"`
	// Rearrangements likewise.
	Rearrangements []Rearrangement `json:"rearrangements,omitempty"`
	Holds          []Hold          `json:"holds,omitempty"`
	// Paused holds the ids of the topologies that the admin has paused. None of them is evicted.
	Paused []string `json:"paused,omitempty"`
	// ForcedHosts are drained with force, which moves pinned workers too.
	ForcedHosts []string `json:"forced_hosts,omitempty"`
}

// Hold has a topology without workers wait, though it could be placed. Cause is a clause that follows "while".
type Hold struct {
	Topology string `json:"topology"`
	Cause    string `json:"cause"`
}

// Move orders a live worker to another supervisor, with all its executors. The round chooses which.
type Move struct {
	ActionID string `json:"action_id"`
	Topology string `json:"topology"`
	From     Slot   `json:"from"`
}

// Packing says what decides the number of a topology's workers.
type Packing string

const (
	// PackWorkers gives a topology topology.workers workers where slots allow.
	PackWorkers Packing = "workers"
	// PackResources makes requests hard limits, from which the number of workers follows.
	PackResources Packing = "resources"
)

// DefaultMinWorkerHeapMB is Settings.MinWorkerHeapMB when the settings name none.
const DefaultMinWorkerHeapMB = 256

// DefaultEvaluations is the search budget for one topology when the settings name none.
const DefaultEvaluations = 20_000

// Settings are the admin's choices for the whole cluster. Zero values mean the defaults.
type Settings struct {
	Strategy string  `json:"strategy,omitempty"`
	Packing  Packing `json:"packing,omitempty"`
	Seed     uint64  `json:"seed,omitempty"`
	// Evaluations is how many candidate placements a strategy may score for one topology.
	Evaluations int `json:"evaluations,omitempty"`
	// MinWorkerHeapMB is the heap that a worker should have where its topology declares no memory.
	MinWorkerHeapMB float64 `json:"min_worker_heap_mb,omitempty"`
	// MinWorkerCPUPercent is the least that a worker counts for: storm.worker.min.cpu.pcore.percent.
	MinWorkerCPUPercent float64 `json:"min_worker_cpu_percent,omitempty"`
	// Guarantees holds what each owner is promised under PackResources.
	Guarantees map[string]Guarantee `json:"guarantees,omitempty"`
	// PriorityStrategy orders topologies under PackResources. Empty means that it is not known, as with an older shim.
	PriorityStrategy PriorityStrategy `json:"priority_strategy,omitempty"`
}

// PriorityStrategy stands for a class in resource.aware.scheduler.priority.strategy.
type PriorityStrategy string

const (
	// PriorityDefault serves first the owner who is least beyond the guarantee of CPU and memory.
	PriorityDefault PriorityStrategy = "default"
	// PriorityFIFO does so within the guarantees, and beyond them serves the newest topology first.
	PriorityFIFO PriorityStrategy = "fifo"
	// PriorityGeneric is PriorityDefault with generic resources counted too.
	PriorityGeneric PriorityStrategy = "generic"
)

// Guarantee is an owner's entry in resource.aware.scheduler.user.pools.
type Guarantee struct {
	CPUPercent float64 `json:"cpu_percent"`
	MemoryMB   float64 `json:"memory_mb"`
	// Generic counts under PriorityGeneric.
	Generic map[string]float64 `json:"generic,omitempty"`
}

// Supervisor is one node, or one NUMA zone of a node.
type Supervisor struct {
	ID   string `json:"id"`
	Host string `json:"host"`
	Rack string `json:"rack,omitempty"`
	// Ports holds used and free ports alike. Nimbus leaves out a dead worker's port for one round.
	Ports      []int              `json:"ports"`
	CPUPercent float64            `json:"cpu_percent"`
	MemoryMB   float64            `json:"memory_mb"`
	Generic    map[string]float64 `json:"generic,omitempty"`
	Tags       []string           `json:"tags,omitempty"`
	// LinkMBPerSec is what the network link carries each way. Zero means that it is no limit.
	LinkMBPerSec float64 `json:"link_mb_per_sec,omitempty"`
	// Drained supervisors get no new workers. Those that they have leave by Moves.
	Drained bool `json:"drained,omitempty"`
	// Unsteady supervisors were lost repeatedly of late. They are used last, and no worker moves to them.
	Unsteady bool `json:"unsteady,omitempty"`
	// Blacklisted supervisors keep their workers but get no new ones.
	Blacklisted bool `json:"blacklisted,omitempty"`
	// Greylisted supervisors left the blacklist only because slots ran short. They are used last.
	Greylisted bool `json:"greylisted,omitempty"`
	// Measured takes the place of CPUPercent in the performance model, for topologies that have Costs. It binds no hard rule.
	Measured *MeasuredCPU `json:"measured,omitempty"`
}

// StormDefaultCPUPercent is what a supervisor declares when nobody set supervisor.cpu.capacity.
const StormDefaultCPUPercent = 400

// MeasuredCPU is what a node really has, and what is in use.
type MeasuredCPU struct {
	CapacityPercent float64 `json:"capacity_percent"`
	UsedPercent     float64 `json:"used_percent,omitempty"`
	// Topologies holds, by id, the part of each topology whose workers report it.
	Topologies map[string]float64 `json:"topologies,omitempty"`
}

// Slot is a place where one worker can run.
type Slot struct {
	Supervisor string `json:"supervisor"`
	Port       int    `json:"port"`
}

// Worker is a JVM in a slot. Any change to its executors restarts it.
type Worker struct {
	Slot
	Executors []Executor `json:"executors"`
}

// Same says whether Storm takes the two for one worker: the same slot, and the same executors in any order.
func (w Worker) Same(other Worker) bool {
	byTask := func(x, y Executor) int { return x.FirstTask - y.FirstTask }
	return w.Slot == other.Slot && len(w.Executors) == len(other.Executors) && slices.Equal(
		slices.SortedFunc(slices.Values(w.Executors), byTask), slices.SortedFunc(slices.Values(other.Executors), byTask))
}
