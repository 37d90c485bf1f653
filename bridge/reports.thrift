/*
 * What the metrics plugin in a worker tells the optimizer.
 *
 * Transport: TLS, framed, binary protocol. A connection starts with prove or hello, and lasts for many reports.
 * Every count runs from the worker's start, so a lost report loses nothing, and nothing is queued.
 * Field ids are never reused, and an absent optional field means "unknown".
 */
namespace go reportwire
namespace java io.stormvane.internal.metrics.wire

const i32 VERSION = 1

exception Refusal {
  1: string message
}

/** The gauges of the runtime library's wrappers, summed over an executor's tasks. Unsent and unstored are of the moment. */
struct Wrappers {
  1: i64 throttledMillis
  2: i64 loadedMillis
  3: i64 replayed
  4: i64 deadLetters
  5: i64 unsent
  6: i64 unstored
  7: i64 storeWaitMillis
  8: i64 storeFailures
  9: i64 lost
  10: i64 lossAlarms
}

/** The threads, other than the executor's, that ack, fail or emit for one task: a pool, a timer, or the reader of a subprocess. */
struct Helpers {
  1: i32 task
  /** At this moment. */
  2: i32 threads
  3: bool subprocess
  /** The time in which they were at work, as the mean over the threads, and that in which tuples waited for all of them. */
  4: i64 busyNanos
  5: i64 fullNanos
  6: i64 cpuNanos
}

/**
 * Complete latencies, as two histograms. Bucket n starts at 2^((n-1)/8) microseconds.
 * Each is packed like a stream's deliveries, with buckets in place of tasks.
 */
struct Latencies {
  /** What Storm's ackers timed, in whole milliseconds. */
  1: binary sampled
  /** From each emit to the ack that has the same place in line. */
  2: binary inOrder
}

/** The gate before a spout executor's tasks. Its counts run from when it took the order with that id. */
struct Gate {
  1: i64 order
  2: i32 window
  /** The acks in the later half of each slice, and the length of those halves, at the window and at the probe. */
  3: i64 windowAcks
  4: i64 windowNanos
  5: i64 probeAcks
  6: i64 probeNanos
  /** What it had to let through because no ack came, or zero. */
  7: i32 needed
}

/**
 * One thread. A bolt's counts leave out chores: ticks, checkpoints, and the coordination of Trident's batches.
 * An acker's tuples may not be counted at all.
 */
struct Executor {
  1: i32 firstTask
  2: i32 lastTask
  3: i64 executed
  4: i64 acked
  5: i64 failed
  /** The tuples whose latency Storm sampled, and their sum: execute latency in a bolt, complete latency in a spout. */
  6: i64 timed
  7: i64 timedMillis
  8: optional i64 cpuNanos
  /** How long the thread was ready to run, and got no CPU. */
  9: optional i64 runDelayNanos
  /** How long a spout was held back, by its pending limit or its window, and by backpressure. */
  10: optional i64 pendingMillis
  11: optional i64 backpressureMillis
  /** At this moment: the receive queue, from 0 to 1, and the records in a spout's source that it has yet to emit. */
  12: optional double queueFill
  13: optional i64 lag
  /** On the user's streams. */
  14: i64 emitted
  /** How often the thread was given a CPU, which for an idle one is each time that it polls. */
  15: optional i64 wakeUps
  /** The partitions that a Kafka spout reads, and the records a second that lately arrived in them. */
  16: optional i64 partitions
  17: optional double inputRate
  18: optional Wrappers wrappers
  /** The tuples whose process latency Storm sampled, and their sum. */
  19: optional i64 processed
  20: optional i64 processedMillis
  /** The time in chores, estimated from those that Storm sampled. */
  21: optional i64 choreMillis
  22: optional list<Helpers> helpers
  /** The CPU time of the processes that the thread started, and of theirs. */
  23: optional i64 subprocessNanos
  24: optional Latencies latencies
  /** How long a spout was deactivated. */
  25: optional i64 inactiveMillis
  26: optional i64 allocatedBytes
  27: optional Gate gate
}

/** What the worker's executors of one component emitted on one stream. */
struct Stream {
  1: string component
  2: string id
  3: i64 emitted
  /** For each receiving task in rising order, two unsigned LEB128 numbers: how far its id is above the last, and its tuples. */
  4: binary delivered
  /** The tuples that were serialized as a sample, and their sum. */
  5: i64 sized
  6: i64 sizedBytes
}

/**
 * The commonest keys among the tuples that one task took from one input, estimated from a sample.
 * A key goes by a serial number, which says when it entered the sketch and nothing of its value or its hash.
 */
struct Keys {
  1: i32 task
  2: string source
  3: string stream
  /** The grouping is Storm's partial-key grouping, and not one by fields. */
  4: bool partial
  5: i64 tuples
  6: i64 samples
  /** The tuples of at most 32 keys since each entered. It is packed like a stream's deliveries, with serial numbers in place of tasks. */
  7: binary counts
  /** Under partial keys, and packed likewise: the other task that gets each key. */
  8: binary partners
}

/** The machine, or the container where that has tighter limits. */
struct Node {
  1: optional double cores
  2: optional i64 busyNanos
  3: optional i64 memoryBytes
  4: optional i64 memoryUsedBytes
  /** Of the busiest interface, loopback aside. */
  5: optional i64 receivedBytes
  6: optional i64 sentBytes
  /** Of the file system that holds the worker's folder. */
  7: optional i64 diskBytes
  8: optional i64 diskUsedBytes
  /** The speed of that interface, each way. */
  9: optional i64 linkBytesPerSec
  /** From the RAPL counters of the processor packages and their memory. */
  10: optional i64 energyMicrojoules
}

struct Report {
  1: string topology
  2: string host
  3: i32 port
  /** Random, and new with each process. */
  4: i64 incarnation
  5: i64 uptimeNanos
  /** Of the whole process. */
  6: optional i64 cpuNanos
  7: optional i64 compilingMillis
  /** The heap that the last collection left in use. */
  8: optional i64 liveHeapBytes
  9: list<Executor> executors
  10: list<Stream> streams
  11: optional Node node
  /** The CPU time of Storm's threads that send tuples to other workers, and of those that receive them. */
  12: optional i64 sendingNanos
  13: optional i64 receivingNanos
  /** How long garbage collection has stopped the process. */
  14: optional i64 collectingMillis
  15: optional i64 maxHeapBytes
  /** topology.stormvane.tune.stamp as the worker started with it, or empty. A jar that sends it has the wait strategy and the gate. */
  16: optional string stamp
  /** The JVM runs G1, and no option names a collector. */
  17: optional bool g1ByDefault
  /** At most 1,024. A jar that counts keys sends the list even if it is empty. */
  18: optional list<Keys> keys
}

struct Waits {
  1: i32 spinMicros
  2: i32 sleepMicros
}

/** The most tuples in flight for each spout executor. A probe, unless zero, takes turns with it, by the wall clock. */
struct Window {
  1: i64 order
  2: i32 size
  3: i32 probe
  4: i32 sliceMillis
  /** After so long without an ack, the gate lets more through. */
  5: i32 stallMillis
}

/** Values that a running worker can take. Without waits it goes by its conf, and without a window its gates are open. */
struct Orders {
  /** Only the leader knows. Another's answer changes nothing. */
  1: bool known
  2: optional Waits waits
  3: optional Window window
}

struct Admission {
  /** The optimizer's own, as "optimizer". It is absent on a standby, and before a round has shown the topology. */
  1: optional binary proof
  /** When to try again, without one. */
  2: i32 dueMillis
}

service Collector {
  /**
   * For a worker whose topology has a secret. The connection is then good for that topology alone.
   * A proof is the HMAC-SHA256, under the secret, of the word "worker" and the server's certificate in DER.
   * So neither side gives the secret away, and nobody in between can pass a proof on.
   */
  Admission prove(1: i32 version, 2: string topology, 3: binary proof) throws (1: Refusal refusal)

  /**
   * For one with only a bundle's token, which is good for no topology that has a secret.
   * Its arguments never change, so that any two versions can tell each other no.
   */
  void hello(1: i32 version, 2: string token) throws (1: Refusal refusal)

  /** Returns the milliseconds until the next report is due. */
  i32 report(1: Report report) throws (1: Refusal refusal)

  /** For the topology of the last report. Only a worker that has the wait strategy or a gate asks. */
  Orders orders() throws (1: Refusal refusal)
}
