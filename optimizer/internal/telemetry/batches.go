package telemetry

import "github.com/stormvane/stormvane/scheduler"

// followBatches gives each Trident spout what only its coordinator knows: the latency and the failures of its batches,
// and whether the next has to wait.
func (t *topology) followBatches(sums []componentSums) {
	for c := range sums {
		position := t.component(t.Components[c].Coordinator())
		if position < 0 {
			continue
		}
		spout, master := &sums[c], &sums[position]
		spout.LatencyMillis, spout.latencies = master.LatencyMillis, master.latencies
		if master.latencies != nil && master.latencies.inOrder.count() > 0 {
			// Storm samples few of the few batches.
			spout.LatencyMillis = new(master.latencies.inOrder.meanMillis())
		}
		// A batch is acked twice: once processed, and once committed.
		if ended := master.AckRate/2 + master.FailRate; ended > 0 {
			spout.FailRate = spout.EmitRate * master.FailRate / ended
		}
		spout.AckRate = spout.EmitRate - spout.FailRate
		// The coordinator keeps the limit itself, which by default is one batch, so Storm never sees it wait.
		const nearlyAlways = 0.8
		inFlight := master.AckRate * OrZero(spout.LatencyMillis) / millis
		share := min(1, inFlight/float64(max(1, t.Settings.MaxSpoutPending)))
		for e := 0; e < len(spout.Executors) && share >= nearlyAlways; e++ {
			spout.Executors[e].AtPendingLimit = &share
		}
	}
}

// isBatched says whether the component's tuples are tracked, though it is told of no ack.
func isBatched(c *scheduler.Component) bool { return c.Coordinator() != "" }
