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
	node := busyNode(r.Topology, r.Measurements.Nodes)
	if needsMore && r.bounds.OneWorker {
		r.say("It stays in one worker, because %s.", r.bounds.Workers.Most.Why)
	} else if short && r.now.CPUBound && node != nil && wish.Workers <= r.size.Workers {
		r.find(scheduler.FullCluster, "",
			"%s has no CPU to spare, and no further worker would get more. Add nodes, or free some.", node.Host)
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
	delay := r.Config.Scaling.DownDelay
	return r.watch.envelope(wish, r.Now, delay, delay/2+r.Config.Settle+readingsLost*r.Config.Interval)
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
	due := since.Add(admin.DownDelay)
	switch {
	case !r.worthShrinking(wish):
		r.say("Its busiest executor is %.0f%% busy at the demand, and nothing is outside the dead band of %.0f%% to "+
			"%.0f%% that could change.",
			100*busiest, 100*tuning.Low, 100*tuning.High)
		return r.size
	case r.Now.Before(due) || !r.worthShrinking(envelope):
		r.say("It could be smaller (%s), and shrinks once that has held for %s.", wish.Changes(r.size), admin.DownDelay)
		return r.size
	}
	least := r.size.Clone()
	step := func(now int) int { return now - max(1, int(math.Floor(float64(now)*admin.DownStepPercent/100))) }
	for id, now := range least.Executors {
		least.Executors[id] = step(now)
	}
	least.Workers = step(least.Workers)
	r.confirmed = !r.watch.wantedChange
	return clamp(envelope, least, r.size)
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
