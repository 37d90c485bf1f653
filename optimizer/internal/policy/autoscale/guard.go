package autoscale

import (
	"maps"
	"math"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// guard applies the dead band, the scale-down delay and the step limit to any policy's wish.
// One change only grows, or only shrinks.
func (r *review) guard(wish scheduler.Size) scheduler.Size {
	tuning, limit := r.sizing.Tuning, r.sizing.LatencyMillis
	var busiest, latency float64
	for _, l := range r.loads {
		busiest = max(busiest, l.Utilization(len(l.Executors)))
	}
	if r.now.LatencyMillis != nil {
		latency = *r.now.LatencyMillis
	}
	short := r.now.Saturated && r.now.Rate < r.sizing.Demand
	needsMore := short || busiest > tuning.High || limit > 0 && latency > limit ||
		r.now.FailRate > tuning.FailShare*r.now.Rate
	// Fewer executors mean longer queues.
	const latencyRoom = 0.7
	mayShrink := !needsMore && (limit == 0 || latency <= latencyRoom*limit) &&
		(!r.now.Behind() || r.Topology.Settings.Scaling.Target > 0)
	grown := atLeast(wish, r.size)
	if !mayShrink {
		r.remember(grown)
	}
	node := r.Measurements.BusyNode(r.Topology)
	remedy := "no further worker would get more. Add nodes, or free some"
	if needsMore && r.bounds.OneWorker {
		r.say("It stays in one worker, because %s.", r.bounds.Workers.Most.Why)
		remedy = "it stays in one worker. Let it have more, or free some CPU"
	}
	if short && r.now.CPUBound && node != nil && wish.Workers <= r.size.Workers && !r.explained {
		r.findFirst(scheduler.FullCluster, "", "%s has no CPU to spare, and %s.", node.Host, remedy)
	}
	switch {
	case needsMore && !grown.Equal(r.size):
		r.watch.wantedChange = true
		return grown
	case short && maps.Equal(wish.Executors, r.size.Executors):
		// Fewer workers send fewer tuples across the network.
		r.watch.wantedChange = true
		return wish
	case mayShrink:
		return r.shrink(wish, busiest)
	case !needsMore:
		r.say("It does not shrink while it has a backlog, or its latency is near the limit.")
	}
	return r.size
}

func (r *review) remember(wish scheduler.Size) (envelope scheduler.Size, since time.Time) {
	// Readings pause while a change settles. After a longer gap, nobody knows what the load was meanwhile.
	const readingsLost = 10
	usual := r.Config.Scaling.DownDelay
	return r.watch.envelope(wish, r.Now, r.DownDelay(r.State.Churn),
		usual/2+r.Config.Settle+readingsLost*r.Config.Interval)
}

// shrink goes down only to what would have done throughout the delay, and only if that leaves the dead band.
func (r *review) shrink(wish scheduler.Size, busiest float64) scheduler.Size {
	tuning, admin := r.sizing.Tuning, &r.Config.Scaling
	envelope, since := r.remember(wish)
	// A goal that the admin has just lowered is no passing lull.
	goal := r.State.Goal
	if goal.Target > 0 && r.Now.Sub(goal.Since) < admin.DownDelay+admin.Quiet {
		envelope, since, r.watch.wantedChange = wish, time.Time{}, true
	}
	delay := r.DownDelay(r.State.Churn)
	switch {
	case !r.worthShrinking(wish):
		r.say("Its busiest executor is %.0f%% busy at the demand, and nothing is outside the dead band of %.0f%% to "+
			"%.0f%% that could change.",
			100*busiest, 100*tuning.Low, 100*tuning.High)
		return r.size
	case r.Now.Before(since.Add(delay)) || !r.worthShrinking(envelope):
		r.say("It could be smaller (%s), and shrinks once that has held for %s.", wish.Changes(r.size), delay)
		if delay > admin.DownDelay {
			r.say("That is longer than usual until %s, because a shrink soon had to be undone.",
				r.State.Churn.Until.Format(time.RFC3339))
		}
		return r.size
	}
	least := r.size.Clone()
	step := func(now int) int { return now - max(1, int(math.Floor(float64(now)*admin.DownStepPercent/100))) }
	for id, now := range least.Executors {
		least.Executors[id] = step(now)
	}
	least.Workers = step(least.Workers)
	smaller := clamp(envelope, least, r.size)
	if !r.keepsLatency(smaller) {
		return r.size
	}
	r.confirmed = !r.watch.wantedChange
	return smaller
}

// keepsLatency asks the model before a restart has to tell.
func (r *review) keepsLatency(size scheduler.Size) bool {
	limit := r.sizing.LatencyMillis
	if limit == 0 {
		return true
	}
	expected := r.sizing.LatencyMillisAt(size)
	if expected > limit {
		r.say("With %s its latency would be %.0f ms, above the limit of %.0f.", size.Changes(r.size), expected, limit)
	}
	return expected <= limit
}

// worthShrinking says whether the size saves a worker, or enough of a component that is below the dead band.
func (r *review) worthShrinking(size scheduler.Size) bool {
	tuning := r.sizing.Tuning
	for _, l := range r.loads {
		now, then := len(l.Executors), size.Executors[l.ID]
		if float64(then) <= float64(now)*tuning.Low/tuning.Utilization && l.Utilization(now) < tuning.Low {
			return true
		}
	}
	return size.Workers < r.size.Workers
}
