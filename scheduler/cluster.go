package scheduler

import "slices"

// cluster is the changing state of a round: the snapshot plus the decisions made so far.
type cluster struct {
	supervisors []Supervisor
	position    map[string]int
	// holder maps a slot to the topology that runs there, or that it is reserved for.
	holder map[Slot]*Topology
	// reserved holds the slots of a rebalancing topology that no decision has filled yet.
	reserved  map[Slot]bool
	workers   []int
	freeSlots []int
}

func newCluster(s *Snapshot) *cluster {
	c := &cluster{
		supervisors: s.Supervisors,
		position:    make(map[string]int, len(s.Supervisors)),
		holder:      map[Slot]*Topology{},
		reserved:    map[Slot]bool{},
		workers:     make([]int, len(s.Supervisors)),
		freeSlots:   make([]int, len(s.Supervisors)),
	}
	for i := range s.Supervisors {
		c.position[s.Supervisors[i].ID] = i
		c.freeSlots[i] = len(s.Supervisors[i].Ports)
	}
	for i := range s.Topologies {
		for _, w := range s.Topologies[i].Workers {
			c.start(&s.Topologies[i], w)
		}
	}
	for i := range s.Topologies {
		if t := &s.Topologies[i]; t.Rebalancing {
			c.reserve(t)
		}
	}
	return c
}

func (c *cluster) reserve(t *Topology) {
	for _, w := range t.Previous {
		if c.holder[w.Slot] == nil {
			c.hold(t, w.Slot)
			c.reserved[w.Slot] = true
		}
	}
}

func (c *cluster) hold(t *Topology, slot Slot) {
	c.holder[slot] = t
	if n, ok := c.offering(slot); ok {
		c.freeSlots[n]--
	}
}

func (c *cluster) start(t *Topology, w Worker) {
	if !c.reserved[w.Slot] {
		c.hold(t, w.Slot)
	}
	delete(c.reserved, w.Slot)
	if n, ok := c.position[w.Supervisor]; ok {
		c.workers[n]++
	}
}

// offering returns the position of the slot's supervisor, if that has the slot's port.
func (c *cluster) offering(slot Slot) (int, bool) {
	n, ok := c.position[slot.Supervisor]
	return n, ok && slices.Contains(c.supervisors[n].Ports, slot.Port)
}

// openTo says whether nothing runs in the slot and no other topology has it reserved.
func (c *cluster) openTo(t *Topology, slot Slot) bool {
	holder := c.holder[slot]
	return holder == nil || holder == t && c.reserved[slot]
}

// nodes is the cluster as the topology may use it.
func (c *cluster) nodes(t *Topology) []Node {
	nodes := make([]Node, len(c.supervisors))
	for i := range nodes {
		nodes[i] = Node{Supervisor: &c.supervisors[i], FreeSlots: c.freeSlots[i], Workers: c.workers[i]}
	}
	for slot := range c.reserved {
		if n, ok := c.offering(slot); ok && c.holder[slot] == t {
			nodes[n].FreeSlots++
		}
	}
	for i := range nodes {
		if nodes[i].Blacklisted {
			nodes[i].FreeSlots = 0
		}
	}
	return nodes
}
