package telemetry

import (
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// interval is what is kept of an observation, for the figures that one alone is too short for.
type interval struct {
	time time.Time
	secs float64
	// bySpout has the latencies, by id.
	bySpout map[string]*latencies
	// unexplained is the spouts' tuples a second that fail, beyond those that bolts fail.
	unexplained float64
}

// remember keeps a message timeout's worth, as Storm times tuples out only once in each.
func (t *topology) remember(sums []componentSums, secs float64, now time.Time) {
	const longest = 10 * time.Minute
	latest := interval{time: now, secs: secs, bySpout: map[string]*latencies{}}
	for c := range sums {
		s := &sums[c]
		if s.Kind == scheduler.Spout {
			latest.unexplained += s.FailRate
		}
		if s.Kind == scheduler.Bolt {
			latest.unexplained -= s.FailRate
		}
		if s.Kind == scheduler.Spout && s.latencies != nil {
			latest.bySpout[s.ID] = s.latencies
		}
	}
	kept := min(longest, 2*time.Duration(t.Settings.MessageTimeoutOrDefault())*time.Second)
	for len(t.recent) >= mostSamples && now.Sub(t.recent[0].time) >= kept {
		t.recent = t.recent[1:]
	}
	t.recent = append(t.recent, latest)
	if old := len(t.recent) - mostSamples - 1; old >= 0 {
		t.recent[old].bySpout = nil
	}
}

// timeoutRate is the tuples a second that failed of late, and that no bolt had failed.
func (t *topology) timeoutRate() (rate float64) {
	for _, i := range t.recent {
		rate += i.unexplained / float64(len(t.recent))
	}
	return max(0, rate)
}
