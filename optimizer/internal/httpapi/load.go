package httpapi

import (
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/assess"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// describeLoad sums a topology up for an admin. It is nil while nothing is known.
func describeLoad(p *telemetry.Measurements, topologyID string, now time.Time) *api.Load {
	o := p.ObservationAt(topologyID, now)
	if o == nil {
		return nil
	}
	load := &api.Load{Source: o.Source, Quality: o.Quality, Rate: o.Rate, FailRate: o.FailRate, Latency: o.Latency}
	measured := p.Of(topologyID, now)
	if len(measured.Silences) > 0 {
		// The other workers wait for the missing ones, and show nothing of what limits the whole.
		return load
	}
	headroom, byNode := findBottleneck(load, o, p.Nodes)
	// A node that others fill leaves no headroom, but a topology that keeps up on it is not saturated.
	samples := measured.Samples
	limited := !byNode || o.Busy() || len(samples) > 0 && samples[len(samples)-1].Saturated
	load.Saturated = load.Utilization >= scheduler.SaturatedFrom && limited
	if load.Utilization > 0 && o.Rate > 0 {
		load.Headroom = &headroom
	}
	if o.Source == scheduler.FromNimbus {
		load.Notes = append(load.Notes,
			"The figures are Storm's own, which are less exact than the metrics plugin's: sampled, and blind to CPU.")
	}
	if o.Completeness < 1 {
		load.Notes = append(load.Notes, fmt.Sprintf("Only %.0f%% of its executors have recent figures, so rates may "+
			"be too low.", 100*o.Completeness))
	}
	if o.Inactive {
		load.Notes = append(load.Notes, "It is deactivated.")
	}
	if o.Warming {
		load.Notes = append(load.Notes, "Its workers are still warming up, and will get faster.")
	}
	wrappers := runtimeNotes(o)
	load.Notes = append(load.Notes, wrappers...)
	if !load.Saturated && o.Busy() && wrappers == nil {
		load.Notes = append(load.Notes, "Its spouts are held back, or its queues fill, though nothing is saturated: "+
			"see topology.max.spout.pending.")
	}
	return load
}

// findBottleneck takes the thread or node that more input would saturate first, and returns how much more.
// On a full node threads only seem busy, as they wait for its CPU.
func findBottleneck(load *api.Load, o *scheduler.Observation, nodes []scheduler.NodeLoad) (headroom float64, byNode bool) {
	for i := range o.Components {
		c := &o.Components[i]
		for e := 0; e < len(c.Executors) && (c.Kind != scheduler.System || c.ID == scheduler.AckerID); e++ {
			if busy := c.Executors[e].Busy(); busy > load.Utilization {
				load.Utilization, load.Bottleneck = busy, c.Name
			}
		}
	}
	headroom = assess.Headroom(load.Utilization)
	// Of a node's load, only the topology's own work grows with its input.
	work := make(map[string]float64, len(o.Workers))
	for _, w := range o.Workers {
		if w.Cores != nil {
			work[w.Supervisor] += *w.Cores - w.PollingCores
		}
	}
	var fullest float64
	for _, n := range nodes {
		busy := n.Busy()
		if work[n.Supervisor] == 0 || busy == 0 {
			continue
		}
		more := max(0, scheduler.SaturatedFrom-busy) * *n.Cores / work[n.Supervisor]
		if more < headroom || more == 0 && busy > fullest {
			headroom, fullest, load.Utilization, load.Bottleneck = more, busy, min(1, busy), "the CPU of "+n.Host
		}
	}
	return headroom, fullest > 0
}

// runtimeNotes has what an admin should know of a topology's wrappers even with the autoscaler off.
func runtimeNotes(o *scheduler.Observation) (notes []string) {
	for i := range o.Components {
		c := &o.Components[i]
		note := func(applies bool, format string, figure int64) {
			if applies {
				notes = append(notes, fmt.Sprintf(format, c.ID, figure))
			}
		}
		r := c.Runtime
		if r != nil {
			note(r.IsThrottled(), "Stepwise backpressure slows %s for %d%% of the time.", int64(100*r.Throttled))
			note(r.WaitsForStore(), "In %s, %d results wait for the store.", r.Unstored)
			note(r.DeadLetters > 0, "Since its workers started, %s has put %d tuples into its dead-letter topic.",
				r.DeadLetters)
			note(r.Lost > 0, "Since its workers started, %s has lost %d results: see its errors in Storm's UI.", r.Lost)
			note(r.LossAlarms > 0, "%s may have lost results from Memcached, on %d occasions: see its errors in "+
				"Storm's UI.", r.LossAlarms)
		}
	}
	return notes
}
