package autoscale

import (
	"fmt"
	"math"

	"github.com/stormvane/stormvane/scheduler"
)

// pendingLimit is the topology.max.spout.pending that is due, or zero if that is not what is wrong.
// It goes by Little's law:
// the tuples in flight are the rate times the latency.
func (r *review) pendingLimit() int {
	// margin keeps the latency at saturation a little under its limit.
	const margin = 0.9
	pending, limit := r.size.MaxSpoutPending, r.sizing.LatencyMillis
	if pending == 0 || r.now.LatencyMillis == nil {
		return 0
	}
	tasks, held, busiest := r.spoutTasks(), r.heldAtLimit(), 0.0
	for c := range r.Topology.Components {
		busiest = max(busiest, r.now.Components[c].MaxCapacity)
	}
	withinLatency := func(rate float64) int { return max(1, int(margin*limit/1000*rate/tasks)) }
	switch {
	case held && r.now.Rate < shortOf*r.sizing.Demand && busiest < r.sizing.Tuning.Utilization:
		safe := r.safePending()
		if safe <= pending {
			r.say("Its spouts wait at topology.max.spout.pending, and no bolt is seen to be busy, yet tuples fail or " +
				"take long. Where they wait is unknown, and more in flight could time out, so nothing is advised.")
			return pending
		}
		wanted := int(math.Ceil(float64(pending) * max(uneven, r.sizing.Demand/r.now.Rate/r.sizing.Tuning.Utilization)))
		if limit > 0 && busiest > 0 {
			wanted = min(wanted, withinLatency(r.now.Rate/busiest))
		}
		wanted = r.underCeiling(min(wanted, safe))
		advice := fmt.Sprintf("Raise it to %d: more executors would not help.", wanted)
		if wanted <= pending {
			wanted, advice = pending, "Its ceiling, or the latency limit, allows no more."
		}
		r.find(scheduler.PendingLimit, "",
			"Its spouts wait at topology.max.spout.pending, which is %d, while no bolt is more than %.0f%% busy. %s",
			pending, 100*busiest, advice)
		return wanted
	case held && limit > 0 && *r.now.LatencyMillis > limit && r.now.Rate >= shortOf*r.sizing.Demand:
		wanted := min(pending, withinLatency(r.now.Rate))
		r.find(scheduler.PendingLimit, "", "Its latency is %.0f ms, above the limit of %.0f, because "+
			"topology.max.spout.pending lets %d tuples queue up. Lower it to %d.",
			*r.now.LatencyMillis, limit, pending, wanted)
		return wanted
	default:
		return 0
	}
}

// safePending is the highest limit that stays far from the message timeout even if the rate does not rise at all.
// That is so where the work is done out of sight, on a bolt's own threads. It is zero while tuples fail.
func (r *review) safePending() int {
	const shareOfTimeout, fewFailures = 0.2, 0.001
	if r.now.FailRate > fewFailures*r.now.Rate {
		return 0
	}
	timeoutMillis := 1000 * float64(r.Topology.Settings.MessageTimeoutOrDefault())
	return int(float64(r.size.MaxSpoutPending) * shareOfTimeout * timeoutMillis / max(1, *r.now.LatencyMillis))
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
	if r.Observation.Source == scheduler.FromNimbus {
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
