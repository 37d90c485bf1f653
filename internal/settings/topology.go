package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

const topologyPrefix = "topology.stormvane."

// stormsAckersPerWorker is what Storm takes where a conf lacks the key.
const stormsAckersPerWorker = 1

// longestWaitMicros is where the wait strategy caps both its values.
const longestWaitMicros = 100_000

// The marks that tuning leaves in a topology's conf. They are no settings of the owner's.
const (
	// MarkStamp names the change that the conf is from.
	MarkStamp = topologyPrefix + "tune.stamp"
	// MarkOwners has the owner's value of all that tuning has changed, as a JSON object of JSON texts.
	MarkOwners = topologyPrefix + "tune.owners"
	// MarkExplicit lists, with commas, the tunable keys that the owner submitted.
	MarkExplicit = topologyPrefix + "tune.explicit"
)

// The marks that the autoscaler leaves there.
const (
	// MarkReplaces has the id of the topology that a copy was made from.
	MarkReplaces = topologyPrefix + "replaces"
	// MarkSpare says for each bolt that it got spare tasks at submission, or why not.
	MarkSpare = topologyPrefix + "spare.tasks"
)

// ParseTopology reads an owner's settings. What it ignores is named in the result's Problems.
// Partitioned says whether the topology has a spout that is known to read partitions.
func ParseTopology(values map[string]string, partitioned bool) scheduler.TopologySettings {
	s := scheduler.TopologySettings{
		PartitionedInput:      partitioned,
		UniformShuffle:        values["topology.disable.loadaware.messaging"] == "true",
		OneExecutorPerWorker:  values["topology.ras.one.executor.per.worker"] == "true",
		OneComponentPerWorker: values["topology.ras.one.component.per.worker"] == "true",
		Unhonoured:            unhonouredIn(values, "topology."),
		AckersPerWorker:       stormsAckersPerWorker,
	}
	// Nimbus has checked these, and the limit may be null.
	_ = whole(&s.AckersPerWorker, 0, math.MaxInt32)(values["topology.ras.acker.executors.per.worker"])
	_ = whole(&s.SubmittedWorkers, 1, math.MaxInt32)(values["topology.workers"])
	_ = whole(&s.MessageTimeoutSecs, 1, math.MaxInt32)(values["topology.message.timeout.secs"])
	_ = whole(&s.MaxSpoutPending, 1, math.MaxInt32)(values["topology.max.spout.pending"])
	var held bool
	readers := restrain(topologyReaders(&s), ownersRestraints, &held)
	readers[MarkStamp], readers[MarkOwners], readers[MarkExplicit] = anything, anything, anything
	readers[MarkReplaces], readers[MarkSpare], s.Scaling.Replaces = anything, anything, values[MarkReplaces]
	if json.Unmarshal([]byte(values[MarkSpare]), &s.Scaling.Spare) != nil {
		s.Scaling.Spare = nil
	}
	s.Problems = apply(values, topologyPrefix, readers)
	if held {
		s.Scaling.Freeze = unreadableFreeze
	}
	for key, into := range map[string]*[]string{
		"topology.scheduler.favored.nodes": &s.FavoredHosts, "topology.scheduler.unfavored.nodes": &s.UnfavoredHosts,
	} {
		if value, set := values[key]; set && json.Unmarshal([]byte(value), into) != nil {
			*into, s.Problems = nil, append(s.Problems, fmt.Sprintf("Ignored %s: its value is not a list of host names.", key))
		}
	}
	slices.Sort(s.Problems)
	return s
}

// CheckComponent names the settings in a component's own conf that mean nothing there.
func CheckComponent(id string, values map[string]string) (problems []string) {
	readers := tagReaders()
	for key := range topologyReaders(&scheduler.TopologySettings{}) {
		if readers[key] == nil {
			readers[key] = func(string) error { return errForTopology }
		}
	}
	for _, problem := range apply(values, topologyPrefix, readers) {
		problems = append(problems, strings.Replace(problem, ": ", " of "+id+": ", 1))
	}
	return problems
}

func anything(string) error { return nil }

// tagReaders take anything, because the shim has read the tags. What makes no sense as one matches no supervisor.
func tagReaders() map[string]reader {
	return map[string]reader{topologyPrefix + "tags.required": anything, topologyPrefix + "tags.forbidden": anything}
}

func topologyReaders(s *scheduler.TopologySettings) map[string]reader {
	readers := map[string]reader{
		topologyPrefix + "strategy":             text(&s.Strategy),
		topologyPrefix + "distribution":         oneOf(&s.Distribution, scheduler.Spread, scheduler.Pack),
		topologyPrefix + "max.workers.per.host": whole(&s.MaxWorkersPerHost, 1, 999_999),
		topologyPrefix + "relocate":             mode(&s.Relocate),
		topologyPrefix + "tune":                 mode(&s.Tune),
		topologyPrefix + "tune.override":        boolean(&s.TuneOverride),
		// The workers read these three, which are only checked here.
		topologyPrefix + "backpressure.wait.millis": whole(new(0), 1, math.MaxInt32),
		topologyPrefix + "wait.spin.micros":         whole(new(0), 0, longestWaitMicros),
		topologyPrefix + "wait.sleep.micros":        whole(new(0), 1, longestWaitMicros),
		topologyPrefix + "trial":                    boolean(&s.Trial),
		topologyPrefix + "pinned":                   boolean(&s.Pinned),
		topologyPrefix + "input.partitioned":        boolean(&s.PartitionedInput),
	}
	maps.Copy(readers, tagReaders())
	maps.Copy(readers, ownerScalingReaders(&s.Scaling))
	return readers
}

// TopologyKeys lists every topology.stormvane.* key that an owner may set.
func TopologyKeys() []string {
	return slices.Sorted(maps.Keys(topologyReaders(&scheduler.TopologySettings{})))
}
