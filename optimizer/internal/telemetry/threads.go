package telemetry

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// wakeUpSecs is the CPU time of a poll in each worker: the least that any of its threads spends per wake-up. It is known
// only while the topology keeps up, as otherwise no thread may be idle.
func wakeUpSecs(o *scheduler.Observation) map[scheduler.Slot]float64 {
	const mostSecs = 10 / micros
	secs := map[scheduler.Slot]float64{}
	if o.Busy() {
		return secs
	}
	for i := range o.Components {
		for _, e := range o.Components[i].Executors {
			if OrZero(e.WakeUpRate) > 0 && OrZero(e.Cores) > 0 {
				secs[e.Slot] = min(cmp.Or(secs[e.Slot], mostSecs), *e.Cores / *e.WakeUpRate)
			}
		}
	}
	return secs
}

// workCores is the most of a thread's CPU that can be work, by its wake-ups and by Storm's timing of execute.
func workCores(kind scheduler.Kind, e *scheduler.ExecutorLoad, wakeUpSecs map[scheduler.Slot]float64) float64 {
	all := OrZero(e.Cores)
	cores := min(all, max(e.Rate*usualMicros/micros, all-OrZero(e.WakeUpRate)*wakeUpSecs[e.Slot]))
	switch {
	case kind == scheduler.Spout:
		return cores
	case e.Timed > 0:
		return min(cores, e.Chores+e.Rate*mostMicros(*e)/micros)
	case e.Rate == 0 || kind == scheduler.System:
		return min(cores, e.Chores+e.Rate*2*usualMicros/micros)
	default:
		return cores
	}
}

// manyQueued tuples are more than arrive at once, so that their executor has no cause to poll.
const manyQueued = 64

// findPolling marks the CPU that Storm's executors burn while they wait. Where it is the smaller part of a busy
// topology's, it is what threads lose in handing tuples to each other, and would not give way to more work.
func findPolling(o *scheduler.Observation) {
	busy, wakeUp, byWorker := o.Busy(), wakeUpSecs(o), make(map[scheduler.Slot]float64, len(o.Workers))
	for c := range o.Components {
		for i := range o.Components[c].Executors {
			e := &o.Components[c].Executors[i]
			if e.Cores != nil && (!busy || e.Queued() < manyQueued) {
				e.PollingCores = *e.Cores - workCores(o.Components[c].Kind, e, wakeUp)
				byWorker[e.Slot] += e.PollingCores
				unblock(e)
			}
		}
	}
	for i := range o.Workers {
		w := &o.Workers[i]
		if polling := min(byWorker[w.Slot], OrZero(w.Cores)); !busy || 2*polling >= OrZero(w.Cores) {
			w.PollingCores = polling
		}
	}
}

// unblock takes polling, and the wait for a CPU to poll on, out of what the thread's time in execute was set against.
func unblock(e *scheduler.ExecutorLoad) {
	if e.Blocked == nil || e.PollingCores == 0 || e.HandsOff() {
		return
	}
	running := (*e.Cores + OrZero(e.RunDelay)) * (1 - e.PollingCores / *e.Cores)
	e.Blocked = new(max(0, e.Capacity-running))
}

// threadMicros is a tuple's CPU time without the polling between tuples.
func threadMicros(c *scheduler.ComponentLoad, polling float64, wakeUpSecs map[scheduler.Slot]float64) float64 {
	return lowPerTuple(c, func(e scheduler.ExecutorLoad) float64 {
		all := OrZero(e.Cores)
		return min(max(all/4, all-polling), workCores(c.Kind, &e, wakeUpSecs))
	})
}

// lowPerTuple turns executors' shares of time into microseconds per tuple, in the workers where that is low. What distorts it only
// ever adds: threads with time to spare poll, and those of a throttled container seem blocked. The component must have tuples.
func lowPerTuple(c *scheduler.ComponentLoad, share func(scheduler.ExecutorLoad) float64) float64 {
	type sums struct{ share, rate, executors float64 }
	byWorker := map[scheduler.Slot]sums{}
	for _, e := range c.Executors {
		s := byWorker[e.Slot]
		byWorker[e.Slot] = sums{s.share + share(e), s.rate + e.Rate, s.executors + 1}
	}
	var perTuple []float64
	for _, s := range byWorker {
		// A worker that gets few tuples says little.
		if s.rate/s.executors >= tuplesIn(c)/float64(len(c.Executors))/2 {
			perTuple = append(perTuple, micros*s.share/s.rate)
		}
	}
	slices.Sort(perTuple)
	return perTuple[len(perTuple)/4]
}

// mostMicros bounds a tuple's CPU time by Storm's timing of execute, which has no polling in it.
func mostMicros(e scheduler.ExecutorLoad) float64 {
	// A short tuple is timed as a millisecond only now and then, so a small sum may well be this much too low.
	const fewMillis, byChance = 20, 3
	timedMillis := e.TimedMillis
	if timedMillis < fewMillis {
		timedMillis += byChance
	}
	return timedMillis/e.Timed*micros/millis + 2*usualMicros
}
