package telemetry

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// nodeSums gathers, by supervisor, what its workers report.
type nodeSums map[string]*nodeSum

type nodeSum struct {
	newest window
	// percent holds each topology's work, and pollingCores what all burn besides.
	percent      map[string]float64
	pollingCores float64
}

// add takes a load for each window, or none. Nil sums take nothing.
func (n nodeSums) add(topologyID string, windows []window, loads []scheduler.WorkerLoad) {
	for i, load := range loads {
		if load.Cores == nil || n == nil {
			continue
		}
		w := windows[i]
		sum := cmp.Or(n[w.Supervisor], &nodeSum{newest: w, percent: map[string]float64{}})
		if n[w.Supervisor] = sum; w.age < sum.newest.age {
			sum.newest = w
		}
		sum.percent[topologyID] += 100 * (*load.Cores - load.PollingCores)
		sum.pollingCores += load.PollingCores
	}
}

// node is what was last measured of a supervisor's machine.
type node struct {
	cores float64
	// foreign is the share of them that anything but the reporting workers uses, smoothed.
	foreign float64
	time    time.Time
}

// foreignKeeps is how long a node that has lost its workers is still taken to be as busy as it was.
const foreignKeeps = 24 * time.Hour

// describeNodes takes a node that no worker reports on to be like its peers. Were it taken to be idle, it would lure workers back and forth.
func (t *Telemetry) describeNodes(
	memory *map[string]node, sums nodeSums, now time.Time,
) (loads []scheduler.NodeLoad, cpu map[string]*scheduler.MeasuredCPU) {
	known, nodes := *memory, map[string]node{}
	*memory, cpu = nodes, map[string]*scheduler.MeasuredCPU{}
	// leastCores is by what nodes declare.
	leastCores, foreign, measured := map[float64]float64{}, 0.0, 0.0
	for _, id := range slices.Sorted(maps.Keys(t.supervisors)) {
		n := known[id]
		if sum := sums[id]; sum != nil {
			load := sum.load(id, t.supervisors[id].Host)
			if loads = append(loads, load); OrZero(load.Cores) > 0 {
				n = n.updated(*load.Cores, *load.UsedCores-sum.cores()-sum.pollingCores, now)
				foreign, measured = foreign+n.foreign, measured+1
			}
		}
		if declared := t.supervisors[id].CPUPercent; n.cores > 0 {
			nodes[id], leastCores[declared] = n, min(n.cores, cmp.Or(leastCores[declared], n.cores))
		}
	}
	for id, sup := range t.supervisors {
		n := cmp.Or(nodes[id], node{cores: leastCores[sup.CPUPercent]})
		if n.cores == 0 {
			continue
		}
		if now.Sub(n.time) > foreignKeeps {
			n.foreign = 0
		}
		cpu[id] = &scheduler.MeasuredCPU{CapacityPercent: 100 * n.cores, UsedPercent: 100 * n.cores * max(n.foreign, foreign/max(1, measured))}
		if sum := sums[id]; sum != nil {
			cpu[id].UsedPercent, cpu[id].Topologies = 100*(n.cores*n.foreign+sum.cores()), sum.percent
		}
		// An admin who declares less than there is may be keeping the rest for just what else runs there.
		kept := 100*n.cores - sup.CPUPercent
		if kept > 0 && sup.DeclaresCPU() {
			cpu[id].CapacityPercent = sup.CPUPercent
			cpu[id].UsedPercent -= max(0, min(kept, cpu[id].UsedPercent-100*sums[id].cores()))
		}
	}
	return loads, cpu
}

func (n node) updated(cores, foreignCores float64, now time.Time) node {
	share := min(1, max(0, foreignCores/cores))
	if n.cores == cores {
		share += (n.foreign - share) * (1 - 1.0/mostSamples)
	}
	return node{cores: cores, foreign: share, time: now}
}

// cores is the reporting workers' work, of which a nil sum has none.
func (s *nodeSum) cores() (cores float64) {
	if s != nil {
		for _, percent := range s.percent {
			cores += percent / 100
		}
	}
	return cores
}

func (s *nodeSum) load(supervisor, host string) scheduler.NodeLoad {
	w := &s.newest
	from, to := &w.from.Node, &w.to.Node
	return scheduler.NodeLoad{
		Supervisor: supervisor, Host: host, AgeSecs: w.age.Seconds(),
		Cores: to.Cores, PollingCores: s.pollingCores,
		UsedCores: new(max(s.cores()+s.pollingCores, OrZero(w.rateIn(nanos, from.BusyNanos, to.BusyNanos)))),
		MemoryMB:  inMB(to.MemoryBytes), UsedMemoryMB: inMB(to.MemoryUsedBytes),
		ReceivedMBPerSec: w.rateIn(bytesPerMB, from.ReceivedBytes, to.ReceivedBytes), SentMBPerSec: w.rateIn(bytesPerMB, from.SentBytes, to.SentBytes),
		DiskMB: inMB(to.DiskBytes), UsedDiskMB: inMB(to.DiskUsedBytes),
		LinkMBPerSec: inMB(to.LinkBytesPerSec), Watts: w.rateIn(micros, from.EnergyMicrojoules, to.EnergyMicrojoules),
	}
}
