package telemetry

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/assess"
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/scheduler"
)

// ObservationAt is a topology's observation with its ages as they are at the given time, or nil.
func (p *Picture) ObservationAt(topologyID string, now time.Time) *scheduler.Observation {
	taken := p.Of(topologyID, now).Observation
	if taken == nil {
		return nil
	}
	o, since := *taken, now.Sub(p.Time).Seconds()
	o.AgeSecs, o.Components = o.AgeSecs+since, slices.Clone(o.Components)
	for i := range o.Components {
		o.Components[i].AgeSecs += since
	}
	return &o
}

// NodesAt is likewise.
func (p *Picture) NodesAt(now time.Time) []scheduler.NodeLoad {
	if p == nil || now.After(p.Expires) {
		return nil
	}
	nodes := slices.Clone(p.Nodes)
	for i := range nodes {
		nodes[i].AgeSecs += now.Sub(p.Time).Seconds()
	}
	return nodes
}

// Load sums a topology up for an admin. It is nil while nothing is known.
func (p *Picture) Load(topologyID string, now time.Time) *api.Load {
	o := p.ObservationAt(topologyID, now)
	if o == nil {
		return nil
	}
	load := &api.Load{Source: o.Source, Quality: o.Quality, Rate: o.Rate, FailRate: o.FailRate}
	p.findBottleneck(load, o)
	if load.Saturated = load.Utilization >= scheduler.SaturatedFrom; load.Utilization > 0 && o.Rate > 0 {
		load.Headroom = new(assess.Headroom(load.Utilization))
	}
	if o.Source == scheduler.FromNimbus {
		load.Notes = append(load.Notes, "The figures are Storm's own, which are less exact than the metrics plugin's: sampled, and blind to CPU.")
	}
	if o.Completeness < 1 {
		load.Notes = append(load.Notes, fmt.Sprintf("Only %.0f%% of its executors have recent figures, so rates may be too low.", 100*o.Completeness))
	}
	if o.Warming {
		load.Notes = append(load.Notes, "Its workers are still warming up, and will get faster.")
	}
	wrappers := runtimeNotes(o)
	if load.Notes = append(load.Notes, wrappers...); !load.Saturated && o.Busy() && wrappers == nil {
		load.Notes = append(load.Notes, "Its spouts are held back, or its queues fill, though nothing is saturated: see topology.max.spout.pending.")
	}
	return load
}

// findBottleneck takes the busiest thread or node. On a full node threads only seem busy, as they wait for its CPU.
func (p *Picture) findBottleneck(load *api.Load, o *scheduler.Observation) {
	for i := range o.Components {
		for _, e := range o.Components[i].Executors {
			if busy := max(e.Capacity, orZero(e.Cores)); busy > load.Utilization {
				load.Utilization, load.Bottleneck = busy, o.Components[i].ID
			}
		}
	}
	mine := make(map[string]bool, len(o.Workers))
	for _, w := range o.Workers {
		mine[w.Supervisor] = true
	}
	var fullest float64
	for _, n := range p.Nodes {
		if !mine[n.Supervisor] || orZero(n.Cores) == 0 {
			continue
		}
		if busy := *n.UsedCores / *n.Cores; busy > fullest && busy > min(load.Utilization, scheduler.SaturatedFrom) {
			fullest, load.Utilization, load.Bottleneck = busy, busy, "the CPU of "+n.Host
		}
	}
}
