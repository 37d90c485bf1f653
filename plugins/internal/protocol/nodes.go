package protocol

import (
	"errors"
	"slices"

	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// Encoder writes the problems for one plugin process, and leaves out the nodes that it knows.
type Encoder struct {
	// sent is the nodes as the plugin has them. Their supervisors are told apart by address, as nothing modifies a snapshot.
	sent   []scheduler.Node
	buffer nodeBuffer
}

// Forget is for after a call that may not have arrived.
func (e *Encoder) Forget() { e.sent = nil }

func (e *Encoder) encodeNodes(m *wire.Problem, nodes []scheduler.Node) {
	m.SameSupervisors = len(nodes) > 0 && len(nodes) == len(e.sent) && nodes[0].Supervisor == e.sent[0].Supervisor &&
		len(nodes[0].Free) == len(e.sent[0].Free)
	if !m.SameSupervisors {
		m.Supervisors, e.sent = each(nodes, encodeSupervisor), e.buffer.copy(nodes)
	}
	for i := range nodes {
		n, sent := &nodes[i], &e.sent[i]
		if m.SameSupervisors && n.FreeSlots == sent.FreeSlots && n.Workers == sent.Workers && slices.Equal(n.Free, sent.Free) {
			continue
		}
		sent.FreeSlots, sent.Workers, sent.Free = n.FreeSlots, n.Workers, append(sent.Free[:0], n.Free...)
		m.Changed, m.Free = append(m.Changed, int32(i)), append(m.Free, n.Free...)
		m.FreeSlots, m.RunningWorkers = append(m.FreeSlots, int32(n.FreeSlots)), append(m.RunningWorkers, int32(n.Workers))
	}
}

// Decoder reads what one [Encoder] wrote. Each problem is valid until the next.
type Decoder struct {
	nodes  []scheduler.Node
	buffer nodeBuffer
}

// decodeNodes returns a copy, so that a careless strategy spoils only one answer.
func (d *Decoder) decodeNodes(m *wire.Problem) ([]scheduler.Node, error) {
	if !m.SameSupervisors {
		d.nodes = each(m.Supervisors, decodeSupervisor)
	}
	count, kinds := len(m.Changed), len(m.Resources)
	if len(m.FreeSlots) != count || len(m.RunningWorkers) != count || len(m.Free) != count*kinds || len(m.Neighbours) != len(m.UnmeasuredNeighbours) {
		return nil, errors.New("the problem's lists of nodes differ in length")
	}
	for i, node := range m.Changed {
		if node < 0 || int(node) >= len(d.nodes) {
			return nil, errors.New("the problem changes a node that it never named")
		}
		n := &d.nodes[node]
		n.FreeSlots, n.Workers, n.Free = int(m.FreeSlots[i]), int(m.RunningWorkers[i]), m.Free[i*kinds:(i+1)*kinds]
	}
	return d.buffer.copy(d.nodes), nil
}

// nodeBuffer holds a copy of nodes until the next. Their amounts lie side by side, as strategies pass over all of them.
type nodeBuffer struct {
	nodes []scheduler.Node
	free  scheduler.Amounts
}

func (b *nodeBuffer) copy(nodes []scheduler.Node) []scheduler.Node {
	if len(nodes) == 0 {
		return nil
	}
	b.nodes, b.free = append(b.nodes[:0], nodes...), slices.Grow(b.free[:0], len(nodes)*len(nodes[0].Free))
	for i := range nodes {
		from := len(b.free)
		b.free = append(b.free, nodes[i].Free...)
		b.nodes[i].Free = slices.Clip(b.free[from:])
	}
	return b.nodes
}

// encodeSupervisor takes the part of a node that stays the same throughout a round.
func encodeSupervisor(n scheduler.Node) *wire.Supervisor {
	m := &wire.Supervisor{
		Id: n.ID, Host: n.Host, Rack: n.Rack, RackNumber: int32(n.RackNumber), Ports: encodePorts(n.Ports),
		CpuPercent: n.CPUPercent, MemoryMb: n.MemoryMB, Generic: encodeAmounts(n.Generic), Tags: n.Tags, LinkMbPerSec: n.LinkMBPerSec,
		Drained: n.Drained, Unsteady: n.Unsteady, Blacklisted: n.Blacklisted, Greylisted: n.Greylisted,
	}
	if cpu := n.Measured; cpu != nil {
		m.Measured = &wire.MeasuredCPU{CapacityPercent: cpu.CapacityPercent, UsedPercent: cpu.UsedPercent, Topologies: encodeAmounts(cpu.Topologies)}
	}
	return m
}

func decodeSupervisor(m *wire.Supervisor) scheduler.Node {
	s := &scheduler.Supervisor{
		ID: m.Id, Host: m.Host, Rack: m.Rack, Ports: decodePorts(m.Ports),
		CPUPercent: m.CpuPercent, MemoryMB: m.MemoryMb, Generic: decodeAmounts(m.Generic), Tags: m.Tags, LinkMBPerSec: m.LinkMbPerSec,
		Drained: m.Drained, Unsteady: m.Unsteady, Blacklisted: m.Blacklisted, Greylisted: m.Greylisted,
	}
	if cpu := m.Measured; cpu != nil {
		s.Measured = &scheduler.MeasuredCPU{CapacityPercent: cpu.CapacityPercent, UsedPercent: cpu.UsedPercent, Topologies: decodeAmounts(cpu.Topologies)}
	}
	return scheduler.Node{Supervisor: s, RackNumber: int(m.RackNumber)}
}
