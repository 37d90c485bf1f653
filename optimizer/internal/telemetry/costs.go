package telemetry

import (
	"cmp"
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

const micros = 1e6

// Estimate works out what tuples cost from a complete observation. It is nil if the load is too light to tell.
func Estimate(t *scheduler.Topology, o *scheduler.Observation) *scheduler.Costs {
	// Below both, CPU goes mostly into polling empty queues.
	const leastCapacity, leastRate = 0.05, 1000
	busy := slices.ContainsFunc(o.Components, func(c scheduler.ComponentLoad) bool { return c.MaxCapacity >= leastCapacity })
	rough := o.Source == scheduler.FromNimbus
	if o.Rate == 0 || !busy && (rough || o.Rate < leastRate) {
		return nil
	}
	costs := &scheduler.Costs{Components: map[string]scheduler.ComponentCost{}, Streams: streamCosts(t, o), Rough: rough}
	if rough {
		priceByLatency(costs, o)
	} else {
		priceByCPU(costs, o)
	}
	fitLatency(*t, costs, o)
	return costs
}

// fitLatency takes more latency than the model's for a fixed delay, and less for tuples that come evenly.
// While tuples queue up, neither can be told.
func fitLatency(t scheduler.Topology, costs *scheduler.Costs, o *scheduler.Observation) {
	// Queues that would take less than this are lost in Storm's timing.
	const leastMillis, leastShare = 0.2, 0.02
	t.Costs = costs
	if o.LatencyMillis() == nil || o.Busy() || !t.KnowsLatency() || costs.Validate() != nil {
		return
	}
	measured, atRandom := *o.LatencyMillis(), t.LatencyMillisAt(o.Rate)
	if measured >= atRandom {
		costs.DelayMicros = millis * (measured - atRandom)
		return
	}
	costs.Evenness = 1
	queues := atRandom - t.LatencyMillisAt(o.Rate)
	costs.Evenness = 0
	if queues >= max(leastMillis, leastShare*atRandom) && !math.IsInf(atRandom, 1) {
		costs.Evenness = min(1, (atRandom-measured)/queues)
	}
}

func tuplesIn(c *scheduler.ComponentLoad) float64 {
	if c.Kind == scheduler.Spout {
		return c.EmitRate
	}
	return c.ExecuteRate
}

// streamCosts has each of the graph's edges, and for each component one that stands for all its messages to the ackers.
func streamCosts(t *scheduler.Topology, o *scheduler.Observation) (streams []scheduler.StreamCost) {
	type key struct{ from, to, stream string }
	loads := make(map[key]scheduler.StreamLoad, len(o.Streams))
	for _, s := range o.Streams {
		k := key{s.From, s.To, s.Stream}
		if s.To == scheduler.AckerID {
			k.stream = defaultStream
			s.Rate, s.Bytes = s.Rate+loads[k].Rate, cmp.Or(loads[k].Bytes, s.Bytes)
		}
		loads[k] = s
	}
	add := func(to *scheduler.Component, in scheduler.Input) {
		if from := o.Component(in.From); from != nil && tuplesIn(from) > 0 {
			load := loads[key{in.From, to.ID, cmp.Or(in.Stream, defaultStream)}]
			streams = append(streams, scheduler.StreamCost{
				From: in.From, To: to.ID, Stream: in.Stream, OutPerIn: load.Rate / copies(to, in.Grouping) / tuplesIn(from),
				Bytes: OrZero(load.Bytes), TaskShares: slices.Clone(load.TaskShares),
			})
		}
	}
	for c := range t.Components {
		to := &t.Components[c]
		for _, in := range to.Inputs {
			if to.Kind != scheduler.System && !scheduler.IsStormsStream(in.Stream) {
				add(to, in)
			}
		}
		for from := 0; from < len(t.Components) && to.ID == scheduler.AckerID && o.Source == scheduler.FromPlugin; from++ {
			if from != c {
				add(to, scheduler.Input{From: t.Components[from].ID})
			}
		}
	}
	return streams
}
