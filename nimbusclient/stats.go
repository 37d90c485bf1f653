package nimbusclient

import (
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

func clusterFrom(summary *wire.ClusterSummary) (c Cluster) {
	for _, n := range summary.Nimbuses {
		if n.IsLeader {
			c.Leader, c.StormVersion = net.JoinHostPort(n.Host, strconv.Itoa(int(n.Port))), n.Version
		}
	}
	for _, s := range summary.Supervisors {
		c.Supervisors = append(c.Supervisors, Supervisor{ID: s.SupervisorID, Host: s.Host, Slots: int(s.NumWorkers), UsedSlots: int(s.NumUsedWorkers)})
	}
	for _, t := range summary.Topologies {
		c.Topologies = append(c.Topologies, Topology{
			ID: t.ID, Name: t.Name, Status: t.Status, SchedulerStatus: t.SchedStatus, Workers: int(t.NumWorkers), Executors: int(t.NumExecutors),
		})
	}
	return c
}

func isSystem(id string) bool { return strings.HasPrefix(id, "__") }

// isUsers takes a stream's id, or the key of an input.
func isUsers(key string) bool {
	stream, _, _ := strings.Cut(key, "\x00")
	return !scheduler.IsStormsStream(stream)
}

func componentsFrom(executors []*wire.ExecutorSummary) (components []Component) {
	byID := map[string][]*wire.ExecutorSummary{}
	for _, e := range executors {
		if !isSystem(e.ComponentID) {
			byID[e.ComponentID] = append(byID[e.ComponentID], e)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		components = append(components, Component{ID: id, Executors: len(byID[id]), Activity: activityOf(byID[id])})
	}
	return components
}

// activityOf adds up the executors' own rates, because a restarted one has counted for a shorter time than the others.
func activityOf(executors []*wire.ExecutorSummary) *Activity {
	var a Activity
	var reporting int
	var timed, millis float64
	for _, e := range executors {
		if e.Stats == nil || e.Stats.Specific == nil || e.UptimeSecs <= 0 {
			continue
		}
		reporting++
		secs := float64(min(e.UptimeSecs, recentSecs))
		a.EmitRate += sum(e.Stats.Emitted[recent]) / secs
		a.TransferRate += sum(e.Stats.Transferred[recent]) / secs
		if spout := e.Stats.Specific.Spout; spout != nil {
			acked := spout.Acked[recent]
			a.Spout, a.AckRate, a.FailRate = true, a.AckRate+sum(acked)/secs, a.FailRate+sum(spout.Failed[recent])/secs
			timed, millis = timed+sum(acked), millis+weighted(acked, spout.CompleteMsAvg[recent])
		} else if bolt := e.Stats.Specific.Bolt; bolt != nil {
			executed := byInput(bolt.Executed[recent])
			a.ExecuteRate += sum(executed) / secs
			a.AckRate, a.FailRate = a.AckRate+sum(byInput(bolt.Acked[recent]))/secs, a.FailRate+sum(byInput(bolt.Failed[recent]))/secs
			busy := weighted(executed, byInput(bolt.ExecuteMsAvg[recent]))
			if timed, millis = timed+sum(executed), millis+busy; busy/1000/secs > a.MaxCapacity {
				a.MaxCapacity, a.BusiestHost = busy/1000/secs, e.Host
			}
		}
	}
	if reporting == 0 {
		return nil
	}
	a.Partial, a.LatencyMillis = reporting < len(executors), millis/max(1, timed)
	return &a
}

// byInput keys the figures by stream first, as those of outputs are. Thrift makes its own keys pointers, which never match.
func byInput[Figure int64 | float64](figures map[*wire.GlobalStreamId]Figure) map[string]Figure {
	named := make(map[string]Figure, len(figures))
	for input, figure := range figures {
		named[inputKey(input)] = figure
	}
	return named
}

func inputKey(input *wire.GlobalStreamId) string { return input.StreamId + "\x00" + input.ComponentId }

func sum(counts map[string]int64) (total float64) {
	for stream, count := range counts {
		if isUsers(stream) && count > 0 {
			total += float64(count)
		}
	}
	return total
}

// weighted is the time that all the tuples took. Storm's average of none can be NaN, which is not above zero.
func weighted(counts map[string]int64, averageMillis map[string]float64) (millis float64) {
	for stream, count := range counts {
		if isUsers(stream) && count > 0 && averageMillis[stream] > 0 {
			millis += float64(count) * averageMillis[stream]
		}
	}
	return millis
}
