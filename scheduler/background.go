package scheduler

import "slices"

// Background is what a [Problem] knows beyond its fields. With both, another process can make the same problem.
type Background struct {
	// Resources names the positions in Amounts, and Largest is the most that any node has of each.
	Resources []string
	Largest   Amounts
	// Staying is Problem.Live with executors and ports, and with the workers on vanished supervisors.
	Staying []Worker
	// Neighbours is in the order of Problem.Nodes. It is nil where no node is measured.
	Neighbours []Neighbours
}

// Neighbours counts other topologies' workers on a node whose CPU is measured.
type Neighbours struct {
	Workers int
	// Unmeasured of them belong to topologies whose part of the CPU is unknown.
	Unmeasured int
}

// Background shares memory with the problem: do not modify it.
func (p *Problem) Background() Background {
	b := Background{Resources: p.cluster.resources, Largest: p.cluster.largest, Staying: p.tenant.workers}
	if slices.ContainsFunc(p.Nodes, func(n Node) bool { return n.Measured != nil }) {
		b.Neighbours = make([]Neighbours, len(p.Nodes))
		for n := range p.Nodes {
			if p.Nodes[n].Measured != nil {
				b.Neighbours[n] = p.neighboursOn(n)
			}
		}
	}
	return b
}

// Restore makes a problem whole again whose exported fields were copied from one that had this background.
func (b Background) Restore(p *Problem) {
	c := &cluster{settings: p.Settings, resources: b.Resources, largest: b.Largest, nodes: p.Nodes}
	if len(b.Staying) > 0 {
		c.position = make(map[string]int, len(p.Nodes))
	}
	for n := range p.Nodes {
		node := &p.Nodes[n]
		node.flaky = node.Greylisted || node.Unsteady
		if c.position != nil {
			c.position[node.ID] = n
		}
	}
	t := newTenant(p.Topology, c.resources)
	t.workers, t.held = b.Staying, c.footprint(t, b.Staying)
	p.tenant, p.cluster, p.hostTiers, p.neighbours = t, c, tiersOfHosts(&t.Settings), b.Neighbours
}

func (p *Problem) neighboursOn(node int) (found Neighbours) {
	if p.neighbours != nil {
		return p.neighbours[node]
	}
	n := &p.Nodes[node]
	for _, port := range n.Ports {
		if holder := p.cluster.holder[Slot{Supervisor: n.ID, Port: port}]; holder != nil && holder != p.tenant {
			if _, covered := n.Measured.Topologies[holder.ID]; !covered {
				found.Unmeasured++
			}
			found.Workers++
		}
	}
	return found
}
