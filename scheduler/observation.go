package scheduler

// Source is where measurements come from.
type Source string

const (
	// FromPlugin is the metrics plugin in the workers.
	FromPlugin Source = "plugin"
	// FromNimbus is Storm's own statistics, which are sampled, and know nothing of CPU, sizes or destinations.
	FromNimbus Source = "nimbus"
)

// Quality says how far figures can be trusted.
type Quality struct {
	// AgeSecs is since the oldest of the readings behind them arrived.
	AgeSecs float64 `json:"age_secs"`
	// Completeness is the share of the executors that they cover. Below 1, sums are too low.
	Completeness float64 `json:"completeness"`
}

// Observation is what a topology did of late. Rates are in tuples a second, and shares of time run from 0 to 1.
// What is nil or absent is unknown, never zero.
type Observation struct {
	Source Source `json:"source"`
	Quality
	// Warming means that some worker's JIT is still busy, so that tuples cost more than they will.
	Warming bool `json:"warming,omitempty"`
	// Rate is what the spouts emit, and FailRate how much of that fails.
	Rate       float64         `json:"rate"`
	FailRate   float64         `json:"fail_rate"`
	Components []ComponentLoad `json:"components"`
	Streams    []StreamLoad    `json:"streams,omitempty"`
	Workers    []WorkerLoad    `json:"workers,omitempty"`
}

// ComponentLoad sums up a component's executors. Storm's own streams are left out of what it emits and transfers.
type ComponentLoad struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	Quality
	EmitRate     float64 `json:"emit_rate"`
	TransferRate float64 `json:"transfer_rate"`
	ExecuteRate  float64 `json:"execute_rate"`
	AckRate      float64 `json:"ack_rate"`
	FailRate     float64 `json:"fail_rate"`
	// LatencyMillis is a bolt's execute latency or a spout's complete latency, weighted by tuples.
	LatencyMillis *float64 `json:"latency_millis,omitempty"`
	// Capacity is the share of its time that an executor spends executing. Sampling can take it above 1.
	MeanCapacity float64 `json:"mean_capacity"`
	MaxCapacity  float64 `json:"max_capacity"`
	// Lag is the records that a spout is behind its source.
	Lag *float64 `json:"lag,omitempty"`
	// Partitions counts those of its source, and InputRate is the records a second that arrive in them.
	Partitions int            `json:"partitions,omitempty"`
	InputRate  *float64       `json:"input_rate,omitempty"`
	Executors  []ExecutorLoad `json:"executors"`
	// Runtime is absent unless the component is wrapped by the runtime library.
	Runtime *RuntimeLoad `json:"runtime,omitempty"`
}

// ExecutorLoad is one thread.
type ExecutorLoad struct {
	Executor Executor `json:"executor"`
	Slot
	// Rate is what a bolt executes, or a spout emits.
	Rate     float64 `json:"rate"`
	Capacity float64 `json:"capacity"`
	// Timed counts the samples behind Capacity, and TimedMillis is their sum. Each is in whole milliseconds, so a small sum is mostly chance.
	Timed       float64 `json:"timed"`
	TimedMillis float64 `json:"timed_millis"`
	// Cores includes what the thread burns while it polls an empty queue, which it does once for each wake-up.
	Cores      *float64 `json:"cores,omitempty"`
	WakeUpRate *float64 `json:"wake_up_rate,omitempty"`
	// Blocked is the share of its time that a bolt waits, inside execute, for anything but a CPU. It is an estimate: polling lowers it,
	// and the throttling of a container can raise it.
	Blocked   *float64 `json:"blocked,omitempty"`
	QueueFill *float64 `json:"queue_fill,omitempty"`
	// AtPendingLimit and Backpressured are the shares of its time that a spout is held back.
	AtPendingLimit *float64 `json:"at_pending_limit,omitempty"`
	Backpressured  *float64 `json:"backpressured,omitempty"`
}

// StreamLoad is the tuples between two components on one stream.
type StreamLoad struct {
	From   string  `json:"from"`
	To     string  `json:"to"`
	Stream string  `json:"stream"`
	Rate   float64 `json:"rate"`
	// RemoteRate is the part that leaves its worker.
	RemoteRate *float64 `json:"remote_rate,omitempty"`
	// Bytes is the mean serialized size.
	Bytes *float64 `json:"bytes,omitempty"`
	// TaskShares holds each receiving task's part of a keyed stream, in task order.
	TaskShares []float64 `json:"task_shares,omitempty"`
	// ToWorkers holds the rate that arrives at each worker.
	ToWorkers []SlotRate `json:"to_workers,omitempty"`
}

// SlotRate is the tuples a second that arrive in a slot.
type SlotRate struct {
	Slot
	Rate float64 `json:"rate"`
}

// WorkerLoad is one process, as the plugin sees it.
type WorkerLoad struct {
	Slot
	// Cores is the whole process. SendingCores and ReceivingCores are the parts of it in Storm's transport.
	Cores          *float64 `json:"cores,omitempty"`
	SendingCores   *float64 `json:"sending_cores,omitempty"`
	ReceivingCores *float64 `json:"receiving_cores,omitempty"`
	// SentRate and ReceivedRate count the tuples to and from other workers, acks included.
	SentRate     float64  `json:"sent_rate"`
	ReceivedRate float64  `json:"received_rate"`
	LiveHeapMB   *float64 `json:"live_heap_mb,omitempty"`
}

// NodeLoad is a supervisor's machine, or its container where that has tighter limits.
type NodeLoad struct {
	Supervisor string  `json:"supervisor"`
	Host       string  `json:"host"`
	AgeSecs    float64 `json:"age_secs"`
	// Cores is how many it has, and UsedCores how many are busy, with Storm or anything else.
	Cores            *float64 `json:"cores,omitempty"`
	UsedCores        *float64 `json:"used_cores,omitempty"`
	MemoryMB         *float64 `json:"memory_mb,omitempty"`
	UsedMemoryMB     *float64 `json:"used_memory_mb,omitempty"`
	ReceivedMBPerSec *float64 `json:"received_mb_per_sec,omitempty"`
	SentMBPerSec     *float64 `json:"sent_mb_per_sec,omitempty"`
	DiskMB           *float64 `json:"disk_mb,omitempty"`
	UsedDiskMB       *float64 `json:"used_disk_mb,omitempty"`
	LinkMBPerSec     *float64 `json:"link_mb_per_sec,omitempty"`
	// Watts is what its processors and their memory draw, by their RAPL counters.
	Watts *float64 `json:"watts,omitempty"`
}

// Component returns the load of the component, or nil if none of its executors has reported.
func (o *Observation) Component(id string) *ComponentLoad {
	for i := range o.Components {
		if o.Components[i].ID == id {
			return &o.Components[i]
		}
	}
	return nil
}

// LatencyMillis is the complete latency of the slowest spout, or nil if no tuple is tracked.
func (o *Observation) LatencyMillis() (slowest *float64) {
	for i := range o.Components {
		if c := &o.Components[i]; c.Kind == Spout && c.LatencyMillis != nil && (slowest == nil || *c.LatencyMillis > *slowest) {
			slowest = c.LatencyMillis
		}
	}
	return slowest
}
