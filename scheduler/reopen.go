package scheduler

import "slices"

// reopening is a running topology with some workers taken away, so that their executors can be placed anew.
type reopening struct {
	*Problem
	freed []Worker
}

// restartable lists the workers that the hard rules would allow to start again where they are.
// The others must stay, or their slots would be lost to the topology.
func (c *cluster) restartable(t *tenant) []Worker {
	before := t.workers
	defer c.assign(t, before)
	c.assign(t, nil)
	l := NewLayout(c.problem(t))
	return slices.DeleteFunc(slices.Clone(before), func(w Worker) bool {
		node, offered := c.offering(w.Slot)
		if !offered {
			return true
		}
		again := l.Open(node)
		defer l.Clear(again)
		return !l.Fill(again, t.counts(w.Executors))
	})
}

// reopen takes away as few of the candidates as give the topology the same room as all of them would. New workers
// keep off the closed nodes. It returns nil, and changes nothing, if the executors would not fit.
func (c *cluster) reopen(t *tenant, candidates []Worker, closed func(*Node) bool) *reopening {
	before := t.workers
	all := c.fitWithout(t, candidates, closed)
	c.assign(t, before)
	if all == nil {
		return nil
	}
	workers := len(before) - len(candidates) + all.Workers
	for _, freed := range c.fewerThan(t, candidates, workers) {
		p := c.fitWithout(t, freed, closed)
		if p != nil && (c.byResources() || len(t.workers)+p.Workers == workers) {
			return &reopening{Problem: p, freed: freed}
		}
		c.assign(t, before)
	}
	return &reopening{Problem: c.fitWithout(t, candidates, closed), freed: candidates}
}

// fewerThan lists the parts of the candidates that are worth trying, the smallest first.
func (c *cluster) fewerThan(t *tenant, candidates []Worker, workers int) (parts [][]Worker) {
	if !c.byResources() {
		return [][]Worker{withUnevenShare(t, candidates, workers)}
	}
	emptiestFirst := slices.Clone(candidates)
	slices.SortStableFunc(emptiestFirst, func(a, b Worker) int { return len(a.Executors) - len(b.Executors) })
	for n := 1; n < len(candidates); n++ {
		parts = append(parts, emptiestFirst[:n])
	}
	return parts
}

// withUnevenShare leaves out the candidates whose size an even split over so many workers has too.
// Storm's default scheduler spares the same number.
func withUnevenShare(t *tenant, candidates []Worker, workers int) (uneven []Worker) {
	share, larger := t.ExecutorCount()/workers, t.ExecutorCount()%workers
	ofSize := map[int]int{share: workers - larger, share + 1: larger}
	for _, w := range slices.Concat(excluding(t.workers, candidates), candidates) {
		ofSize[len(w.Executors)]--
		if ofSize[len(w.Executors)] < 0 && slices.ContainsFunc(candidates, w.Same) {
			uneven = append(uneven, w)
		}
	}
	return uneven
}

// fitWithout takes the workers away, and returns the problem of placing all that then has none, or nil without room.
func (c *cluster) fitWithout(t *tenant, freed []Worker, closed func(*Node) bool) *Problem {
	// Strategies see an ordinary repair, in which the freed workers were lost too.
	seen := *t.Topology
	if len(seen.Previous) < len(t.workers) {
		seen.Previous = t.workers
	}
	seen.Workers = excluding(t.workers, freed)
	c.assign(t, seen.Workers)
	p := c.problem(t)
	p.Topology, p.Nodes = &seen, slices.Clone(p.Nodes)
	for n := range p.Nodes {
		if closed(&p.Nodes[n]) {
			p.Nodes[n].FreeSlots = 0
		}
	}
	if p.fit() != nil {
		return nil
	}
	return p
}

// excluding returns the workers that are not among the others.
func excluding(workers, others []Worker) []Worker {
	return slices.DeleteFunc(slices.Clone(workers), func(w Worker) bool { return slices.ContainsFunc(others, w.Same) })
}
