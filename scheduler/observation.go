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
	// Inactive means that its spouts are deactivated.
	Inactive bool `json:"inactive,omitempty"`
	// Rate is what the spouts emit or, where nothing is acked and a bolt does not keep up, what that bolt gets through
	// of it. FailRate is how much fails.
	Rate     float64 `json:"rate"`
	FailRate float64 `json:"fail_rate"`
	// Latency is that of all its spouts' tuples together.
	Latency    *Percentiles    `json:"latency,omitempty"`
	Components []ComponentLoad `json:"components"`
	Streams    []StreamLoad    `json:"streams,omitempty"`
	Workers    []WorkerLoad    `json:"workers,omitempty"`
}

// Percentiles are of the complete latency, over the last Secs.
type Percentiles struct {
	MedianMillis float64 `json:"median_millis"`
	P99Millis    float64 `json:"p99_millis"`
	Secs         float64 `json:"secs"`
}

// ComponentLoad sums up a component's executors. Its rates leave out Storm's own streams, ticks and checkpoints.
type ComponentLoad struct {
	ID string `json:"id"`
	// Name is what the user calls it, which differs from the id only in Trident.
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	Quality
	EmitRate     float64 `json:"emit_rate"`
	TransferRate float64 `json:"transfer_rate"`
	ExecuteRate  float64 `json:"execute_rate"`
	AckRate      float64 `json:"ack_rate"`
	FailRate     float64 `json:"fail_rate"`
	// LatencyMillis is a bolt's execute latency or a spout's complete latency, weighted by tuples.
	LatencyMillis *float64 `json:"latency_millis,omitempty"`
	// Latency is a spout's.
	Latency *Percentiles `json:"latency,omitempty"`
	// ProcessMillis is a bolt's time from taking a tuple to acking it, and Held the tuples that are between the two.
	ProcessMillis *float64 `json:"process_millis,omitempty"`
	Held          *float64 `json:"held,omitempty"`
	// These are of its executors' Capacity.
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
	Rate float64 `json:"rate"`
	// Capacity is the share of its time that it executes or, if that is more, that its helpers are busy.
	// Sampling can take it above 1. Chores is the share in ticks, checkpoints and the ends of Trident's batches.
	Capacity float64 `json:"capacity"`
	Chores   float64 `json:"chores,omitempty"`
	// Helpers is absent unless other threads, or a subprocess, work for it.
	Helpers *HelperLoad `json:"helpers,omitempty"`
	// Timed counts the samples behind Capacity, and TimedMillis is their sum. Each is in whole milliseconds, so a small sum is mostly chance.
	Timed       float64 `json:"timed"`
	TimedMillis float64 `json:"timed_millis"`
	// Cores includes PollingCores, which the thread burns in looking at an empty queue, once for each wake-up.
	Cores             *float64 `json:"cores,omitempty"`
	PollingCores      float64  `json:"polling_cores,omitempty"`
	AllocatedMBPerSec *float64 `json:"allocated_mb_per_sec,omitempty"`
	WakeUpRate        *float64 `json:"wake_up_rate,omitempty"`
	// RunDelay is the share of its time that it waits for a CPU, and Blocked that in which a bolt waits, inside
	// execute, for anything else. That is an estimate, which the throttling of a container can raise.
	RunDelay  *float64 `json:"run_delay,omitempty"`
	Blocked   *float64 `json:"blocked,omitempty"`
	QueueFill *float64 `json:"queue_fill,omitempty"`
	// AtPendingLimit and Backpressured are the shares of its time that a spout is held back.
	AtPendingLimit *float64 `json:"at_pending_limit,omitempty"`
	Backpressured  *float64 `json:"backpressured,omitempty"`
}

// HelperLoad is the work that an executor's tasks hand to threads of their own, or to subprocesses.
type HelperLoad struct {
	Subprocess bool `json:"subprocess,omitempty"`
	// Threads, Busy and Full are of the busiest task.
	// Full is the share of the time in which tuples wait for its threads.
	Threads int     `json:"threads"`
	Busy    float64 `json:"busy"`
	Full    float64 `json:"full"`
	// TasksBusy sums up all tasks' Busy, and AtWork is the mean number of threads that are.
	TasksBusy float64 `json:"tasks_busy"`
	AtWork    float64 `json:"at_work"`
	// Cores is what those threads use, and SubprocessCores what is used outside the worker's process.
	Cores           float64 `json:"cores"`
	SubprocessCores float64 `json:"subprocess_cores,omitempty"`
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
	// Cores is the whole process, with its subprocesses. SendingCores and ReceivingCores are the parts of it in Storm's
	// transport, and PollingCores is the part that would give way to work.
	Cores          *float64 `json:"cores,omitempty"`
	PollingCores   float64  `json:"polling_cores,omitempty"`
	SendingCores   *float64 `json:"sending_cores,omitempty"`
	ReceivingCores *float64 `json:"receiving_cores,omitempty"`
	// SentRate and ReceivedRate count the tuples to and from other workers, acks included.
	SentRate     float64  `json:"sent_rate"`
	ReceivedRate float64  `json:"received_rate"`
	LiveHeapMB   *float64 `json:"live_heap_mb,omitempty"`
	MaxHeapMB    *float64 `json:"max_heap_mb,omitempty"`
	// Collecting is the share of the time in which garbage collection stops it.
	Collecting *float64 `json:"collecting,omitempty"`
}

// NodeLoad is a supervisor's machine, or its container where that has tighter limits.
type NodeLoad struct {
	Supervisor string  `json:"supervisor"`
	Host       string  `json:"host"`
	AgeSecs    float64 `json:"age_secs"`
	// Cores is how many it has, and UsedCores how many are busy, with Storm or anything else.
	// PollingCores of those are its workers', and would give way to work.
	Cores            *float64 `json:"cores,omitempty"`
	UsedCores        *float64 `json:"used_cores,omitempty"`
	PollingCores     float64  `json:"polling_cores,omitempty"`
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

// Busy is the share of its time that the executor, or what helps it, is at work.
func (e *ExecutorLoad) Busy() float64 {
	if e.Cores == nil {
		return e.Capacity
	}
	return max(e.Capacity, *e.Cores-e.PollingCores)
}

// HandsOff says whether its helpers, and not its own thread, set what it can do.
func (e *ExecutorLoad) HandsOff() bool {
	return e.Helpers != nil && e.Helpers.Busy > 0 && e.Helpers.Busy >= min(SaturatedFrom, e.Capacity)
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
