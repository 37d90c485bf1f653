package autoscale

import (
	"cmp"
	"fmt"
	"math"

	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// latencyMargin keeps the latency at saturation a little under its limit.
const latencyMargin = 0.9

// pendingLimit is the topology.max.spout.pending that is due, if that is what is wrong.
// It goes by Little's law: the tuples in flight are the rate times the latency.
func (r *review) pendingLimit() (wanted int, isCause bool) {
	pending, limit := r.size.MaxSpoutPending, r.sizing.LatencyMillis
	// Spouts that wait at their window do so because more in flight would bring nothing.
	window := r.Measured(r.Topology).Dials.Window()
	if window > 0 && (pending == 0 || window < pending) {
		return 0, false
	}
	if pending == 0 && !r.Topology.IsTrident() || r.now.LatencyMillis == nil || r.explained || !r.heldAtLimit() {
		return 0, false
	}
	var busiest float64
	for c := range r.Topology.Components {
		busiest = max(busiest, r.now.Components[c].MaxCapacity)
	}
	short := r.now.Rate < shortOf*r.sizing.Demand
	// On a full node threads wait for its CPU between tuples too, and so seem to have time.
	idle := busiest < r.sizing.Tuning.Utilization && !r.now.CPUBound
	switch {
	case short && idle && r.Topology.IsTrident():
		return r.raiseBatches(busiest), true
	case short && idle:
		return r.raisePending(busiest), true
	case !short && limit > 0 && *r.now.LatencyMillis > limit && !r.Topology.IsTrident():
		wanted = min(pending, r.withinLatency(r.now.Rate))
		r.findFirst(scheduler.PendingLimit, "", "Its latency is %.0f ms, above the limit of %.0f, because "+
			"topology.max.spout.pending lets %d tuples queue up. Lower it to %d.",
			*r.now.LatencyMillis, limit, pending, wanted)
		return wanted, true
	default:
		return 0, false
	}
}

func (r *review) withinLatency(rate float64) int {
	return max(1, int(latencyMargin*r.sizing.LatencyMillis/1000*rate/r.spoutTasks()))
}

func (r *review) raisePending(busiest float64) int {
	pending, safe := r.size.MaxSpoutPending, r.safePending()
	holder, holds := r.holder()
	if safe <= pending && holder == "" {
		r.say("Its spouts wait at topology.max.spout.pending, and no bolt is seen to be busy, yet tuples fail or " +
			"take long. Where they wait is unknown, and more in flight could time out, so nothing is advised.")
		return pending
	}
	wanted := int(math.Ceil(float64(pending) * max(uneven, r.sizing.Demand/r.now.Rate/r.sizing.Tuning.Utilization)))
	if r.sizing.LatencyMillis > 0 && busiest > 0 {
		wanted = min(wanted, r.withinLatency(r.now.Rate/busiest))
	}
	wanted = r.underCeiling(min(wanted, safe, r.pendingForHeap()))
	advice := fmt.Sprintf("Raise it to %d: more executors would not help.", wanted)
	if wanted <= pending {
		wanted, advice = pending, "Its ceiling, the latency limit, the message timeout or the heap allows no more."
	}
	r.findFirst(scheduler.PendingLimit, holder,
		"Its spouts wait at topology.max.spout.pending, which is %d, while no bolt is more than %.0f%% busy.%s %s",
		pending, 100*busiest, holds, advice)
	return wanted
}

// raiseBatches leaves a limit that was never set to the owner, as no rebalance could take it away again.
func (r *review) raiseBatches(busiest float64) int {
	pending := r.size.MaxSpoutPending
	batches := max(1, pending)
	wanted := max(batches, r.underCeiling(uneven*batches))
	r.findFirst(scheduler.PendingLimit, "", "Trident runs %d of its batches at a time, so its stages take turns, and "+
		"none is more than %.0f%% busy. Submit it with a topology.max.spout.pending of %d, or with larger batches.",
		batches, 100*busiest, uneven*batches)
	if pending == 0 || r.safePending() < wanted {
		return pending
	}
	return wanted
}

// holder is the bolt in which tuples rest for most of their time, with a sentence that says so.
func (r *review) holder() (id, sentence string) {
	for _, c := range r.Observation.Components {
		if 2*telemetry.OrZero(c.ProcessMillis) >= *r.now.LatencyMillis &&
			telemetry.OrZero(c.ProcessMillis) > uneven*(1+telemetry.OrZero(c.LatencyMillis)) {
			return c.ID, fmt.Sprintf(" %s keeps each tuple for %.0f ms before it acks, as windows, batches and state do.",
				c.Name, *c.ProcessMillis)
		}
	}
	return "", ""
}

// safePending is the highest limit that stays far from the message timeout even if the rate does not rise at all.
// That is so where the work is done out of sight. It is zero while tuples fail.
func (r *review) safePending() int {
	const shareOfTimeout, fewFailures = 0.2, 0.001
	if r.now.FailRate > fewFailures*r.now.Rate {
		return 0
	}
	timeoutMillis := 1000 * float64(r.Topology.Settings.MessageTimeoutOrDefault())
	return int(float64(r.size.MaxSpoutPending) * shareOfTimeout * timeoutMillis / max(1, *r.now.LatencyMillis))
}

// pendingForHeap is the highest limit whose further tuples fit into the worker that has the least heap to spare.
func (r *review) pendingForHeap() int {
	most, eachMB := float64(math.MaxInt32), r.sizing.Topology.HeapMBFor(r.spoutTasks())
	for _, w := range r.Observation.Workers {
		if w.LiveHeapMB != nil && w.MaxHeapMB != nil && eachMB > 0 {
			most = min(most, float64(r.size.MaxSpoutPending)+max(0, *w.MaxHeapMB-*w.LiveHeapMB)/eachMB)
		}
	}
	return int(most)
}

// holdInFlight lowers the limit where spouts grow. Storm's is for each task, and slow spouts never reach it. The tuples
// in flight stay as many as they were, or as a latency limit allows at the present rate, unless the demand needs more.
func (r *review) holdInFlight(size scheduler.Size) scheduler.Size {
	// Queues add about half to the time of a tuple that is alone, and a limit should not be reached in every burst.
	const room = 2
	var before, after float64
	grows := false
	for _, l := range r.loads {
		if l.Kind == scheduler.Spout {
			readers := cmp.Or(r.Observation.Component(l.ID).Partitions, math.MaxInt)
			before += float64(min(readers, l.Tasks()))
			after += float64(min(readers, max(l.Tasks(), size.Executors[l.ID])))
			grows = grows || size.Executors[l.ID] > len(l.Executors)
		}
	}
	if !grows || r.Topology.InFlight() == 0 || r.now.LatencyMillis == nil {
		return size
	}
	inFlight, alone := before*float64(r.size.MaxSpoutPending), *r.now.LatencyMillis
	if r.sizing.LatencyMillis > 0 {
		inFlight = min(inFlight, latencyMargin*r.sizing.LatencyMillis/1000*r.now.Rate)
	}
	if r.now.Saturated && r.sizing.Topology.KnowsLatency() {
		alone = min(alone, r.sizing.Topology.LatencyMillisAt(0))
	}
	inFlight = max(inFlight, room*r.sizing.Demand*alone/1000)
	size.MaxSpoutPending = min(size.MaxSpoutPending, int(math.Ceil(inFlight/after)))
	return size
}

func (r *review) underCeiling(pending int) int {
	ceiling := r.Topology.Settings.Scaling.MaxPending
	if ceiling > 0 {
		pending = min(pending, ceiling)
	}
	limit := r.State.Limit
	if r.Now.Before(limit.Until) && !limit.Floor {
		pending = min(pending, limit.Size.MaxSpoutPending)
	}
	return pending
}

func (r *review) spoutTasks() (tasks float64) {
	for _, l := range r.loads {
		if l.Kind == scheduler.Spout {
			tasks += float64(l.Tasks())
		}
	}
	return max(1, tasks)
}

// heldAtLimit asks the spouts or, where only Storm's own statistics are known, counts the tuples in flight.
func (r *review) heldAtLimit() bool {
	const mostOfTheTime, nearlyFull = 0.5, 0.8
	if r.Observation.Source == scheduler.FromNimbus && !r.Topology.IsTrident() {
		return r.now.Rate**r.now.LatencyMillis/1000 >= nearlyFull*r.spoutTasks()*float64(r.size.MaxSpoutPending)
	}
	for i := range r.Observation.Components {
		for _, e := range r.Observation.Components[i].Executors {
			if e.AtPendingLimit != nil && *e.AtPendingLimit >= mostOfTheTime {
				return r.now.Saturated
			}
		}
	}
	return false
}
