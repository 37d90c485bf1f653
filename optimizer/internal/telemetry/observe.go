package telemetry

import (
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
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
		if fresh, ok := w.nimbus.window(w, now, t.staleAfter(scheduler.FromNimbus)); ok {
			nimbus, lead = append(nimbus, fresh), lead-len(w.Executors)
		}
	}
	if lead >= 0 {
		return scheduler.FromPlugin, plugin
	}
	return scheduler.FromNimbus, nimbus
}

// componentSums is a component's load in the making.
type componentSums struct {
	scheduler.ComponentLoad
	timed, timedMillis, input float64
	inputUnknown              bool
}

// observe is nil without a window, and where the counters would mislead. All that shows or uses a load starts here.
func (t *topology) observe(source scheduler.Source, windows []window) *scheduler.Observation {
	if len(windows) == 0 || t.Unmeasurable() != "" {
		return nil
	}
	o := &scheduler.Observation{Source: source}
	sums, flows := make([]componentSums, len(t.Components)), newTraffic(t)
	for i := range windows {
		w := &windows[i]
		for e := range w.to.Executors {
			if c := t.index()[w.to.Executors[e].FirstTask].component; c >= 0 {
				sums[c].add(w, &w.from.Executors[e], &w.to.Executors[e], t.Components[c].Kind)
			}
		}
		flows.add(w)
		o.Warming = o.Warming || w.to.Uptime < longestWarmUp && orZero(w.rateIn(millis, w.from.CompilingMillis, w.to.CompilingMillis)) > compilingShare
	}
	reporting := 0
	for c := range sums {
		if load := &sums[c].ComponentLoad; len(load.Executors) > 0 {
			sums[c].finish(&t.Components[c], flows.transferred[c])
			o.Components, o.AgeSecs, reporting = append(o.Components, *load), max(o.AgeSecs, load.AgeSecs), reporting+len(load.Executors)
			if load.Kind == scheduler.Spout {
				o.Rate, o.FailRate = o.Rate+load.EmitRate, o.FailRate+load.FailRate
			}
		}
	}
	o.Completeness = float64(reporting) / float64(max(1, t.ExecutorCount()))
	if source == scheduler.FromPlugin {
		o.Streams, o.Workers = flows.measured(), flows.workerLoads(windows)
	} else {
		o.Streams = flows.inferred(o)
	}
	return o
}

func (s *componentSums) add(w *window, from, to *exchange.ExecutorCounts, kind scheduler.Kind) {
	emitted, executed, acked := w.rate(from.Emitted, to.Emitted), w.rate(from.Executed, to.Executed), w.rate(from.Acked, to.Acked)
	s.EmitRate, s.ExecuteRate, s.AckRate = s.EmitRate+emitted, s.ExecuteRate+executed, s.AckRate+acked
	s.FailRate, s.AgeSecs = s.FailRate+w.rate(from.Failed, to.Failed), max(s.AgeSecs, w.age.Seconds())
	e := scheduler.ExecutorLoad{
		Executor: to.Executor, Slot: w.Slot, Rate: executed, Cores: w.rateIn(nanos, from.CPUNanos, to.CPUNanos), QueueFill: to.QueueFill,
		WakeUpRate:     w.rateIn(1, from.WakeUps, to.WakeUps),
		AtPendingLimit: w.rateIn(millis, from.PendingMillis, to.PendingMillis),
		Backpressured:  w.rateIn(millis, from.BackpressureMillis, to.BackpressureMillis),
	}
	tuples, latency := executed, 0.0
	if kind == scheduler.Spout {
		e.Rate, tuples = emitted, acked
	}
	if timed := to.Timed - from.Timed; timed > 0 {
		e.Timed, e.TimedMillis = float64(timed), float64(max(0, to.TimedMillis-from.TimedMillis))
		latency = e.TimedMillis / e.Timed
		s.timed, s.timedMillis = s.timed+tuples, s.timedMillis+tuples*latency
	}
	if kind != scheduler.Spout {
		if e.Capacity = executed * latency / millis; e.Cores != nil {
			e.Blocked = new(max(0, e.Capacity-*e.Cores-orZero(w.rateIn(nanos, from.RunDelayNanos, to.RunDelayNanos))))
		}
	}
	if to.Lag != nil {
		s.Lag = new(orZero(s.Lag) + float64(*to.Lag))
	}
	if to.Partitions != nil {
		s.Partitions += int(*to.Partitions)
	}
	// An executor that has partitions and no rate yet would make the sum too low.
	if s.input += orZero(to.InputRate); to.InputRate == nil && (to.Lag != nil || to.Partitions != nil && *to.Partitions > 0) {
		s.inputUnknown = true
	}
	s.addRuntime(w, from.Runtime, to.Runtime)
	s.Executors = append(s.Executors, e)
}

func (s *componentSums) finish(c *scheduler.Component, transferred float64) {
	s.ID, s.Kind, s.TransferRate = c.ID, c.Kind, transferred
	s.Completeness = float64(len(s.Executors)) / float64(len(c.Executors))
	if s.Partitions > 0 && !s.inputUnknown {
		s.InputRate = new(s.input)
	}
	if s.timed > 0 {
		s.LatencyMillis = new(s.timedMillis / s.timed)
	}
	for _, e := range s.Executors {
		s.MeanCapacity, s.MaxCapacity = s.MeanCapacity+e.Capacity/float64(len(s.Executors)), max(s.MaxCapacity, e.Capacity)
	}
}
