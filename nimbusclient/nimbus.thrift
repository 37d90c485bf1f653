/*
 * The part of Nimbus's Thrift interface that Stormvane reads. Names, ids and types are Apache Storm's,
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
