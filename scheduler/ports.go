package scheduler

import (
	"fmt"
	"slices"
)

// choosePorts gives each worker a port on its supervisor. In a rebalance, a worker that
// comes out the same gets its old port, which spares it the restart.
func (c *cluster) choosePorts(t *tenant, workers []Worker) error {
	taken := make(map[Slot]bool, len(workers))
	settled := make([]bool, len(workers))
	for i := range workers {
		if slot, ok := c.formerSlot(t, workers[i]); ok {
			workers[i].Slot, taken[slot], settled[i] = slot, true, true
		}
	}
	for i := range workers {
		if settled[i] {
			continue
		}
		slot, ok := c.openSlot(t, workers[i].Supervisor, taken)
		if !ok {
			return fmt.Errorf("it put more workers on %s than that has free slots", workers[i].Supervisor)
		}
		workers[i].Slot, taken[slot] = slot, true
	}
	return nil
}

func (c *cluster) formerSlot(t *tenant, w Worker) (Slot, bool) {
	if !t.Rebalancing || t.RestartsAll {
		return Slot{}, false
	}
	for _, old := range t.Previous {
		w.Port = old.Port
		if old.Same(w) && c.openTo(t, old.Slot) {
			return old.Slot, true
		}
	}
	return Slot{}, false
}

// openSlot prefers a slot that the topology has not just left. On its old port, a changed worker
// still gets tuples for tasks that it no longer has, and can die of them (STORM-3751).
func (c *cluster) openSlot(t *tenant, supervisor string, taken map[Slot]bool) (best Slot, found bool) {
	for _, port := range c.nodes[c.position[supervisor]].Ports {
		slot := Slot{Supervisor: supervisor, Port: port}
		if taken[slot] || !c.openTo(t, slot) {
			continue
		}
		there := func(w Worker) bool { return w.Slot == slot }
		if !slices.ContainsFunc(t.Workers, there) && !slices.ContainsFunc(t.Previous, there) {
			return slot, true
		}
		if !found {
			best, found = slot, true
		}
	}
	return best, found
}
