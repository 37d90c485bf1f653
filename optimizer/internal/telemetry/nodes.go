package telemetry

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// nodeSums gathers, by supervisor, what its workers report.
type nodeSums map[string]*nodeSum

type nodeSum struct {
	newest window
	// percent holds each topology's CPU.
	percent map[string]float64
}

func (n nodeSums) add(topologyID string, windows []window) {
	for _, w := range windows {
		cores := w.rateIn(nanos, w.from.CPUNanos, w.to.CPUNanos)
		if cores == nil {
			continue
		}
		sum := cmp.Or(n[w.Supervisor], &nodeSum{newest: w, percent: map[string]float64{}})
		if n[w.Supervisor] = sum; w.age < sum.newest.age {
			sum.newest = w
		}
		sum.percent[topologyID] += 100 * *cores
	}
}

func (t *Telemetry) describeNodes(sums nodeSums) (loads []scheduler.NodeLoad, cpu map[string]*scheduler.MeasuredCPU) {
	cpu, known := map[string]*scheduler.MeasuredCPU{}, t.cores
	t.cores = map[string]float64{}
	// A node that never had a worker is taken to be like the least of those that declare the same.
	byDeclared := map[float64]float64{}
	for _, id := range slices.Sorted(maps.Keys(t.supervisors)) {
		cores := known[id]
		if sum := sums[id]; sum != nil {
			load := sum.load(id, t.supervisors[id].Host)
			loads, cores = append(loads, load), orZero(load.Cores)
			cpu[id] = &scheduler.MeasuredCPU{UsedPercent: 100 * *load.UsedCores, Topologies: sum.percent}
		}
		if declared := t.supervisors[id].CPUPercent; cores > 0 {
			t.cores[id], byDeclared[declared] = cores, min(cores, cmp.Or(byDeclared[declared], cores))
		}
	}
	for id, sup := range t.supervisors {
		percent := 100 * cmp.Or(t.cores[id], byDeclared[sup.CPUPercent])
		if percent == 0 {
			delete(cpu, id)
			continue
		}
		// An admin who declares less than there is may be keeping the rest for something else.
		if sup.CPUPercent != scheduler.StormDefaultCPUPercent && sup.CPUPercent > 0 {
			percent = min(percent, sup.CPUPercent)
		}
		cpu[id] = cmp.Or(cpu[id], &scheduler.MeasuredCPU{})
		cpu[id].CapacityPercent = percent
	}
	return loads, cpu
}

func (s *nodeSum) load(supervisor, host string) scheduler.NodeLoad {
	w := &s.newest
	from, to := &w.from.Node, &w.to.Node
	var workers float64
	for _, percent := range s.percent {
		workers += percent / 100
	}
	return scheduler.NodeLoad{
		Supervisor: supervisor, Host: host, AgeSecs: w.age.Seconds(),
		Cores: to.Cores, UsedCores: new(max(workers, orZero(w.rateIn(nanos, from.BusyNanos, to.BusyNanos)))),
		MemoryMB: inUnits(bytesPerMB, to.MemoryBytes), UsedMemoryMB: inUnits(bytesPerMB, to.MemoryUsedBytes),
		ReceivedMBPerSec: w.rateIn(bytesPerMB, from.ReceivedBytes, to.ReceivedBytes), SentMBPerSec: w.rateIn(bytesPerMB, from.SentBytes, to.SentBytes),
		DiskMB: inUnits(bytesPerMB, to.DiskBytes), UsedDiskMB: inUnits(bytesPerMB, to.DiskUsedBytes),
	}
}
