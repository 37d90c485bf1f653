package profiles

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// DefaultStream is what Storm calls a stream that has no name.
const DefaultStream = "default"

// Measured has a row for each of the user's components that the costs cover, by id. The observation may be nil.
func Measured(t *scheduler.Topology, costs *scheduler.Costs, o *scheduler.Observation) map[string]Row {
	shared := NewRow()
	shared.Workers, shared.SpoutExecutors = float64(max(1, len(t.Running()))), 0
	shared.Topology, shared.Rough = t.FirstName(), costs.Rough
	shared.WorkerCPUPercent, shared.ExecutorCPUPercent = costs.WorkerCPUPercent, costs.ExecutorCPUPercent
	shared.SendMicros, shared.ReceiveMicros, shared.MicrosPerKB = costs.SendMicros, costs.ReceiveMicros, costs.MicrosPerKB
	if acker := costs.Components[scheduler.AckerID]; acker.CPUMicros > 0 {
		shared.AckerMicros = acker.CPUMicros
	}
	if o != nil && o.LatencyMillis() != nil {
		shared.TotalLatencyMillis = *o.LatencyMillis()
	}
	for i := range t.Components {
		if c := &t.Components[i]; c.Kind == scheduler.Spout {
			shared.SpoutExecutors += float64(len(c.Executors))
		}
	}
	rows := map[string]Row{}
	for i := range t.Components {
		c, row := &t.Components[i], shared
		// A component that got no tuple has a cost of zero, which is no measurement.
		if cost := costs.Components[c.ID]; c.Kind != scheduler.System && cost.CPUMicros+cost.BlockedMicros > 0 {
			row.Component, row.Executors, row.CPUMicros, row.BlockedMicros = c.ID, float64(len(c.Executors)), cost.CPUMicros, cost.BlockedMicros
			row.HeldMicros, row.Concurrency = cost.HeldMicros, cost.Concurrency
			if row.addStreams(costs); o != nil && o.Component(c.ID) != nil {
				row.addLoad(o.Component(c.ID))
			}
			rows[c.ID] = row
		}
	}
	return rows
}

func (r *Row) addStreams(costs *scheduler.Costs) {
	for _, s := range costs.Streams {
		name := cmp.Or(s.Stream, DefaultStream)
		switch {
		case s.From != r.Component:
		case s.To == scheduler.AckerID:
			r.AcksPerTuple = s.OutPerIn
		case !slices.ContainsFunc(r.Streams, func(known Stream) bool { return known.Name == name }):
			r.Streams = append(r.Streams, Stream{Name: name, OutPerIn: s.OutPerIn, Bytes: s.Bytes})
		}
	}
}

func (r *Row) addLoad(load *scheduler.ComponentLoad) {
	if r.Acked, r.Emitted = load.ExecuteRate, load.EmitRate; load.Kind == scheduler.Spout {
		r.Acked = load.EmitRate
		return
	}
	if r.Capacity = load.MeanCapacity; load.LatencyMillis != nil {
		r.ExecuteMillis = *load.LatencyMillis
	}
}
