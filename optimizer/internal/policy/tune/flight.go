package tune

import (
	"math"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// flight is what a window goes by. Its counts of tuples are for each spout executor.
type flight struct {
	// gates is by component, and is empty while not every worker has figures.
	gates map[string][]exchange.GateCounts
	// paused holds the window as it is.
	paused, busy        bool
	rate, latencyMillis float64
	limitMillis         float64
	// steadyRate is since the window came on or was taken back, and zero until that has been measured.
	steadyRate float64
	// inFlight is the mean. Held are those that a bolt works on, or keeps on purpose. A ceiling of zero is none.
	inFlight, held, ceiling float64
	// queued are those that wait their turn at a bolt.
	queued float64
}

func flightOf(t *scheduler.Topology, measured *telemetry.Measured, paused bool, since time.Time) flight {
	o := measured.Observation
	if o == nil || measured.Dials == nil || len(measured.Dials.Gates) == 0 || o.LatencyMillis() == nil {
		return flight{}
	}
	f := flight{
		gates: measured.Dials.Gates, paused: paused, busy: o.Busy(), latencyMillis: *o.LatencyMillis(),
		limitMillis: t.Settings.Scaling.LatencyMillis,
	}
	const recent = 6
	latest := telemetry.Measured{Samples: measured.Samples[max(0, len(measured.Samples)-recent):]}
	if steady := latest.SteadySince(since); steady != nil {
		// No tuple waits behind a spout that is itself the limit. Samples count that as saturated.
		f.steadyRate, f.busy = steady.Rate, f.busy || steady.Saturated
	}
	executors := math.Inf(1)
	for i := range o.Components {
		c := &o.Components[i]
		if c.Kind == scheduler.Bolt {
			held, queued := tuplesAt(c)
			f.held, f.queued = f.held+held, f.queued+queued
		}
		if f.gates[c.ID] == nil || c.LatencyMillis == nil {
			continue
		}
		// Acks come evenly, while emits stop and surge as a window changes.
		f.rate += c.AckRate
		// Any one spout may be feeding the bolts that hold tuples.
		count := float64(len(c.Executors))
		executors, f.inFlight = min(executors, count), max(f.inFlight, c.AckRate**c.LatencyMillis/1000/count)
		f.ceiling = max(f.ceiling, float64(t.Settings.MaxSpoutPending*t.Component(c.ID).Tasks())/count)
	}
	f.held, f.queued = f.held/executors, f.queued/executors
	return f
}

// tuplesAt counts as queued what a bolt has taken for a pool or a subprocess that has no time for it.
func tuplesAt(c *scheduler.ComponentLoad) (held, queued float64) {
	const mostOfTheTime = 0.5
	full := false
	for _, e := range c.Executors {
		held, queued = held+e.Capacity, queued+e.Queued()
		if e.Helpers != nil {
			held, full = held+e.Helpers.AtWork, full || e.Helpers.Full > mostOfTheTime
		}
	}
	if full {
		return held, queued + telemetry.OrZero(c.Held)
	}
	return held + telemetry.OrZero(c.Held), queued
}

// needed is the most that a gate had to let through under that order.
func (f *flight) needed(order int64) (most float64) {
	for _, gates := range f.gates {
		for _, g := range gates {
			if g.Order == order {
				most = max(most, float64(g.Needed))
			}
		}
	}
	return most
}

// size is the largest window that a gate has, which is an earlier optimizer's if this one has set none.
func (f *flight) size() (most float64) {
	for _, gates := range f.gates {
		for _, g := range gates {
			most = max(most, float64(g.Window))
		}
	}
	return most
}

// probed is the rate at the probe as a share of that at the window: the least and the most of any spout.
// It is known once every gate has counted so many seconds under each.
func (f *flight) probed(order int64, secs float64) (least, most float64, known bool) {
	// Fewer acks than these tell nothing of a few percent, unless time has shown that no more come.
	const fewAcks, patience = 500, 4
	least = math.Inf(1)
	for _, gates := range f.gates {
		var atWindow, atProbe, acks, counted float64
		for _, g := range gates {
			counted = float64(min(g.WindowNanos, g.ProbeNanos)) / 1e9
			if g.Order != order || counted < secs {
				return 0, 0, false
			}
			atWindow += float64(g.WindowAcks) / float64(g.WindowNanos)
			atProbe, acks = atProbe+float64(g.ProbeAcks)/float64(g.ProbeNanos), acks+float64(g.WindowAcks)
		}
		if acks < fewAcks && counted < patience*secs {
			return 0, 0, false
		}
		if atWindow > 0 {
			least, most = min(least, atProbe/atWindow), max(most, atProbe/atWindow)
		}
	}
	if most == 0 {
		// With no ack at all, nothing speaks for a smaller window.
		least = 0
	}
	return least, most, len(f.gates) > 0
}
