package scheduler

import (
	"maps"
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

// leastCPUPercent stands in for a declared CPU of zero, which would make all such nodes equal, however full.
const leastCPUPercent = 1

// Offer is the declared CPU, in percent, for each worker on the node when so many are added.
//
// Deprecated: Use [Problem.Offer], which knows what was measured.
func (n *Node) Offer(added int) float64 {
	return max(n.CPUPercent, leastCPUPercent) / float64(max(1, n.Workers+added))
}

// Offer is the CPU, in percent, that each of the topology's workers on the node gets when so many are added.
// Other workers take what they were measured to use or else a share, by the size of their requests.
func (p *Problem) Offer(node, added int) float64 {
	workers := max(1, p.summary().live[node]+added)
	return 100 * p.offer(node).Share(workers) / float64(workers)
}

// KnownCPU is the node's CPU in percent, less what others were measured to use. No guess goes into it.
func (p *Problem) KnownCPU(node int) float64 { return 100 * p.offer(node).Cores }

// Crowding ranks a node by the memory that its workers request, as a place for so many more. Lower is better.
// It is coarse, so that CPU decides between nodes that are about as full, and zero unless the owner declared memory.
func (p *Problem) Crowding(node, added int) int {
	const steps = 4
	n := &p.Nodes[node]
	if !p.summary().declaresMemory || n.MemoryMB == 0 {
		return 0
	}
	each := p.perWorker(Memory)
	if n.Free[Memory]+rounding < float64(added)*each {
		return steps
	}
	if steps*each < n.MemoryMB/2 {
		// A worker this small is no burden while it fits.
		return 0
	}
	return int(steps * (1 - (n.Free[Memory]-float64(added-1)*each)/n.MemoryMB))
}

// modelNode is the offer for the performance model, in which enforced requests take the place of shares.
func (p *Problem) modelNode(node int) model.Node {
	if node == vanished {
		return model.Node{Cores: math.Inf(1)}
	}
	n, offer := &p.Nodes[node], p.offer(node)
	if p.Settings.Packing == PackResources && (n.Measured == nil || p.Topology.Costs == nil) {
		offer.Cores, offer.Neighbours = n.Free[CPU]/100+p.tenant.heldCPU(node)/100, 0
	}
	return offer
}

// offer is the one answer to what CPU a node offers: the cores that the topology shares there,
// and the workers of unknown load that it shares them with.
func (p *Problem) offer(node int) model.Node {
	n := &p.Nodes[node]
	offer := model.Node{
		Rack: n.Rack, Cores: max(n.CPUPercent, leastCPUPercent) / 100,
		Neighbours: n.Workers - p.summary().live[node], LinkBytesPerSec: n.LinkMBPerSec * 1e6,
	}
	if offer.Neighbours > 0 && p.perWorker(CPU) > 0 {
		requested := n.CPUPercent - n.Free[CPU] - p.tenant.heldCPU(node)
		if requested > rounding {
			offer.NeighbourSize = requested / float64(offer.Neighbours) / p.perWorker(CPU)
		}
	}
	cpu := n.Measured
	if cpu == nil {
		return offer
	}
	neighbours, taken := p.neighboursOn(node), max(0, cpu.UsedPercent-cpu.Topologies[p.Topology.ID])
	if neighbours.Unmeasured > 0 {
		// The node's total may hold those workers, which must not count twice.
		taken = 0
		for _, id := range slices.Sorted(maps.Keys(cpu.Topologies)) {
			if id != p.Topology.ID {
				taken += cpu.Topologies[id]
			}
		}
	}
	// On a full node the kernel still gives a newcomer a share, beside each worker and whatever else runs there.
	left := max(cpu.CapacityPercent-taken, cpu.CapacityPercent/float64(2+neighbours.Workers), leastCPUPercent)
	offer.Cores, offer.Neighbours = left/100, neighbours.Unmeasured
	return offer
}

func (t *tenant) heldCPU(node int) float64 {
	if t.held[node] == nil {
		return 0
	}
	return t.held[node][CPU]
}

// CapacityPercent is the supervisor's CPU as it was measured, or else as it declares.
func (s *Supervisor) CapacityPercent() (percent float64, known bool) {
	if s.Measured != nil {
		return s.Measured.CapacityPercent, true
	}
	return s.CPUPercent, s.DeclaresCPU()
}

// DeclaresCPU is false for Storm's default, and for nothing.
func (s *Supervisor) DeclaresCPU() bool {
	return s.CPUPercent > 0 && s.CPUPercent != StormDefaultCPUPercent
}
