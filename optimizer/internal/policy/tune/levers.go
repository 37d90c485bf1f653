package tune

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// busyRate is an executor's tuples a second from which passing them on is much of the cost.
const busyRate = 50_000

// levers are those that the diagnosis speaks for, and that may be pulled. A topology that keeps up has only its waits.
func (r *review) levers() (all levers) {
	found := levers{r.waitLever()}
	if r.tuning.Search.Load == state.Saturated {
		found = append(found, r.batchLever(), r.bufferLever(), r.pendingLever(), r.pressureLever(), r.roomLever(),
			r.samplingLever(), r.executorLever(), r.ackerLever(), r.jvmLever())
	}
	for _, l := range found {
		for i := range l {
			l[i].setting = l[i].setting.Beyond(r.conf.Owners)
		}
		l = slices.DeleteFunc(l, func(o option) bool { return len(o.setting) == 0 || !r.mayChange(o.setting.Keys()...) })
		if len(l) > 0 {
			all = append(all, l)
		}
	}
	return all
}

// mayChange says, once, which of the owner's values it leaves alone.
func (r *review) mayChange(keys ...string) bool {
	for _, key := range keys {
		if r.conf.Stored[key] == "" {
			return false
		}
		if r.conf.IsExplicit(key) && !r.t.Settings.TuneOverride {
			r.sayOnce("Its owner has chosen " + knob.Title(key) + ", which only `stormvane tune --apply` or " +
				"topology.stormvane.tune.override lets it change.")
			return false
		}
	}
	return true
}

// batchLever spreads the cost of a queue over many tuples, which pays where they are many and cheap.
func (r *review) batchLever() lever {
	const many = 5_000
	rate := busiestRate(r.o)
	if hasHelpers(r.o) || r.t.IsTrident() || rate < many || r.conf.Owners.Number(knob.ProducerBatch) > 1 {
		return nil
	}
	// The check passes no batches without a limit. Where the autoscaler acts, that is its business.
	needsLimit := r.conf.IsAcked() && r.conf.Owners[knob.Pending] == knob.Null && r.pendingLever() == nil &&
		r.t.Settings.Scaling.Mode != scheduler.Act
	batches := func(size int) knob.Setting {
		setting := knob.Setting{knob.ProducerBatch: knob.Of(size)}
		if len(r.t.Workers) > 1 {
			setting[knob.TransferBatch] = knob.Of(min(size, int(r.conf.Owners.Number(knob.TransferBuffer))/10))
		}
		if needsLimit {
			setting[knob.Pending] = knob.Of(int(r.conf.MostPending(r.conf.Owners)) / 2)
		}
		// Each flush wakes every executor, and a large batch takes longer than a millisecond to fill anyway.
		if size > 100 {
			setting[knob.FlushMillis] = "5"
		}
		return setting
	}
	if rate < busyRate {
		return lever{{batches(50), 0.06}}
	}
	if r.pressureLever() != nil {
		// Tuples would wait longer for a large batch than in a short queue.
		return lever{{batches(50), 0.2}}
	}
	return lever{{batches(50), 0.2}, {batches(500), 0.25}}
}

// bufferLever shortens the queues where nothing else limits them, which keeps tuples young and in the CPU's cache.
// In a circle of bolts, short queues could all be full at once.
func (r *review) bufferLever() lever {
	const short, halfFull = 4096, 0.5
	unlimited := r.conf.Owners[knob.Pending] == knob.Null || r.t.Component(scheduler.AckerID) == nil
	queued := anyExecutor(r.o, func(e *scheduler.ExecutorLoad) bool { return telemetry.OrZero(e.QueueFill) > halfFull })
	ours := r.tuning.Best[knob.ReceiveBuffer] != ""
	if !ours && (!unlimited || !queued || !r.shortOfCPU() || r.pressureLever() != nil) || hasCircle(r.t) ||
		r.conf.Owners.Number(knob.ReceiveBuffer) <= short {
		return nil
	}
	return lever{{knob.Setting{knob.ReceiveBuffer: knob.Of(short)}, 0.1}}
}

// pendingLever gives a limit to a topology that has neither one nor a gate, and whose queues make tuples time out.
func (r *review) pendingLever() lever {
	const shareOfTimeout, least = 0.1, 100
	before := &r.tuning.Search.Before
	allowedSecs := shareOfTimeout * float64(r.t.Settings.MessageTimeoutOrDefault())
	if r.conf.Owners[knob.Pending] != knob.Null || len(r.Measured(r.t).Dials.Gates) > 0 || r.t.IsTrident() ||
		r.t.Settings.Scaling.Mode == scheduler.Act || before.FailShare == 0 || before.LatencyMillis < 1000*allowedSecs {
		return nil
	}
	tasks := 0
	for i := range r.t.Components {
		if r.t.Components[i].Kind == scheduler.Spout {
			tasks += r.t.Components[i].Tasks()
		}
	}
	limit := max(least, int(before.Rate*allowedSecs)/max(1, tasks))
	return lever{{knob.Setting{knob.Pending: knob.Of(limit)}, 0.1 + before.FailShare}}
}

// roomLever raises the pending limit by as much as the rate has risen, which leaves the latency where it began.
// Batches and sleeps make each tuple wait, and need more in flight to keep the CPU at work.
func (r *review) roomLever() lever {
	const clearGain, mostOfTheTime = 1.25, 0.5
	limit, search := r.conf.Owners.Number(knob.Pending), &r.tuning.Search
	held := anyExecutor(r.o, func(e *scheduler.ExecutorLoad) bool {
		return telemetry.OrZero(e.AtPendingLimit) > mostOfTheTime
	})
	if limit == 0 || !held || search.Gain < clearGain || r.tuning.Best[knob.Pending] != "" || r.t.IsTrident() ||
		r.t.Settings.Scaling.Mode == scheduler.Act {
		return nil
	}
	gain := search.After.Rate / search.Before.Rate
	return lever{{knob.Setting{knob.Pending: knob.Of(int(limit * math.Floor(4*gain) / 4))}, 0.12}}
}

// samplingLever leaves Storm, and us, hundreds of samples a second.
func (r *review) samplingLever() lever {
	const veryMany, share = 100_000, 0.005
	if busiestRate(r.o) < veryMany && r.tuning.Best[knob.SampleRate] == "" ||
		r.conf.Owners.Number(knob.SampleRate) <= share {
		return nil
	}
	return lever{{knob.Setting{knob.SampleRate: knob.Of(share)}, 0.08}}
}

// executorLever leaves a bolt that only computes as many threads as its workers have use for. More only take turns.
// Its tasks stay. The workers' heap is the sum of their executors' requests, and must still be enough.
func (r *review) executorLever() lever {
	const waits, coresEach = 0.2, 0.5
	if !r.shortOfCPU() || !r.mayResize() {
		return nil
	}
	setting, workers, bounds := knob.Setting{}, len(r.t.Workers), r.Bounds(r.t, false)
	for i := range r.o.Components {
		c := &r.o.Components[i]
		if c.Kind != scheduler.Bolt {
			continue
		}
		var cores float64
		computes := true
		for _, e := range c.Executors {
			cores += telemetry.OrZero(e.Cores) - e.PollingCores
			computes = computes && e.Helpers == nil && telemetry.OrZero(e.Blocked) < waits
		}
		had := int(r.conf.Owners.Number(knob.Executors + c.ID))
		enough := max(workers*int(math.Ceil(cores/coresEach/float64(workers))), workers,
			bounds.Executors[c.ID].Least.Count)
		if r.tuning.Best[knob.Executors+c.ID] != "" {
			enough, computes = int(r.tuning.Best.Number(knob.Executors+c.ID)), true
		}
		// With tasks that do not divide evenly, one executor would have twice the work of another.
		if computes && enough < had && r.t.Component(c.ID).Tasks()%enough == 0 {
			setting[knob.Executors+c.ID] = knob.Of(enough)
		}
	}
	if !r.leavesHeap(setting) {
		return nil
	}
	return lever{{setting, 0.1}}
}

func (r *review) leavesHeap(fewer knob.Setting) bool {
	size := r.t.Size()
	for id, executors := range fewer.ByComponent(knob.Executors) {
		size.Executors[id] = int(executors)
	}
	if size.Equal(r.t.Size()) {
		return true
	}
	sizing, err := r.Cluster().Sizing(r.t, r.Strategies())
	return err == nil && r.Bounds(r.t, false).CheckPlan(sizing, size) == nil
}

// mayResize leaves the size to the autoscaler where that acts.
// Under resources packing, it would change the workers too.
func (r *review) mayResize() bool {
	return r.t.Settings.Scaling.Mode != scheduler.Act && r.Snapshot.Settings.Packing != scheduler.PackResources &&
		!r.t.IsTrident()
}

// ackerLever leaves one to each worker, if that would have time to spare.
func (r *review) ackerLever() lever {
	const key = knob.Executors + scheduler.AckerID
	ackers, workers := r.o.Component(scheduler.AckerID), len(r.t.Workers)
	if ackers == nil || !r.shortOfCPU() || !r.mayResize() || int(r.conf.Owners.Number(key)) <= workers {
		return nil
	}
	var busy float64
	for i := range ackers.Executors {
		busy += ackers.Executors[i].Busy()
	}
	if busy > float64(workers)/2 {
		return nil
	}
	return lever{{knob.Setting{key: knob.Of(workers)}, 0.06}}
}

// jvmLever trades G1's short pauses for the CPU that they cost, and doubles the heap of workers that spend their time
// collecting. Only under workers packing is memory not planned by the requests.
func (r *review) jvmLever() (options lever) {
	add := func(promise float64, words ...string) {
		value := strconv.Quote(strings.Join(words, " "))
		options = append(options, option{knob.Setting{knob.Collector: value}, promise})
	}
	var collector []string
	collecting := mostCollecting(r.o)
	if r.shortOfCPU() && r.mayPickCollector() {
		collector = []string{knob.ParallelCollector}
		add(0.1+collecting/2, collector...)
	}
	grown := strings.Contains(r.changed[knob.Collector]+r.tuning.Best[knob.Collector], "-Xmx")
	if collecting > muchCollecting && !grown && r.Snapshot.Settings.Packing != scheduler.PackResources &&
		r.nodesCanDoubleHeaps() {
		add(0.1+collecting, append(collector, fmt.Sprintf("-Xmx%.0fm", 2*largestHeapMB(r.o)))...)
	}
	if grown {
		return nil
	}
	return options
}

// mayPickCollector is false for a large heap, whose pauses would be long.
func (r *review) mayPickCollector() bool {
	const largeMB = 4096
	ours := strings.Contains(r.changed[knob.Collector], knob.ParallelCollector)
	return largestHeapMB(r.o) <= largeMB && (r.Measured(r.t).Dials.G1ByDefault || ours)
}
