// Package profiles is the library of what components' tuples were measured to cost, by class.
package profiles

import (
	"math"
	"slices"
)

// Origin is how a row came about.
type Origin string

// A row from elsewhere has no origin.
const (
	Trial   Origin = "trial"
	Harvest Origin = "harvest"
)

// Row is one component at one parallelism. A figure that is unknown is NaN.
type Row struct {
	// Executors is the component's own, whether it is a bolt or a spout.
	Workers, Executors, SpoutExecutors float64
	// TotalLatencyMillis is the spouts' complete latency. Acked and Emitted are the component's tuples a second, in and out.
	TotalLatencyMillis, Acked, ExecuteMillis, Capacity, Emitted float64
	// CPUMicros and BlockedMicros are per tuple, without what it costs to leave a worker.
	CPUMicros, BlockedMicros float64
	// HeldMicros and Concurrency mean the same as in [scheduler.ComponentCost].
	HeldMicros, Concurrency float64
	// AcksPerTuple counts its messages to the ackers.
	AcksPerTuple float64
	Overheads
	Streams []Stream
	// Topology and Component tell apart the uses of one class. Run identifies the code and input of a trial.
	Topology, Component, Run string
	Origin                   Origin
	// Rough means that the figures are Storm's own, which cannot tell CPU time from waiting.
	Rough bool
	// Others holds the cells of columns that mean nothing here, so that they are written back.
	Others map[string]string
}

// Overheads are what Storm itself cost in the run. They mean the same as in [scheduler.Costs].
type Overheads struct {
	SendMicros, ReceiveMicros, MicrosPerKB, WorkerCPUPercent, ExecutorCPUPercent, AckerMicros float64
}

// Stream is one of a component's outputs.
type Stream struct {
	Name            string
	OutPerIn, Bytes float64
}

// figures lists the numeric columns. The first eight are the ARiSTO thesis's, under its names.
var figures = []struct {
	names []string
	in    func(*Row) *float64
}{
	{[]string{"workers"}, func(r *Row) *float64 { return &r.Workers }},
	{[]string{"boltExecutors"}, func(r *Row) *float64 { return &r.Executors }},
	{[]string{"spoutExecutors", "totalExecutors"}, func(r *Row) *float64 { return &r.SpoutExecutors }},
	{[]string{"totalLatency"}, func(r *Row) *float64 { return &r.TotalLatencyMillis }},
	{[]string{"acked/sec"}, func(r *Row) *float64 { return &r.Acked }},
	{[]string{"executeLatency"}, func(r *Row) *float64 { return &r.ExecuteMillis }},
	{[]string{"avgCapacity"}, func(r *Row) *float64 { return &r.Capacity }},
	{[]string{"emitted/sec"}, func(r *Row) *float64 { return &r.Emitted }},
	{[]string{"cpuMicros"}, func(r *Row) *float64 { return &r.CPUMicros }},
	{[]string{"blockedMicros"}, func(r *Row) *float64 { return &r.BlockedMicros }},
	{[]string{"acksPerTuple"}, func(r *Row) *float64 { return &r.AcksPerTuple }},
	{[]string{"sendMicros"}, func(r *Row) *float64 { return &r.SendMicros }},
	{[]string{"receiveMicros"}, func(r *Row) *float64 { return &r.ReceiveMicros }},
	{[]string{"microsPerKB"}, func(r *Row) *float64 { return &r.MicrosPerKB }},
	{[]string{"workerCpuPercent"}, func(r *Row) *float64 { return &r.WorkerCPUPercent }},
	{[]string{"executorCpuPercent"}, func(r *Row) *float64 { return &r.ExecutorCPUPercent }},
	{[]string{"ackerMicros"}, func(r *Row) *float64 { return &r.AckerMicros }},
	{[]string{"heldMicros"}, func(r *Row) *float64 { return &r.HeldMicros }},
	{[]string{"concurrency"}, func(r *Row) *float64 { return &r.Concurrency }},
}

// NewRow has no figure yet.
func NewRow() (r Row) {
	for _, f := range figures {
		*f.in(&r) = math.NaN()
	}
	return r
}

// Micros is a tuple's CPU time. Without a figure for that, all of its execute latency counts as such.
func (r *Row) Micros() float64 {
	switch {
	case !math.IsNaN(r.CPUMicros):
		return r.CPUMicros
	case r.ExecuteMillis > 0 || !(r.Acked > 0 && r.Capacity > 0):
		return 1000 * r.ExecuteMillis
	default:
		return 1e6 * r.Capacity * r.Executors / r.Acked
	}
}

// SamePoint says whether the two measure the same use of a class, in the same way, at the same parallelism.
func (r *Row) SamePoint(other *Row) bool {
	return r.Origin != "" && r.Origin == other.Origin && r.Run == other.Run && r.Topology == other.Topology && r.Component == other.Component &&
		r.Workers == other.Workers && r.Executors == other.Executors && r.SpoutExecutors == other.SpoutExecutors
}

// Median is that of the figures which are known, and NaN if none is.
func Median(rows []Row, figure func(*Row) float64) float64 {
	var known []float64
	for i := range rows {
		if value := figure(&rows[i]); !math.IsNaN(value) && !math.IsInf(value, 0) {
			known = append(known, value)
		}
	}
	if known == nil {
		return math.NaN()
	}
	slices.Sort(known)
	return (known[(len(known)-1)/2] + known[len(known)/2]) / 2
}

// Typical sums up several readings of one run.
func Typical(readings []Row) Row {
	row := readings[len(readings)-1]
	for _, f := range figures {
		*f.in(&row) = Median(readings, func(r *Row) float64 { return *f.in(r) })
	}
	return row
}
