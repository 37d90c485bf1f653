package scheduler

import "slices"

// serveTightly is for a round in which placing topologies one by one left some waiting. It packs executors of several
// topologies together, the largest first and each on the node that it leaves least loaded, so that topologies which
// want CPU share nodes with those that want memory. It returns nil unless that places all that fit on their own.
//
// It runs only where the round started workers that it could start elsewhere, so a topology
// that cannot fit costs later rounds nothing.
func (r Round) serveTightly(s *Snapshot, first map[string]*Decision) (*cluster, map[string]*Decision) {
	var started, waiting bool
	for i := range s.Topologies {
		d := first[s.Topologies[i].ID]
		if len(d.Stop) > 0 || s.Topologies[i].Rebalancing {
			return nil, nil
		}
		started, waiting = started || len(d.Start) > 0, waiting || d.Waiting > 0
	}
	if s.Settings.Packing != PackResources || !started || !waiting {
		return nil, nil
	}
	// Packing together scatters a topology, so it is first tried without those that one node can hold.
	for _, onlyLarge := range []bool{true, false} {
		c := newCluster(s)
		placeable := c.placeable(first)
		if !slices.ContainsFunc(placeable, func(t *tenant) bool { return first[t.ID].Waiting > 0 }) {
			break
		}
		if decisions := r.tryTightly(c, placeable, onlyLarge); decisions != nil {
			for id, d := range decisions {
				// The first attempt decides whether there is a second, so a replay must cut it at the same point.
				d.Evaluations, d.CutShort = first[id].Evaluations, first[id].CutShort
			}
			return c, decisions
		}
	}
	return nil, nil
}

// placeable lists the topologies to place. One that does not fit even alone must not keep the others from fitting.
func (c *cluster) placeable(first map[string]*Decision) []*tenant {
	return slices.DeleteFunc(c.order(), func(t *tenant) bool {
		return t.complete() || first[t.ID].Waiting > 0 && c.problem(t).fit() != nil
	})
}

// tryTightly returns nil unless all the placeable are placed, and nothing is evicted for that.
func (r Round) tryTightly(c *cluster, placeable []*tenant, onlyLarge bool) map[string]*Decision {
	var layouts []*Layout
	for _, t := range placeable {
		p := c.problem(t)
		need := t.need(p.Missing, len(c.resources))
		if !onlyLarge || !slices.ContainsFunc(c.nodes, func(n Node) bool { return n.FreeSlots > 0 && n.Free.Covers(need) }) {
			layouts = append(layouts, NewLayout(p))
		}
	}
	if !c.packTogether(layouts) {
		return nil
	}
	decisions := make(map[string]*Decision, len(c.tenants))
	for _, l := range layouts {
		d, err := c.accept(l.p, Placement{Workers: l.Result(), Reasons: []string{
			"Placed one by one, the round's topologies did not all fit. So its executors were packed together with others', the largest first.",
		}})
		if err != nil {
			return nil
		}
		d.Strategy, decisions[l.p.Topology.ID] = FirstFit, &d
	}
	c.searchless = true
	decisions, err := r.serve(c, decisions)
	if err != nil || slices.ContainsFunc(placeable, func(t *tenant) bool { return !t.complete() }) ||
		slices.ContainsFunc(c.tenants, func(t *tenant) bool { return t.evictedBy != nil }) {
		return nil
	}
	return decisions
}
