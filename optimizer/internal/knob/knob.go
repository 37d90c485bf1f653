// Package knob names the settings that tuning turns, tells the owner's values from ours, and checks each change.
package knob

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The keys in a topology's conf. The shim has the same list.
const (
	SpoutWait         = "topology.spout.wait.strategy"
	BoltWait          = "topology.bolt.wait.strategy"
	BackpressureWait  = "topology.backpressure.wait.strategy"
	BoltPolls         = "topology.bolt.wait.progressive.level2.count"
	BackpressurePolls = "topology.backpressure.wait.progressive.level2.count"
	BoltSleepMillis   = "topology.bolt.wait.progressive.level3.sleep.millis"
	SpoutSleepMillis  = "topology.spout.wait.progressive.level3.sleep.millis"
	ProducerBatch     = "topology.producer.batch.size"
	TransferBatch     = "topology.transfer.batch.size"
	FlushMillis       = "topology.batch.flush.interval.millis"
	ReceiveBuffer     = "topology.executor.receive.buffer.size"
	TransferBuffer    = "topology.transfer.buffer.size"
	SampleRate        = "topology.stats.sample.rate"
	Pending           = "topology.max.spout.pending"
	Collector         = "topology.worker.gc.childopts"
	QueueWaitMillis   = "topology.stormvane.backpressure.wait.millis"
	CheckMillis       = "topology.backpressure.check.millis"
	// Running workers take these two, if they have our wait strategy.
	SpinMicros  = "topology.stormvane.wait.spin.micros"
	SleepMicros = "topology.stormvane.wait.sleep.micros"
)

// Before a component's id, these name its executors, and the CPU and the heap that each requests.
const (
	Executors = "executors/"
	CPU       = "cpu/"
	Heap      = "heap/"
)

// Some values, and an option of the JVM.
const (
	Null              = "null"
	OurWait           = `"io.stormvane.AdaptiveWait"`
	StormsWait        = `"org.apache.storm.policy.WaitStrategyProgressive"`
	ParallelCollector = "-XX:+UseParallelGC"
)

// Setting has values by key, each as JSON. It is never modified once it is shared.
type Setting map[string]string

// Of is a number as a value.
func Of[Number int | float64](n Number) string { return strconv.FormatFloat(float64(n), 'f', -1, 64) }

// Number is zero for a value that is absent, or is none.
func (s Setting) Number(key string) float64 {
	n, _ := strconv.ParseFloat(s[key], 64)
	return n
}

// With returns a copy that also has the other's values.
func (s Setting) With(other Setting) Setting {
	both := make(Setting, len(s)+len(other))
	maps.Copy(both, s)
	maps.Copy(both, other)
	return both
}

// Only returns a copy with the keys that pass.
func (s Setting) Only(passes func(key string) bool) Setting {
	kept := s.With(nil)
	maps.DeleteFunc(kept, func(key, _ string) bool { return !passes(key) })
	return kept
}

// Beyond returns what differs from the other.
func (s Setting) Beyond(other Setting) Setting {
	return s.Only(func(key string) bool { return s[key] != other[key] })
}

// Keys are in order.
func (s Setting) Keys() []string { return slices.Sorted(maps.Keys(s)) }

// IsLive says whether running workers can take the key's value.
func IsLive(key string) bool { return key == SpinMicros || key == SleepMicros }

// OfComponent says whether the key is for one, and not in the conf.
func OfComponent(key string) bool { return strings.Contains(key, "/") }

// IsRequest says whether it is a component's CPU or heap.
func IsRequest(key string) bool { return strings.HasPrefix(key, CPU) || strings.HasPrefix(key, Heap) }

// ByComponent has the numbers under one of the prefixes, by id.
func (s Setting) ByComponent(prefix string) map[string]float64 {
	numbers := map[string]float64{}
	for key := range s {
		id, has := strings.CutPrefix(key, prefix)
		if has {
			numbers[id] = s.Number(key)
		}
	}
	return numbers
}

// Title is a key as the admin reads it.
func Title(key string) string {
	kind, id, found := strings.Cut(key, "/")
	if !found {
		return key
	}
	return map[string]string{Executors: "executors", CPU: "CPU percent", Heap: "heap MB"}[kind+"/"] + " of " + id
}

// Changes words the differences from the values before, as in "topology.producer.batch.size 1 → 50".
func (s Setting) Changes(before Setting) string {
	plain := func(value string) string {
		if strings.HasPrefix(value, `"`) {
			return strings.Trim(value[strings.LastIndex(value, ".")+1:], `"`)
		}
		return strings.ReplaceAll(value, Null, "unset")
	}
	var changes []string
	for _, key := range s.Beyond(before).Keys() {
		changes = append(changes, fmt.Sprintf("%s %s → %s", Title(key), plain(before[key]), plain(s[key])))
	}
	return strings.Join(changes, ", ")
}
