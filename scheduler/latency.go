package scheduler

import (
	"math"

	"github.com/stormvane/stormvane/scheduler/model"
)

// KnowsLatency says whether the model can tell the topology's complete latency. That takes costs, and ackers.
// Trident's is that of its batches, whose size and pace it does not know.
func (t *Topology) KnowsLatency() bool {
	acker := t.Component(AckerID)
	return t.Costs != nil && !t.IsTrident() && acker != nil && len(acker.Executors) > 0
}

// LatencyMillisAt is the mean complete latency that the model expects at a rate, on nodes with CPU to spare.
// The topology is taken as it runs or, without workers, as Storm deals it to those that it requests.
// It needs [Topology.KnowsLatency], and is infinite where queues would grow without a limit.
func (t *Topology) LatencyMillisAt(rate float64) float64 {
	counts := t.CountsIn(t.Workers)
	if !t.Complete() {
		counts = t.Dealt(max(1, t.RequestedWorkers))
	}
	workers := make([]model.Worker, len(counts))
	for w := range workers {
		workers[w] = model.Worker{Node: w, Counts: counts[w]}
	}
	roomy := func(int) model.Node { return model.Node{Cores: math.MaxInt16} }
	return 1000 * model.New(t.Graph(), nil, roomy).LatencySecs(workers, rate)
}

// Dealt is what Storm's default scheduler gives so many workers: executors in the order of their tasks, to each in
// turn.
func (t *Topology) Dealt(workers int) [][]int {
	dealt, counts := make([][]int, workers), make([]int, workers*len(t.Components))
	for w := range dealt {
		dealt[w] = counts[w*len(t.Components):][:len(t.Components)]
	}
	next := 0
	for c := range t.Components {
		for range t.Components[c].Executors {
			dealt[next][c]++
			next = (next + 1) % workers
		}
	}
	return dealt
}

// LatencyMillisAt is that of the topology at the size, under the demand. It is zero where the model cannot tell.
func (s *Sizing) LatencyMillisAt(size Size) float64 {
	if !s.Topology.KnowsLatency() {
		return 0
	}
	resized := s.Topology.Resized(size)
	return resized.LatencyMillisAt(s.Demand)
}

// HeapMBFor is the heap that so many tuples in flight may take. They gather before the slowest bolt, whose worker
// must have that room. A collector needs as much again.
func (t *Topology) HeapMBFor(inFlight float64) float64 {
	const bytesPerMB = 1 << 20
	return heapPerLive * inFlight * t.Graph().HeapBytesPerTuple() / bytesPerMB
}
