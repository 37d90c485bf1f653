/*
 * The part of Nimbus's Thrift interface that Stormvane uses. Names, ids and types are Apache Storm's,
 * the same from 2.6 to 2.8. Nothing is required here, so that a field which Storm drops costs no reply.
 */
namespace go wire

exception NotAliveException {
  1: string msg
}

exception AuthorizationException {
  1: string msg
}

struct NimbusSummary {
  1: string host
  2: i32 port
  4: bool isLeader
  5: string version
  6: i32 tlsPort
}

struct SupervisorSummary {
  1: string host
  3: i32 num_workers
  4: i32 num_used_workers
  5: string supervisor_id
}

struct TopologySummary {
  1: string id
  2: string name
  4: i32 num_executors
  5: i32 num_workers
  7: string status
  513: string sched_status
}

struct ClusterSummary {
  1: list<SupervisorSummary> supervisors
  3: list<TopologySummary> topologies
  4: list<NimbusSummary> nimbuses
}

struct GlobalStreamId {
  1: string componentId
  2: string streamId
}

/** Each map is by window, and then by stream. */
struct BoltStats {
  1: map<string, map<GlobalStreamId, i64>> acked
  2: map<string, map<GlobalStreamId, i64>> failed
  4: map<string, map<GlobalStreamId, i64>> executed
  5: map<string, map<GlobalStreamId, double>> execute_ms_avg
}

struct SpoutStats {
  1: map<string, map<string, i64>> acked
  2: map<string, map<string, i64>> failed
  3: map<string, map<string, double>> complete_ms_avg
}

/** A union in Storm. */
struct ExecutorSpecificStats {
  1: optional BoltStats bolt
  2: optional SpoutStats spout
}

struct ExecutorStats {
  1: map<string, map<string, i64>> emitted
  2: map<string, map<string, i64>> transferred
  3: optional ExecutorSpecificStats specific
}

struct ExecutorInfo {
  1: i32 task_start
  2: i32 task_end
}

struct ExecutorSummary {
  1: optional ExecutorInfo executor_info
  2: string component_id
  3: string host
  4: i32 port
  5: i32 uptime_secs
  7: optional ExecutorStats stats
}

struct TopologyInfo {
  4: list<ExecutorSummary> executors
}

enum NumErrorsChoice {
  NONE = 1
}

struct GetInfoOptions {
  1: NumErrorsChoice num_err_choice
}

service Nimbus {
  NimbusSummary getLeader() throws (1: AuthorizationException aze)

  ClusterSummary getClusterInfo() throws (1: AuthorizationException aze)

  string getNimbusConf() throws (1: AuthorizationException aze)

  string getTopologyConf(1: string id) throws (1: NotAliveException e, 2: AuthorizationException aze)

  TopologyInfo getTopologyInfoWithOpts(1: string id, 2: GetInfoOptions options)
    throws (1: NotAliveException e, 2: AuthorizationException aze)
}

exception AlreadyAliveException {
  1: string msg
}

exception InvalidTopologyException {
  1: string msg
}

exception KeyNotFoundException {
  1: string msg
}

/*
 * A topology's graph is read and submitted again, so the structs from here to StormTopology have every one of Storm's fields.
 * Those whose fields are all optional are unions in Storm.
 */
struct JavaObjectArg {
  1: optional i32 int_arg
  2: optional i64 long_arg
  3: optional string string_arg
  4: optional bool bool_arg
  5: optional binary binary_arg
  6: optional double double_arg
}

struct JavaObject {
  1: string full_class_name
  2: list<JavaObjectArg> args_list
}

struct NullStruct {
}

struct Grouping {
  1: optional list<string> fields
  2: optional NullStruct shuffle
  3: optional NullStruct all
  4: optional NullStruct none
  5: optional NullStruct direct
  6: optional JavaObject custom_object
  7: optional binary custom_serialized
  8: optional NullStruct local_or_shuffle
}

struct StreamInfo {
  1: list<string> output_fields
  2: bool direct
}

struct ShellComponent {
  1: optional string execution_command
  2: optional string script
}

struct ComponentObject {
  1: optional binary serialized_java
  2: optional ShellComponent shell
  3: optional JavaObject java_object
}

struct ComponentCommon {
  1: map<GlobalStreamId, Grouping> inputs
  2: map<string, StreamInfo> streams
  3: optional i32 parallelism_hint
  4: optional string json_conf
}

/** Storm's SpoutSpec, Bolt and StateSpoutSpec, which are alike on the wire. */
struct ComponentSpec {
  1: ComponentObject code
  2: ComponentCommon common
}

struct SharedMemory {
  1: string name
  2: optional double on_heap
  3: optional double off_heap_worker
  4: optional double off_heap_node
}

struct StormTopology {
  1: map<string, ComponentSpec> spouts
  2: map<string, ComponentSpec> bolts
  3: map<string, ComponentSpec> state_spouts
  4: optional list<binary> worker_hooks
  5: optional list<string> dependency_jars
  6: optional list<string> dependency_artifacts
  7: optional string storm_version
  8: optional string jdk_version
  9: optional map<string, set<string>> component_to_shared_memory
  10: optional map<string, SharedMemory> shared_memory
}

struct KillOptions {
  1: optional i32 wait_secs
}

struct RebalanceOptions {
  1: i32 wait_secs
  2: optional i32 num_workers
  3: optional map<string, i32> num_executors
  4: optional map<string, map<string, double>> topology_resources_overrides
  5: optional string topology_conf_overrides
}

enum TopologyInitialStatus {
  INACTIVE = 2
}

struct SubmitOptions {
  1: TopologyInitialStatus initial_status
}

struct AccessControl {
  1: i32 type
  2: optional string name
  3: i32 access
}

struct SettableBlobMeta {
  1: list<AccessControl> acl
  2: optional i32 replication_factor
}

struct ReadableBlobMeta {
  1: SettableBlobMeta settable
}

struct BeginDownloadResult {
  2: string session
  3: optional i64 data_size
}

/** What changing topologies takes. Storm has it all in one service, whose name is not on the wire. */
service Control extends Nimbus {
  TopologySummary getTopologySummary(1: string id) throws (1: NotAliveException e, 2: AuthorizationException aze)

  TopologySummary getTopologySummaryByName(1: string name) throws (1: NotAliveException e, 2: AuthorizationException aze)

  StormTopology getUserTopology(1: string id) throws (1: NotAliveException e, 2: AuthorizationException aze)

  void activate(1: string name) throws (1: NotAliveException e, 2: AuthorizationException aze)

  void deactivate(1: string name) throws (1: NotAliveException e, 2: AuthorizationException aze)

  void killTopologyWithOpts(1: string name, 2: KillOptions options) throws (1: NotAliveException e, 2: AuthorizationException aze)

  void rebalance(1: string name, 2: RebalanceOptions options)
    throws (1: NotAliveException e, 2: InvalidTopologyException ite, 3: AuthorizationException aze)

  void submitTopologyWithOpts(1: string name, 2: string jar, 3: string conf, 4: StormTopology topology, 5: SubmitOptions options)
    throws (1: AlreadyAliveException e, 2: InvalidTopologyException ite, 3: AuthorizationException aze)

  string beginFileUpload() throws (1: AuthorizationException aze)

  void uploadChunk(1: string location, 2: binary chunk) throws (1: AuthorizationException aze)

  void finishFileUpload(1: string location) throws (1: AuthorizationException aze)

  ReadableBlobMeta getBlobMeta(1: string key) throws (1: AuthorizationException aze, 2: KeyNotFoundException knf)

  BeginDownloadResult beginBlobDownload(1: string key) throws (1: AuthorizationException aze, 2: KeyNotFoundException knf)

  binary downloadBlobChunk(1: string session) throws (1: AuthorizationException aze)

  string beginCreateBlob(1: string key, 2: SettableBlobMeta meta) throws (1: AuthorizationException aze)

  void uploadBlobChunk(1: string session, 2: binary chunk) throws (1: AuthorizationException aze)

  void finishBlobUpload(1: string session) throws (1: AuthorizationException aze)

  void createStateInZookeeper(1: string key)

  void deleteBlob(1: string key) throws (1: AuthorizationException aze, 2: KeyNotFoundException knf)
}
