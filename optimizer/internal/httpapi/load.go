package httpapi

import (
	"cmp"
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
	load := &api.Load{Source: o.Source, Quality: o.Quality, Rate: o.Rate, FailRate: o.FailRate}
	findBottleneck(load, o, p.Nodes)
	load.Saturated = load.Utilization >= scheduler.SaturatedFrom
	if load.Utilization > 0 && o.Rate > 0 {
		load.Headroom = new(assess.Headroom(load.Utilization))
	}
	if o.Source == scheduler.FromNimbus {
		load.Notes = append(load.Notes,
			"The figures are Storm's own, which are less exact than the metrics plugin's: sampled, and blind to CPU.")
	}
	if o.Completeness < 1 {
		load.Notes = append(load.Notes, fmt.Sprintf("Only %.0f%% of its executors have recent figures, so rates may "+
			"be too low.", 100*o.Completeness))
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

// findBottleneck takes the busiest thread or node. On a full node threads only seem busy, as they wait for its CPU.
func findBottleneck(load *api.Load, o *scheduler.Observation, nodes []scheduler.NodeLoad) {
	for i := range o.Components {
		for _, e := range o.Components[i].Executors {
			busy := max(e.Capacity, *cmp.Or(e.Cores, new(0.0)))
			if busy > load.Utilization {
				load.Utilization, load.Bottleneck = busy, o.Components[i].ID
			}
		}
	}
	mine := make(map[string]bool, len(o.Workers))
	for _, w := range o.Workers {
		mine[w.Supervisor] = true
	}
	var fullest float64
	for _, n := range nodes {
		busy := n.Busy()
		if mine[n.Supervisor] && busy > fullest && busy > min(load.Utilization, scheduler.SaturatedFrom) {
			fullest, load.Utilization, load.Bottleneck = busy, busy, "the CPU of "+n.Host
		}
	}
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
