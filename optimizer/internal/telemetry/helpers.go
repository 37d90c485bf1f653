package telemetry

import (
	"slices"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// Threads for which no tuple has to wait may be those of a pool that grows as it needs. They count as so busy at
	// the most, which is no reason either to grow or to shrink.
	seldomFull, unhurried = 0.05, 0.75
	// oneThread is the most cores that a subprocess seems to use while it has only one at work.
	oneThread = 1.1
)

// helperLoad is nil where the executor does all its work itself.
func helperLoad(w *window, from, to *exchange.ExecutorCounts) *scheduler.HelperLoad {
	if to.Helpers == nil && to.SubprocessNanos == nil {
		return nil
	}
	load := &scheduler.HelperLoad{SubprocessCores: OrZero(w.rateIn(nanos, from.SubprocessNanos, to.SubprocessNanos))}
	fed := 0.0
	for _, now := range to.Helpers {
		var before exchange.HelperCounts
		i := slices.IndexFunc(from.Helpers, func(h exchange.HelperCounts) bool { return h.Task == now.Task })
		if i >= 0 {
			before = from.Helpers[i]
		}
		busy := min(1, w.rate(before.BusyNanos, now.BusyNanos)/nanos)
		full := min(1, w.rate(before.FullNanos, now.FullNanos)/nanos)
		load.AtWork += busy * float64(now.Threads)
		load.Cores += w.rate(before.CPUNanos, now.CPUNanos) / nanos
		if full < seldomFull && !now.Subprocess {
			busy = min(busy, unhurried)
		}
		if busy >= load.Busy {
			load.Threads, load.Busy, load.Full = int(now.Threads), busy, full
		}
		load.TasksBusy, load.Subprocess = load.TasksBusy+busy, load.Subprocess || now.Subprocess
		if busy > 0 {
			fed++
		}
	}
	// One that acks in batches, or not at all, shows its work only by its CPU.
	each := load.SubprocessCores / max(1, fed)
	if each > load.Busy && each <= oneThread {
		load.Subprocess, load.Threads, load.Busy = true, 1, min(1, each)
		load.TasksBusy, load.AtWork = max(load.TasksBusy, load.SubprocessCores), max(load.AtWork, load.SubprocessCores)
	}
	return load
}

// priceHelpers adds to a component's cost what is done outside its executors' threads. It must have tuples.
func priceHelpers(cost *scheduler.ComponentCost, c *scheduler.ComponentLoad, scale float64) {
	var sum scheduler.HelperLoad
	handOff, full := 0, false
	for i := range c.Executors {
		h := c.Executors[i].Helpers
		if h == nil {
			continue
		}
		sum.Cores, sum.SubprocessCores = sum.Cores+h.Cores, sum.SubprocessCores+h.SubprocessCores
		sum.AtWork, sum.TasksBusy, full = sum.AtWork+h.AtWork, sum.TasksBusy+h.TasksBusy, full || h.Full >= seldomFull
		if c.Executors[i].HandsOff() {
			handOff++
		}
	}
	perTuple := micros / tuplesIn(c)
	cost.CPUMicros += perTuple * (scale*sum.Cores + sum.SubprocessCores)
	if 2*handOff >= len(c.Executors) {
		// An executor that waits for room in its pool is not blocked for a tuple of its own.
		cost.BlockedMicros = perTuple * max(0, sum.AtWork-sum.Cores-sum.SubprocessCores)
		cost.Concurrency = max(1, (cost.CPUMicros+cost.BlockedMicros)/(perTuple*sum.TasksBusy))
	}
	// Storm times in whole milliseconds. In front of threads that are full, a tuple waits for its turn.
	const leastMillis = 2
	worked := max(OrZero(c.LatencyMillis), perTuple*sum.AtWork/millis)
	if held := OrZero(c.ProcessMillis) - worked; held >= leastMillis && !(full && cost.Concurrency > 0) {
		cost.HeldMicros = millis * held
	}
}
