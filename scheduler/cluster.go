package scheduler

import "slices"

// cluster is the changing state of a round: the snapshot plus the decisions made so far.
type cluster struct {
	settings  Settings
	holds     []Hold
	paused    []string
	forced    []string
	resources resourceNames
	nodes     []Node
	position  map[string]int
	// largest is the most that any node has of each resource.
	largest Amounts
	// scarce lists, once it was asked for, the nodes that have each generic resource which others lack.
	scarce map[string][]int
	// tenants are in the snapshot's order.
	tenants []*tenant
	holder  map[Slot]*tenant
	// reserved holds the slots of rebalancing topologies, which nobody else gets in this round.
	reserved map[Slot]*tenant
	// openSlots counts, for each node, the slots that the topology being decided could use if the node takes workers.
	openSlots []int
	deciding  *tenant
	// searchless leaves strategies no budget, so that a second attempt at a round does not depend on the deadline.
	searchless bool
	// advised counts the waiting topologies for which the round has looked for moves.
	advised int
}

func newCluster(s *Snapshot) *cluster {
	c := &cluster{
		settings:  s.Settings,
		holds:     s.Holds,
		paused:    s.Paused,
		forced:    s.ForcedHosts,
		resources: namesIn(s.Topologies),
		nodes:     make([]Node, len(s.Supervisors)),
		position:  make(map[string]int, len(s.Supervisors)),
		holder:    map[Slot]*tenant{},
		reserved:  map[Slot]*tenant{},
		openSlots: make([]int, len(s.Supervisors)),
	}
	// Each topology's turn runs over all nodes, which is faster with their amounts side by side.
	kinds, racks := len(c.resources), map[string]int{}
	free := make(Amounts, 0, len(s.Supervisors)*kinds)
	c.largest = make(Amounts, kinds)
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		if _, known := racks[sup.Rack]; !known {
			racks[sup.Rack] = len(racks)
		}
		free = append(free, c.resources.amounts(sup.CPUPercent, sup.MemoryMB, sup.Generic)...)
		c.position[sup.ID], c.nodes[i] = i, Node{Supervisor: sup, RackNumber: racks[sup.Rack], Free: slices.Clip(free[i*kinds:])}
		c.addSlots(i, len(sup.Ports))
		c.nodes[i].flaky = sup.Greylisted || sup.Unsteady
		for kind, amount := range c.nodes[i].Free {
			c.largest[kind] = max(c.largest[kind], amount)
		}
	}
	for i := range s.Topologies {
		t := newTenant(&s.Topologies[i], c.resources)
		c.tenants = append(c.tenants, t)
		c.assign(t, t.Workers)
	}
	for _, t := range c.tenants {
		if t.Rebalancing {
			c.reserve(t)
		}
	}
	return c
}

// reserve keeps the slots and resources of the workers that Nimbus hides, until the topology's turn comes.
func (c *cluster) reserve(t *tenant) {
	var hidden []Worker
	for _, w := range t.Previous {
		if c.holder[w.Slot] == nil && c.reserved[w.Slot] == nil {
			c.countSlot(w.Slot, -1)
			c.reserved[w.Slot] = t
			hidden = append(hidden, w)
		}
	}
	c.assign(t, hidden)
}

// decideFor opens the slots that are reserved for t, and closes those of the topology before.
func (c *cluster) decideFor(t *tenant) {
	if c.deciding == t {
		return
	}
	for slot, owner := range c.reserved {
		if c.holder[slot] == nil && owner == c.deciding {
			c.countSlot(slot, -1)
		} else if c.holder[slot] == nil && owner == t {
			c.countSlot(slot, 1)
		}
	}
	c.deciding = t
}

// assign replaces all of the topology's workers.
func (c *cluster) assign(t *tenant, workers []Worker) {
	c.occupy(t, -1)
	t.workers, t.held = workers, c.footprint(t, workers)
	c.occupy(t, 1)
}

// occupy takes the topology's slots and resources, or with a sign of -1 gives them back.
func (c *cluster) occupy(t *tenant, sign int) {
	for _, w := range t.workers {
		if sign > 0 {
			c.holder[w.Slot] = t
		} else {
			delete(c.holder, w.Slot)
		}
		if owner := c.reserved[w.Slot]; owner == nil || owner == c.deciding {
			c.countSlot(w.Slot, -sign)
		}
		if n, ok := c.position[w.Supervisor]; ok {
			c.nodes[n].Workers += sign
		}
	}
	for n, held := range t.held {
		c.nodes[n].Free.Add(held, float64(-sign))
	}
}

// footprint is what the workers take from each node.
func (c *cluster) footprint(t *tenant, workers []Worker) map[int]Amounts {
	type regionOnNode struct{ region, node int }
	held, counted := make(map[int]Amounts, len(workers)), map[regionOnNode]bool{}
	for _, w := range workers {
		n, ok := c.position[w.Supervisor]
		if !ok {
			continue
		}
		counts := t.counts(w.Executors)
		need := c.workerNeed(t, counts)
		for i := range t.regions {
			if key := (regionOnNode{i, n}); t.regions[i].usedBy(counts) {
				if counted[key] {
					need[Memory] -= t.regions[i].OffHeapNodeMB
				}
				counted[key] = true
			}
		}
		need.Add(held[n], 1)
		held[n] = need
	}
	return held
}

// workerNeed is what a worker takes from a node that has no other of the topology.
func (c *cluster) workerNeed(t *tenant, counts []int) Amounts {
	need := t.need(counts, len(c.resources))
	need[CPU] = max(need[CPU], c.settings.MinWorkerCPUPercent)
	return need
}

func (c *cluster) countSlot(slot Slot, change int) {
	if n, ok := c.offering(slot); ok {
		c.addSlots(n, change)
	}
}

func (c *cluster) addSlots(n, change int) {
	if c.openSlots[n] += change; !c.nodes[n].Blacklisted && !c.nodes[n].Drained {
		c.nodes[n].FreeSlots = c.openSlots[n]
	}
}

// offering returns the position of the slot's supervisor, if that has the slot's port.
func (c *cluster) offering(slot Slot) (int, bool) {
	n, ok := c.position[slot.Supervisor]
	return n, ok && slices.Contains(c.nodes[n].Ports, slot.Port)
}

// openTo says whether nothing runs in the slot and no other topology has it reserved.
func (c *cluster) openTo(t *tenant, slot Slot) bool {
	return c.holder[slot] == nil && (c.reserved[slot] == nil || c.reserved[slot] == t)
}

func (c *cluster) byResources() bool { return c.settings.Packing == PackResources }
