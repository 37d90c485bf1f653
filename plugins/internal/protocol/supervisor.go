package protocol

import (
	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// encodeSupervisor takes the part of a node that stays the same throughout a round.
func encodeSupervisor(n scheduler.Node) *wire.Supervisor {
	m := &wire.Supervisor{
		Id: n.ID, Host: n.Host, Rack: n.Rack, RackNumber: int32(n.RackNumber), Ports: numbers[int32](n.Ports),
		CpuPercent: n.CPUPercent, MemoryMb: n.MemoryMB, Generic: n.Generic, Tags: n.Tags, LinkMbPerSec: n.LinkMBPerSec,
		Drained: n.Drained, Unsteady: n.Unsteady, Blacklisted: n.Blacklisted, Greylisted: n.Greylisted,
	}
	if cpu := n.Measured; cpu != nil {
		m.Measured = &wire.MeasuredCPU{CapacityPercent: cpu.CapacityPercent, UsedPercent: cpu.UsedPercent, Topologies: cpu.Topologies}
	}
	return m
}

func decodeSupervisor(m *wire.Supervisor) scheduler.Node {
	s := &scheduler.Supervisor{
		ID: m.Id, Host: m.Host, Rack: m.Rack, Ports: numbers[int](m.Ports),
		CPUPercent: m.CpuPercent, MemoryMB: m.MemoryMb, Generic: m.Generic, Tags: m.Tags, LinkMBPerSec: m.LinkMbPerSec,
		Drained: m.Drained, Unsteady: m.Unsteady, Blacklisted: m.Blacklisted, Greylisted: m.Greylisted,
	}
	if cpu := m.Measured; cpu != nil {
		s.Measured = &scheduler.MeasuredCPU{CapacityPercent: cpu.CapacityPercent, UsedPercent: cpu.UsedPercent, Topologies: cpu.Topologies}
	}
	return scheduler.Node{Supervisor: s, RackNumber: int(m.RackNumber)}
}
