package scheduler

import "slices"

// LackingWorkers is how many more workers a topology that runs whole would have, if slots were no limit.
func (t *Topology) LackingWorkers(settings Settings) int {
	if settings.Packing == PackResources || !t.Complete() {
		return 0
	}
	return max(0, min(t.RequestedWorkers, t.ExecutorCount())-len(t.Workers))
}

// Regain has the strategy spread a topology over as many of the workers that it asks for as have a slot.
// The result is nil if that is no more than it has.
func (r *Review) Regain(topologyID string, strategy Strategy) (*Rearrangement, error) {
	c := r.cluster
	t, err := r.tenant(topologyID)
	if err != nil || t.LackingWorkers(c.settings) == 0 {
		return nil, err
	}
	before := t.workers
	defer c.assign(t, before)
	// A rearrangement starts no worker on an unsteady node, so those that run there stay.
	unsteady := func(n *Node) bool { return n.Unsteady }
	onUnsteady := func(w Worker) bool { return unsteady(&c.nodes[c.position[w.Supervisor]]) }
	open := c.reopen(t, slices.DeleteFunc(c.restartable(t), onUnsteady), unsteady)
	if open == nil || open.Workers <= len(open.freed) {
		return nil, nil
	}
	d, err := Round{}.try(strategy, c, open.Problem)
	if err != nil {
		return nil, err
	}
	return &Rearrangement{Topology: t.ID, From: excluding(open.freed, d.Start), To: excluding(d.Start, open.freed)}, nil
}
