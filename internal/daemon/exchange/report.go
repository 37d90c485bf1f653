package exchange

import (
	"encoding/binary"
	"iter"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Report is a worker's counters, which all run from its start. What is nil is unknown.
type Report struct {
	Topology, Host string
	Port           int
	// Incarnation differs from one process to the next. Nimbus's statistics have none.
	Incarnation int64
	Uptime      time.Duration
	// SendingNanos and ReceivingNanos are the parts of CPUNanos in Storm's transport threads.
	CPUNanos, SendingNanos, ReceivingNanos *int64
	CompilingMillis, LiveHeapBytes         *int64
	CollectingMillis, MaxHeapBytes         *int64
	Executors                              []ExecutorCounts
	Streams                                []StreamCounts
	Node                                   NodeCounts
	// Stamp names the change of tuning that the worker started with, or is empty. A jar that cannot be tuned has none.
	Stamp *string
	// G1ByDefault means that the JVM runs that collector, and that no option names one.
	G1ByDefault bool
	// CountsKeys means that the jar is new enough to send Keys.
	CountsKeys bool
	Keys       []KeyCounts
}

// A report has at most MostSketches, and each of them at most SketchSlots keys.
const (
	MostSketches = 1024
	SketchSlots  = 32
)

// KeyCounts is a sketch of the commonest keys that one task took from one input.
type KeyCounts struct {
	Task           int
	Source, Stream string
	// Partial means that the grouping is by partial keys, and not by fields.
	Partial bool
	// Tuples is what the Samples stand for.
	Tuples, Samples int64
	// Counts has each key's tuples since it entered the sketch, and Partners the other task that gets it.
	// Both are by a serial number, which says nothing of the key.
	Counts, Partners Packed
}

// ExecutorCounts is one thread.
type ExecutorCounts struct {
	scheduler.Executor
	Emitted, Executed, Acked, Failed int64
	// Timed counts the tuples whose latency was sampled, and TimedMillis is their sum.
	Timed, TimedMillis                int64
	CPUNanos, RunDelayNanos, WakeUps  *int64
	PendingMillis, BackpressureMillis *int64
	// Processed and ProcessedMillis are likewise for a bolt's time until it acks. ChoreMillis is its time in ticks,
	// checkpoints and Trident's coordination, which no other count includes.
	Processed, ProcessedMillis, ChoreMillis int64
	InactiveMillis                          int64
	SubprocessNanos, AllocatedBytes         *int64
	Helpers                                 []HelperCounts
	// A spout's latencies are histograms: of those that Storm sampled, and of all if acks came in the order of emits.
	SampledLatencies, InOrderLatencies Packed
	// QueueFill and Lag are of the moment.
	QueueFill *float64
	Lag       *int64
	// Partitions counts those of its source that a spout reads, and InputRate is the records a second that arrive in them.
	Partitions *int64
	InputRate  *float64
	// Runtime is nil without a wrapper of the runtime library.
	Runtime *RuntimeCounts
	// Gate is nil unless a spout has one.
	Gate *GateCounts
}

// HelperCounts is the threads, other than its executor's, that work for a task. Threads is of the moment.
type HelperCounts struct {
	Task, Threads int32
	Subprocess    bool
	// BusyNanos is the mean over the threads. In FullNanos, tuples waited for all of them.
	BusyNanos, FullNanos, CPUNanos int64
}

// A histogram of latencies has so many buckets. The first starts at a microsecond.
const (
	Buckets            = 256
	BucketsPerDoubling = 8
)

// RuntimeCounts is the state of those. Unsent and Unstored are of the moment.
type RuntimeCounts struct {
	ThrottledMillis, LoadedMillis                              int64
	Replayed, DeadLetters, Unsent                              int64
	Unstored, StoreWaitMillis, StoreFailures, Lost, LossAlarms int64
}

// StreamCounts is what the worker's executors of a component emitted on one stream.
type StreamCounts struct {
	Component, ID string
	Emitted       int64
	// Delivered says where the tuples went. Nimbus's statistics have only their sum, Transferred.
	Delivered   Packed
	Transferred int64
	// Sized counts the tuples that were serialized as a sample, and SizedBytes is their sum.
	Sized, SizedBytes int64
}

// NodeCounts is the worker's machine or container.
type NodeCounts struct {
	Cores                        *float64
	BusyNanos                    *int64
	MemoryBytes, MemoryUsedBytes *int64
	ReceivedBytes, SentBytes     *int64
	DiskBytes, DiskUsedBytes     *int64
	LinkBytesPerSec              *int64
	EnergyMicrojoules            *int64
}

// Packed holds counts by task, or by bucket, in rising order.
// Each is two varints: how far its id is above the last, and its tuples.
// They stay packed, because all the workers of a large cluster have tens of millions.
type Packed []byte

// Next takes the first task off. A step of zero means that there is none, or that the bytes are malformed.
func (d Packed) Next() (step, tuples uint64, rest Packed) {
	step, a := binary.Uvarint(d)
	if a <= 0 {
		return 0, 0, d
	}
	tuples, b := binary.Uvarint(d[a:])
	if b <= 0 || step == 0 {
		return 0, 0, d
	}
	return step, tuples, d[a+b:]
}

// Growth yields each id of the later reading, with what it has beyond the earlier. That may lack some.
func Growth(from, to Packed) iter.Seq2[uint64, uint64] {
	return func(yield func(uint64, uint64) bool) {
		var id, earlierID, earlier uint64
		for len(to) > 0 {
			var step, tuples uint64
			step, tuples, to = to.Next()
			for id += step; earlierID < id && len(from) > 0; earlierID += step {
				step, earlier, from = from.Next()
			}
			if earlierID == id {
				tuples -= min(tuples, earlier)
			}
			if !yield(id, tuples) {
				return
			}
		}
	}
}

// Append adds a task, whose id is step above the last.
func (d Packed) Append(step, tuples uint64) Packed {
	return binary.AppendUvarint(binary.AppendUvarint(d, step), tuples)
}
