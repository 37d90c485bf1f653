package telemetry

import (
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// latencies is the two views that the plugin has of a spout's.
type latencies struct {
	// sampled is Storm's: true to each tuple, but few, in whole milliseconds, and without the way to the acker.
	// InOrder has every tuple from its emit to its ack, but is true only as far as none overtakes another.
	sampled, inOrder histogram
}

func (l *latencies) add(other *latencies) {
	l.sampled.add(&other.sampled)
	l.inOrder.add(&other.inOrder)
}

// way is what Storm's timing lacks: a tuple's way to its acker, and its ack's way back.
type way struct {
	// An ack waits for up to one of the spout's sleeps: the median tuple's for half of it, and the slowest for all.
	sleepMillis, mostMillis float64
}

// percentiles goes by inOrder where Storm's median bears that out. Overtaking raises its median, and flattens its tail.
func (l *latencies) percentiles(secs float64, w way) *scheduler.Percentiles {
	const byChance, median, tail = 1.25, 0.5, 0.99
	own := scheduler.Percentiles{
		MedianMillis: l.inOrder.quantileMillis(median), P99Millis: l.inOrder.quantileMillis(tail), Secs: secs,
	}
	stormsMedian := l.sampled.quantileMillis(median)
	storms := scheduler.Percentiles{
		MedianMillis: stormsMedian + w.sleepMillis/2,
		P99Millis:    l.sampled.quantileMillis(tail) + w.sleepMillis, Secs: secs,
	}
	switch {
	case own.P99Millis+stormsMedian == 0:
		return nil
	case own.P99Millis == 0, stormsMedian > 0 && own.MedianMillis > byChance*stormsMedian+w.mostMillis:
		return &storms
	case l.tailIsLonger(own.P99Millis):
		own.P99Millis = storms.P99Millis
	}
	return &own
}

// tailIsLonger says whether more of Storm's samples lie beyond a 99th percentile than chance explains.
func (l *latencies) tailIsLonger(p99Millis float64) bool {
	const expected, deviations, roundingMillis = 0.01, 3, 1
	samples := l.sampled.count()
	beyond := expected*samples + deviations*math.Sqrt(expected*samples)
	return beyond < samples && l.sampled.quantileMillis(1-beyond/samples) > p99Millis+roundingMillis
}

// percentiles sets each spout's, and returns those of all.
func (t *topology) percentiles(o *scheduler.Observation) *scheduler.Percentiles {
	recent, secs := t.recent[max(0, len(t.recent)-mostSamples):], 0.0
	if !slices.ContainsFunc(recent, func(i interval) bool { return len(i.bySpout) > 0 }) {
		return nil
	}
	for _, i := range recent {
		secs += i.secs
	}
	var all latencies
	var longest way
	for c := range o.Components {
		if o.Components[c].Kind != scheduler.Spout {
			continue
		}
		var own latencies
		for _, i := range recent {
			if l := i.bySpout[o.Components[c].ID]; l != nil {
				own.add(l)
			}
		}
		w := wayOf(o, &o.Components[c])
		o.Components[c].Latency = own.percentiles(secs, w)
		longest = way{max(longest.sleepMillis, w.sleepMillis), max(longest.mostMillis, w.mostMillis)}
		all.add(&own)
	}
	return all.percentiles(secs, longest)
}

func wayOf(o *scheduler.Observation, spout *scheduler.ComponentLoad) way {
	// A spout takes its acks once for each wake-up: an idle one each millisecond, and Kafka's five times a second.
	// One that has no time to sleep takes them at once.
	const hopsMillis, longestSleepMillis = 4, 250
	var sleepMillis float64
	for i := range spout.Executors {
		if e := &spout.Executors[i]; OrZero(e.WakeUpRate) > 0 {
			asleep := max(0, 1-OrZero(e.Cores)-OrZero(e.RunDelay))
			sleepMillis = max(sleepMillis, min(longestSleepMillis, asleep*millis / *e.WakeUpRate))
		}
	}
	ackers := o.Component(scheduler.AckerID)
	queued := func(e scheduler.ExecutorLoad) bool { return e.Busy() >= unhurried || e.Queued() >= manyQueued }
	if ackers != nil && slices.ContainsFunc(ackers.Executors, queued) {
		return way{sleepMillis: sleepMillis, mostMillis: math.Inf(1)}
	}
	return way{sleepMillis: sleepMillis, mostMillis: hopsMillis + sleepMillis}
}
