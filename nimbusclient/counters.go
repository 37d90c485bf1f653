package nimbusclient

import (
	"time"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// Counters is what an executor has done since its worker started, as of its last heartbeat. Storm samples the counts.
type Counters struct {
	Component           string
	FirstTask, LastTask int
	Host                string
	Port                int
	// Uptime is the worker's at that heartbeat, and zero if there was none.
	Uptime time.Duration
	// Emitted and Transferred are by stream.
	Emitted, Transferred map[string]int64
	// A bolt's counts leave out ticks, checkpoints and Trident's coordination.
	Executed, Acked, Failed int64
	// LatencyMillis is the sum over a bolt's executed tuples, or over a spout's acked ones.
	LatencyMillis float64
}

const allTime = ":all-time"

func countersFrom(executors []*wire.ExecutorSummary) (all []Counters) {
	for _, e := range executors {
		if e.ExecutorInfo == nil {
			continue
		}
		c := Counters{
			Component: e.ComponentID, FirstTask: int(e.ExecutorInfo.TaskStart), LastTask: int(e.ExecutorInfo.TaskEnd),
			Host: e.Host, Port: int(e.Port), Uptime: time.Duration(e.UptimeSecs) * time.Second,
		}
		if e.Stats != nil && e.Stats.Specific != nil {
			c.add(e.Stats)
		}
		all = append(all, c)
	}
	return all
}

func (c *Counters) add(stats *wire.ExecutorStats) {
	c.Emitted, c.Transferred = stats.Emitted[allTime], stats.Transferred[allTime]
	if spout := stats.Specific.Spout; spout != nil {
		// Trident's coordinator is known by its batches, which are on streams of Storm's own.
		for stream, count := range spout.Acked[allTime] {
			c.Acked += count
			if average := spout.CompleteMsAvg[allTime][stream]; average > 0 {
				c.LatencyMillis += float64(count) * average
			}
		}
		for _, count := range spout.Failed[allTime] {
			c.Failed += count
		}
	}
	if bolt := stats.Specific.Bolt; bolt != nil {
		c.Acked, c.Failed = int64(sum(byInput(bolt.Acked[allTime]))), int64(sum(byInput(bolt.Failed[allTime])))
		averages := byInput(bolt.ExecuteMsAvg[allTime])
		for input, count := range bolt.Executed[allTime] {
			chore := input.ComponentId == "__system" || !isSystem(input.StreamId) && !isUsers(input.StreamId)
			if average := averages[inputKey(input)]; !chore {
				if c.Executed += count; average > 0 {
					c.LatencyMillis += float64(count) * average
				}
			}
		}
	}
}
