package scheduler

import (
	"maps"
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

// WhatIf is what a round with the settings would decide for a topology without live workers, in place of the one with
// its id or else beside all others. Those stay as they are: nobody is evicted.
func (r *Review) WhatIf(t *Topology, round Round, settings Settings) (Decision, error) {
	err := (&Snapshot{Settings: settings, Topologies: []Topology{*t}}).Validate()
	if err != nil {
		return Decision{}, err
	}
	c := r.cluster.without(t.ID)
	// Advice would try out moves on the tenants, which are the review's.
	c.settings, c.holds, c.advised = settings, nil, mostAdvised
	return round.decide(c, newTenant(t, c.resources), nil)
}

// Room is what the others leave to a topology that runs whole or, if the id is empty, to a new one: the supervisors
// with only its slots and resources, and what each offers to it in the performance model.
func (r *Review) Room(topologyID string) (room []Supervisor, offers []model.Node, err error) {
	_, err = r.tenant(topologyID)
	if err != nil && topologyID != "" {
		return nil, nil, err
	}
	c := r.cluster.without(topologyID)
	// With costs, what was measured counts under either packing.
	p := c.problem(newTenant(&Topology{ID: topologyID, Costs: &Costs{}}, c.resources))
	for i, n := range c.nodes {
		s, offer := *n.Supervisor, p.modelNode(i)
		taken := func(port int) bool { return !c.openTo(p.tenant, Slot{Supervisor: s.ID, Port: port}) }
		s.Ports, s.CPUPercent = slices.DeleteFunc(slices.Clone(s.Ports), taken), p.Offer(i, 1)
		if c.byResources() {
			s.CPUPercent, s.MemoryMB, s.Generic = max(0, n.Free[CPU]), max(0, n.Free[Memory]), map[string]float64{}
			for kind := firstGeneric; kind < len(c.resources); kind++ {
				s.Generic[c.resources[kind]] = max(0, n.Free[kind])
			}
		}
		offer.Cores = max(0, offer.Cores)
		room, offers = append(room, s), append(offers, offer)
	}
	return room, offers, nil
}

// without is a copy of the cluster in which the topology holds nothing. It shares the tenants, which must not change.
func (c *cluster) without(topologyID string) *cluster {
	rest := *c
	rest.nodes, rest.openSlots, rest.holder = slices.Clone(c.nodes), slices.Clone(c.openSlots), maps.Clone(c.holder)
	for n := range rest.nodes {
		rest.nodes[n].Free = slices.Clone(c.nodes[n].Free)
	}
	for _, t := range c.tenants {
		if t.ID == topologyID {
			rest.occupy(t, -1)
		}
	}
	return &rest
}
