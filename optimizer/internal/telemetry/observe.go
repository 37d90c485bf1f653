package telemetry

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

const (
	// A JIT that is at work for this share of the time is still making tuples cheaper. After longestWarmUp, that is the norm.
	compilingShare, longestWarmUp = 0.1, 10 * time.Minute
)

// windows returns the fresh ones of the source that covers more executors.
func (t *Telemetry) windows(tracked *topology, now time.Time) (scheduler.Source, []window) {
	var plugin, nimbus []window
	lead := 0
	for _, w := range tracked.workers {
		if fresh, ok := w.plugin.window(w, now, t.staleAfter(scheduler.FromPlugin)); ok {
			plugin, lead = append(plugin, fresh), lead+len(w.Executors)
		}
		if fresh, ok := t.fromNimbus(w, now); ok {
			nimbus, lead = append(nimbus, fresh), lead-len(w.Executors)
		}
	}
	if lead >= 0 {
		return scheduler.FromPlugin, plugin
	}
	return scheduler.FromNimbus, nimbus
}

// observe is nil without a window. All that shows or uses a load starts here.
func (t *topology) observe(source scheduler.Source, windows []window, now time.Time) *scheduler.Observation {
	if len(windows) == 0 {
		return nil
	}
	o := &scheduler.Observation{Source: source}
	sums, flows := t.newSums(), newTraffic(t)
	for i := range windows {
		w := &windows[i]
		for e := range w.to.Executors {
			if c := t.index()[w.to.Executors[e].FirstTask].component; c >= 0 {
				sums[c].add(w, &w.from.Executors[e], &w.to.Executors[e])
			}
		}
		flows.add(w)
		compiles := OrZero(w.rateIn(millis, w.from.CompilingMillis, w.to.CompilingMillis)) > compilingShare
		o.Warming = o.Warming || compiles && w.to.Uptime < longestWarmUp
	}
	if source == scheduler.FromPlugin {
		flows.countAckers(sums, windows)
	}
	for c := range sums {
		sums[c].finish(flows.transferred[c])
	}
	t.followBatches(sums)
	t.remember(sums, windows[0].secs, now)
	t.sumUp(o, sums)
	if source == scheduler.FromPlugin {
		o.Streams, o.Workers = flows.measured(), flows.workerLoads(windows)
		findPolling(o)
		t.findThrottled(o)
	} else {
		o.Streams = flows.inferred(o)
	}
	if !t.hasAckers() || len(t.untracked) > 0 {
		o.Rate = t.processedRate(o, windows)
	}
	o.Latency = t.percentiles(o)
	return o
}

func (t *topology) sumUp(o *scheduler.Observation, sums []componentSums) {
	reporting := 0
	for c := range sums {
		load := &sums[c].ComponentLoad
		if len(load.Executors) == 0 {
			continue
		}
		o.Components, o.AgeSecs = append(o.Components, *load), max(o.AgeSecs, load.AgeSecs)
		reporting, o.Inactive = reporting+len(load.Executors), o.Inactive || sums[c].inactive
		if load.Kind == scheduler.Spout {
			o.Rate, o.FailRate = o.Rate+load.EmitRate, o.FailRate+load.FailRate
		}
	}
	o.Completeness = float64(reporting) / float64(max(1, t.ExecutorCount()))
}

func (t *topology) hasAckers() bool {
	acker := t.Component(scheduler.AckerID)
	return acker != nil && len(acker.Executors) > 0
}

// noteWarming says whether the JIT keeps the topology from being judged. It always spoils the costs,
// but cannot speed up threads that mostly wait. And one that was quiet has a burst now and then.
func (t *topology) noteWarming(o *scheduler.Observation) bool {
	const computes = 0.2
	before := t.warming
	t.warming = o != nil && o.Warming && slices.ContainsFunc(o.Components, func(c scheduler.ComponentLoad) bool {
		return slices.ContainsFunc(c.Executors, func(e scheduler.ExecutorLoad) bool {
			work := OrZero(e.Cores) - e.PollingCores
			if e.Helpers != nil {
				work += e.Helpers.Cores
			}
			// On a full node, each thread's share is small.
			return work*(1+OrZero(e.RunDelay)/max(OrZero(e.Cores), leastWeight)) >= computes
		})
	})
	return t.warming && (before || len(t.trend) < fewestSamples)
}
