package tune

import (
	"math"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
)

const (
	// A smaller window is taken if it keeps this share of the rate, and a larger one if it gives that much.
	keepsRate, addsRate = 0.985, 1.025
	// Probes step by the first factor near the answer, and by up to the second on the way there.
	shortStep, longStep = 1.5, 4
	// A slice lasts several latencies, so that its later half shows what the limit gives.
	shortestSlice, latenciesPerSlice = 200 * time.Millisecond, 6
	slicesPerProbe                   = 12
	// longQueueMillis is a latency at which probes would take minutes. If queues explain it, they are cut without one.
	longQueueMillis = 1000
	// Between probes it rests, unless the rate changes by so many times, as it does when a bolt's cost has.
	restsFor, changedBy = 5 * time.Minute, 1.3
	// floorLasts covers a bolt that holds tuples only now and then.
	floorLasts = 10 * time.Minute
)

// window finds the fewest tuples in flight that keep the full rate. Its zero value is open.
type window struct {
	// size is zero while it is open, and probe while it rests.
	size, probe float64
	id          int64
	// step is the factor from the size to the probe. Failures counts the short steps in a row that led nowhere.
	step     float64
	failures int
	slice    time.Duration
	// probeRate is the rate when the probe began.
	probeRate float64
	// floor is what bolts hold on purpose, twice over, as it was at floorTime.
	floor     float64
	floorTime time.Time
	// set is when it last had a new size. Rested is since when it has made no probe, at restRate.
	set, rested time.Time
	restRate    float64
	price       price
}

// settled says whether it has found its size, or has nothing to look for.
func (w *window) settled() bool {
	return w.probe == 0 && !w.price.unknown && (w.size == 0 || !w.rested.IsZero())
}

func (w *window) order() *exchange.Window {
	if w.size == 0 {
		return nil
	}
	const shortestStall = time.Second
	return &exchange.Window{
		Order: w.id, Size: int32(min(w.size, math.MaxInt32)), Probe: int32(min(w.probe, math.MaxInt32)),
		SliceMillis: int32(w.slice.Milliseconds()), StallMillis: int32(max(shortestStall, w.slice).Milliseconds()),
	}
}

func (w *window) follow(f flight, now time.Time) {
	if f.gates == nil {
		return
	}
	floor := math.Ceil(max(1, 2*f.held, f.needed(w.id)))
	if floor >= w.floor || now.Sub(w.floorTime) > floorLasts {
		w.floor, w.floorTime = floor, now
	}
	if w.price.tooHigh(&f, w.size > 0, now) {
		w.size, w.probe, w.rested = 0, 0, w.price.since
		return
	}
	switch {
	case w.size == 0 && f.size() > 0:
		w.resize(&f, f.size(), now)
	case f.paused:
		w.rest(&f, now)
	case w.size == 0 && f.busy && f.steadyRate > 0:
		w.price = price{openRate: f.steadyRate, since: now, unknown: true}
		w.resize(&f, 2*f.inFlight, now)
	case w.size == 0:
	case w.size < w.within(&f, w.size):
		w.resize(&f, w.size, now)
		w.rest(&f, now)
	case w.price.unknown:
		// A probe would blur it.
	case !f.busy || w.spoilt(&f):
		w.rest(&f, now)
		w.restRate = 0
	case w.probe > 0 && !w.queuesLong(&f):
		w.judge(&f, now)
	default:
		w.consider(&f, now)
	}
}

// within keeps a size between the floor and the owner's limit.
func (w *window) within(f *flight, size float64) float64 {
	size = math.Round(max(size, w.floor))
	if f.ceiling > 0 {
		size = min(size, math.Ceil(f.ceiling))
	}
	return size
}

func (w *window) resize(f *flight, size float64, now time.Time) {
	w.size, w.probe, w.set, w.rested = w.within(f, size), 0, now, time.Time{}
	w.renew(f, now)
}

// renew has the gates count afresh.
func (w *window) renew(f *flight, now time.Time) {
	w.id = max(w.id+1, now.UnixMilli())
	w.slice = max(shortestSlice, time.Duration(latenciesPerSlice*f.latencyMillis)*time.Millisecond)
}

func (w *window) rest(f *flight, now time.Time) {
	if w.probe > 0 || w.rested.IsZero() {
		w.probe, w.rested, w.restRate, w.failures, w.step = 0, now, f.rate, 0, 0
		w.renew(f, now)
	}
}

func (w *window) queuesLong(f *flight) bool {
	return f.latencyMillis > longQueueMillis && w.size > longStep*w.floor && f.queued > (1-1.0/longStep)*f.inFlight
}

// spoilt says whether the rate has changed by far more than the probe explains. The acks from before such a change
// fall unevenly to the two sizes, and would decide it.
func (w *window) spoilt(f *flight) bool {
	const farMore = 2
	step := w.probe / w.size
	return w.probe > 0 && (f.rate > farMore*w.probeRate*max(1, step) || farMore*f.rate < w.probeRate*min(1, step))
}

// consider is for a busy topology whose window no probe is to decide.
func (w *window) consider(f *flight, now time.Time) {
	// The latency follows a new size only once the tuples from before it have come through.
	const latencies = 3
	if now.Sub(w.set).Seconds()*1000 < latencies*f.latencyMillis || f.size() != w.size {
		return
	}
	changed := f.rate > changedBy*w.restRate || changedBy*f.rate < w.restRate
	switch {
	case f.limitMillis > 0 && f.latencyMillis > f.limitMillis && w.size > w.floor:
		w.resize(f, math.Floor(min(w.size, f.inFlight)*f.limitMillis/f.latencyMillis/addsRate), now)
	case w.queuesLong(f):
		w.resize(f, w.size/longStep, now)
	case w.rested.IsZero():
		w.step = 1 / float64(longStep)
		w.begin(f, now)
	case changed || now.Sub(w.rested) > restsFor:
		// Too small a window costs throughput, so that is looked into first.
		w.step = shortStep
		w.begin(f, now)
	}
}

// begin starts the next probe that the floor, the ceiling and the latency limit leave room for.
func (w *window) begin(f *flight, now time.Time) {
	for w.failures < 2 {
		probe := w.within(f, max(w.size*w.step, w.size+1))
		if w.step < 1 {
			probe = w.within(f, min(w.size*w.step, w.size-1))
		}
		tooSlow := w.step > 1 && f.limitMillis > 0 && f.latencyMillis*probe/w.size > f.limitMillis
		if probe != w.size && !tooSlow {
			w.probe, w.probeRate, w.rested = probe, f.rate, time.Time{}
			w.renew(f, now)
			return
		}
		w.turn()
	}
	w.rested = time.Time{}
	w.rest(f, now)
}

// turn follows a probe that led nowhere: with a short step if it was long, and else the other way.
func (w *window) turn() {
	switch {
	case w.step > shortStep:
		w.step = shortStep
	case w.step < 1/shortStep:
		w.step = 1 / shortStep
	default:
		w.step, w.failures = 1/w.step, w.failures+1
	}
}

func (w *window) judge(f *flight, now time.Time) {
	least, most, known := f.probed(w.id, slicesPerProbe*w.slice.Seconds()/2)
	if !known {
		return
	}
	// A long step must give as much for each short one in it.
	steps := math.Abs(math.Log(w.probe/w.size)) / math.Log(shortStep)
	smaller, larger := w.probe < w.size && least >= keepsRate, w.probe > w.size && most >= math.Pow(addsRate, steps)
	if smaller || larger {
		// The way back was just seen to be no better.
		w.size, w.set, w.failures = w.probe, now, 1
		w.step = min(longStep, max(1/float64(longStep), w.step*w.step))
	} else {
		w.turn()
	}
	w.begin(f, now)
}
