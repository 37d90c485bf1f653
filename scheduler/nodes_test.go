package scheduler_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func requesting(topology scheduler.Topology, cpu, heapMB float64) scheduler.Topology {
	for c := range topology.Components {
		topology.Components[c].Request = scheduler.Request{
			CPUPercent: cpu, OnHeapMB: heapMB, DeclaredCPU: true, DeclaredMemory: true,
		}
	}
	return topology
}

func withEachStrategy(t *testing.T, test func(t *testing.T, s *scheduler.Snapshot)) {
	for name := range newRound().Strategies {
		t.Run(name, func(t *testing.T) {
			s := ct.Cluster(2, 4)
			s.Settings.Strategy = name
			test(t, s)
		})
	}
}

func TestNewWorkerGoesToTheNodeThatWasMeasuredToBeLarger(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, s *scheduler.Snapshot) {
		s.Supervisors[0].Measured = &scheduler.MeasuredCPU{CapacityPercent: 200}
		s.Supervisors[1].Measured = &scheduler.MeasuredCPU{CapacityPercent: 1600}
		assert.Equal(t, map[string]int{"n1": 1}, ct.WorkersOn(decide(t, s, ct.Chain("t", 1, 2, 4)).Start))
	})
}

func TestNewWorkerKeepsOffTheNodeThatWasMeasuredToBeBusy(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, s *scheduler.Snapshot) {
		s.Supervisors[0].Measured = &scheduler.MeasuredCPU{CapacityPercent: 400, UsedPercent: 350}
		s.Supervisors[1].Measured = &scheduler.MeasuredCPU{CapacityPercent: 400, UsedPercent: 20}
		assert.Equal(t, map[string]int{"n1": 1}, ct.WorkersOn(decide(t, s, ct.Chain("t", 1, 2, 4)).Start))
	})
}

func TestLargeWorkerJoinsSmallOnesRatherThanAnotherLargeOne(t *testing.T) {
	for name, request := range map[string][2]float64{"CPU": {100, 64}, "memory": {10, 900}} {
		t.Run(name, func(t *testing.T) {
			withEachStrategy(t, func(t *testing.T, s *scheduler.Snapshot) {
				large, small := requesting(ct.Chain("large", 1, 1, 2), request[0], request[1]), ct.Chain("small", 2, 1, 1)
				large.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3)}
				small.Workers = []scheduler.Worker{ct.Worker("n1", 0, 1), ct.Worker("n1", 1, 2)}
				d := decide(t, s, requesting(ct.Chain("new", 1, 1, 2), request[0], request[1]), large, small)
				assert.Equal(t, map[string]int{"n1": 1}, ct.WorkersOn(d.Start))
			})
		})
	}
}

func TestPlainWorkTakesAScarceNodeOnlyWhenTheOthersAreFull(t *testing.T) {
	withEachStrategy(t, func(t *testing.T, s *scheduler.Snapshot) {
		s.Settings.Packing = scheduler.PackResources
		s.Supervisors[0].CPUPercent, s.Supervisors[0].Generic = 1600, map[string]float64{"fpga": 1}
		assert.Equal(t, map[string]int{"n1": 1}, ct.WorkersOn(decide(t, s, requesting(ct.Chain("t", 1, 1, 2), 100, 64)).Start))
		assert.Contains(t, ct.WorkersOn(decide(t, s, requesting(ct.Chain("t", 1, 2, 4), 100, 64)).Start), "n0")
	})
}

func TestSpreadUsesTheHostsThoughOneWorkerWouldHoldEverything(t *testing.T) {
	s, topology := ct.Cluster(5, 2), ct.Chain("t", 1, 3, 3)
	s.Settings.Packing, topology.Settings.Distribution = scheduler.PackResources, scheduler.Spread
	assert.Len(t, ct.WorkersOn(decide(t, s, topology).Start), 3, "each worker needs the heap of two executors")
}

func TestEachWorkerGetsItsBoundAckers(t *testing.T) {
	s, topology := ct.Cluster(3, 4), requesting(ct.Chain("t", 1, 4, 8), 30, 256)
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 12)
	s.Settings.Packing, topology.Settings.MaxHeapMB, topology.Settings.AckersPerWorker = scheduler.PackResources, 768, 2
	workers, componentOf := decide(t, s, topology).Start, topology.ComponentIndex()
	require.Len(t, workers, 6)
	for _, w := range workers {
		counts := make([]int, len(topology.Components))
		for _, e := range w.Executors {
			counts[componentOf[e]]++
		}
		assert.Equal(t, 2, counts[2], w)
	}
}

// inRacks has racks of so many nodes each.
func inRacks(sizes ...int) *scheduler.Snapshot {
	s := &scheduler.Snapshot{Settings: scheduler.Settings{Packing: scheduler.PackResources}}
	for rack, size := range sizes {
		for _, node := range ct.Cluster(len(s.Supervisors)+size, 4).Supervisors[len(s.Supervisors):] {
			node.Rack = fmt.Sprint("rack", rack)
			s.Supervisors = append(s.Supervisors, node)
		}
	}
	return s
}

func racksUsed(t *testing.T, s *scheduler.Snapshot, topologies ...scheduler.Topology) (used []int) {
	rackOf := map[string]string{}
	for _, node := range s.Supervisors {
		rackOf[node.ID] = node.Rack
	}
	s.Topologies = topologies
	for _, d := range run(t, s).Decisions {
		racks := map[string]bool{}
		for _, w := range d.Start {
			racks[rackOf[w.Supervisor]] = true
		}
		used = append(used, len(racks))
	}
	return used
}

func TestTopologyTakesTheRackThatHoldsItWhateverResourceDecides(t *testing.T) {
	s := inRacks(4, 3)
	for n := range 4 {
		s.Supervisors[n].MemoryMB = 1500
	}
	assert.Equal(t, []int{1}, racksUsed(t, s, requesting(ct.Chain("t", 1, 4, 5), 10, 1000)))
}

func TestTheLargestRackIsLeftForTheTopologyThatNeedsIt(t *testing.T) {
	first, second := requesting(ct.Chain("a", 1, 4, 8), 100, 64), requesting(ct.Chain("b", 1, 8, 14), 100, 64)
	assert.Equal(t, []int{1, 1}, racksUsed(t, inRacks(6, 4), first, second))
}
