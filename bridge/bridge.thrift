/*
 * One scheduling round between the shim in Nimbus and the optimizer.
 *
 * Transport: TCP, framed, binary protocol. A connection starts with hello.
 * Field ids are never reused, and an absent field must mean what it meant before the field existed.
 * VERSION rises only when a reader that skips unknown fields would act wrongly.
 */
namespace go wire
namespace java io.stormvane.internal.wire

const i32 VERSION = 1

exception Refusal {
  1: string message
}

struct Welcome {
  1: string optimizerVersion
  2: i32 maxRequestBytes
}

struct Supervisor {
  1: string id
  2: string host
  3: string rack
  4: list<i32> ports
  5: double cpuPercent
  6: double memoryMb
  7: map<string, double> generic
  8: bool blacklisted
  9: bool greylisted
  10: list<string> tags
}

/** For each executor its first and its last task, as big-endian i32. A round has tens of thousands, and structs cost it half its time. */
typedef binary Executors

struct Worker {
  1: string supervisor
  2: i32 port
  3: Executors executors
}

enum Kind {
  SYSTEM = 0
  SPOUT = 1
  BOLT = 2
}

enum Grouping {
  CUSTOM = 0
  SHUFFLE = 1
  LOCAL_OR_SHUFFLE = 2
  FIELDS = 3
  GLOBAL = 4
  ALL = 5
  NONE = 6
  DIRECT = 7
}

struct Input {
  1: string source
  2: string stream
  3: Grouping grouping
}

struct SharedMemory {
  1: string name
  2: double onHeapMb
  3: double offHeapWorkerMb
  4: double offHeapNodeMb
}

/** What each executor of a component asks for. */
struct Request {
  1: double cpuPercent
  2: double onHeapMb
  3: double offHeapMb
  4: map<string, double> generic
  /** The figure differs from Nimbus's default. */
  5: bool declaredCpu
  6: bool declaredMemory
  7: list<SharedMemory> shared
}

/** The shim works these out, because its fallback keeps them too. */
struct Rules {
  1: list<string> requiredTags
  2: list<string> forbiddenTags
  3: list<string> incompatible
  /** Zero is no limit. */
  4: i32 maxPerNode
}

struct Component {
  1: string id
  2: Kind kind
  3: Executors executors
  4: Request request
  5: list<Input> inputs
  6: optional Rules rules
  /** The topology.stormvane.* keys in the component's own conf, written like Topology.settings. */
  7: map<string, string> settings
  /** A spout whose executors each read their own part of the input, as Kafka's do. */
  8: bool partitioned
}

struct Topology {
  1: string id
  2: string name
  3: string owner
  4: i32 priority
  5: i64 launchTimeSecs
  6: i32 requestedWorkers
  /** Only the keys that bear on scheduling. Scalars are plain text, lists and maps JSON. */
  7: map<string, string> settings
  8: list<Component> components
  9: list<Worker> workers
  /** The last complete placement, sent while executors lack a worker. */
  10: list<Worker> previous
  11: bool rebalancing
  12: double maxHeapMb
  /** Settings that the shim had to ignore, as sentences. */
  13: list<string> problems
  /** The settings that tuning goes by, each as JSON. One that may hold a secret is left out. */
  14: optional map<string, string> tunables
  /** What the validator gave its workers to report with. It must reach no snapshot, log or reply. */
  15: optional string reportSecret
}

/** Something that the shim did on its own since the last round that reached the optimizer. */
struct Note {
  1: string topology
  2: i64 unixMillis
  3: string text
}

/** What the scheduler that really decides made of the same round. */
struct Shadow {
  1: string schedulerClass
  2: map<string, list<Worker>> workers
  /** The admin has left only placement to it. The plan's record and presets count, and its decisions do not. */
  3: optional bool placesOnly
}

struct Guarantee {
  1: double cpuPercent
  2: double memoryMb
  /** The pool's other entries, by resource. */
  3: optional map<string, double> generic
}

struct Round {
  /** Nimbus's own stormvane.* keys, written like Topology.settings. */
  1: map<string, string> settings
  2: list<Supervisor> supervisors
  3: list<Topology> topologies
  /** How long the shim will wait for the plan. */
  4: i32 waitMillis
  5: list<Note> notes
  /** Rounds without a valid plan since Nimbus started. */
  6: i64 fallbacks
  7: optional Shadow shadow
  /** By owner. */
  8: map<string, Guarantee> guarantees
  /** The record as the shim last read it: JSON, or empty if none was ever written. Absent in shadow mode, unless that is placesOnly. */
  9: optional string record
  /** HOST:PORT of this Nimbus's first Thrift port. Absent if it has none, keeps no record, or does not know its own name yet. */
  10: optional string nimbus
  /** Who owns a topology that is submitted without credentials. Absent if the shim relays. */
  11: optional string nimbusUser
  /** Another leader, or a write of this shim, may have changed the record since it was read. Plan.record is dropped. */
  12: optional bool recordStale
  /** Nimbus's own values of the tunables. */
  13: optional map<string, string> tunables
  /** Submissions pass Stormvane's validator. */
  14: optional bool validates
  /** Nimbus demands a sign-in, so calls to it go over the lines that the shim offers. */
  15: optional bool relays
  /** Who all workers run as. Absent if each runs as its owner. */
  16: optional string workerUser
}

struct Stop {
  1: string supervisor
  2: i32 port
  3: string actionId
}

/** A change to one topology's workers. Those that it does not mention stay as they are. */
struct Decision {
  1: string topology
  2: list<Stop> stop
  3: list<Worker> start
  /** Executors knowingly left without a worker. Any other missing executor makes the plan invalid. */
  4: i32 waiting
  5: string strategy
  6: string status
  7: list<string> reasons
}

/** What tuning found for a topology, for when its owner submits it again. Values are JSON. */
struct Preset {
  1: string owner
  2: string name
  /** The ids of its spouts and bolts, in order. */
  3: list<string> components
  /** What the owner's values were. If any differs now, the preset does not apply. */
  4: map<string, string> owners
  5: map<string, string> values
}

/** What the validator does to submissions until the next plan. */
struct Presets {
  /** Whether tuning acts on a topology whose owner names no mode, and on one whose owner names act. */
  1: bool actsUnasked
  2: bool actsIfAsked
  /** Every supervisor is known to have the wait strategy and the gate. */
  3: bool equipped
  4: list<Preset> known
  /** The same as the first two, for the autoscaler. */
  5: optional bool scalesUnasked
  6: optional bool scalesIfAsked
}

/** Applies as a whole or not at all. */
struct Plan {
  1: list<Decision> decisions
  /** For Nimbus's log. */
  2: list<string> warnings
  /** Replaces the round's record, unless that or the leader has changed. A later round shows whether it did. */
  3: optional string record
  4: optional Presets presets
}

/** The type of the application exception with which the shim answers a call that it could not, or may not, pass on. */
const i32 NOT_RELAYED = 1000
/** The same where it cannot sign in as the line's user. */
const i32 NOT_AS_USER = 1001

struct Line {
  1: bool wanted
  /** Whom Nimbus is to take the caller for. Empty is whoever Nimbus itself signs in as. */
  2: string user
}

service Optimizer {
  /** Its arguments never change, so that any two versions can tell each other no. */
  Welcome hello(1: i32 version, 2: string token, 3: string shimVersion) throws (1: Refusal refusal)

  Plan schedule(1: Round round) throws (1: Refusal refusal)

  /**
   * Says, every second, that ZooKeeper names another Nimbus as the leader.
   * An earlier shim says it after 15 s without a round, and may then name its own.
   */
  void standBy(1: string leader) throws (1: Refusal refusal)

  /** Says that a plan's record was written and read back, so that no later round shows an earlier one. */
  void stored(1: string record) throws (1: Refusal refusal)

  /**
   * Offers the connection as a line to the Nimbus at HOST:PORT, and waits some seconds for a caller.
   * Once one wants it, the roles change: the optimizer sends framed calls of Nimbus's service, until it hangs up.
   */
  Line offerLine(1: string nimbus) throws (1: Refusal refusal)
}
