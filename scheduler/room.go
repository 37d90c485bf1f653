package scheduler

import (
	"math"
	"slices"
)

// rule is the hard rule that bounds the room for a component.
type rule int

const (
	noRule rule = iota
	ruleBlacklisted
	ruleDrained
	ruleRequiredTag
	ruleForbiddenTag
	// ruleNoGeneric only explains: the node has none at all of a generic resource, which ruleResource enforces.
	ruleNoGeneric
	ruleSlots
	ruleWorkersPerHost
	rulePerNode
	ruleOneExecutor
	ruleOneComponent
	ruleIncompatible
	ruleHeapCap
	// ruleResource plus a position in Amounts is the node's supply of that resource.
	ruleResource
)

// room is a number of executors, with the rule that allows no more.
type room struct {
	executors int
	bound     rule
}

func (r *room) limit(executors int, by rule) {
	if executors < r.executors {
		*r = room{max(0, executors), by}
	}
}

// share limits the room to as many as get each from the supply.
func (r *room) share(supply, each float64, by rule) {
	if each > 0 && supply+rounding < each*float64(r.executors) {
		r.limit(int(max(0, supply+rounding)/each), by)
	}
}

// Room is how many more executors of the component the hard rules allow in the worker, whether or not any are left.
func (l *Layout) Room(worker, component int) int {
	return l.room(l.workers[worker].Node, l.workers[worker].Counts, &l.loads[worker], component).executors
}

// RoomOn is the Room that a new worker on the node would have.
func (l *Layout) RoomOn(node, component int) int { return l.roomOn(node, component).executors }

func (l *Layout) roomOn(node, component int) room {
	return l.room(node, l.nothing, &workerUse{site: l.sites[node]}, component)
}

// Slots is how many more workers the topology may start on the node.
func (l *Layout) Slots(node int) int { return l.slots(node, l.sites[node]).executors }

func (l *Layout) slots(node int, s *site) room {
	n := &l.p.Nodes[node]
	r := room{n.FreeSlots, ruleSlots}
	if s != nil {
		r.executors -= s.started
	}
	if most := l.p.Topology.Settings.MaxWorkersPerHost; most > 0 {
		if onHost := l.perHost[n.Host]; onHost != nil {
			most -= *onHost
		}
		r.limit(most, ruleWorkersPerHost)
	}
	return r
}

func (l *Layout) room(node int, counts []int, load *workerUse, component int) room {
	n, rules := &l.p.Nodes[node], &l.p.Topology.Components[component].Rules
	has := func(tag string) bool { return slices.Contains(n.Tags, tag) }
	switch {
	case slices.ContainsFunc(rules.RequiredTags, func(tag string) bool { return !has(tag) }):
		return room{0, ruleRequiredTag}
	case slices.ContainsFunc(rules.ForbiddenTags, has):
		return room{0, ruleForbiddenTag}
	case n.Drained:
		return room{0, ruleDrained}
	case n.Blacklisted:
		return room{0, ruleBlacklisted}
	}
	if load.executors == 0 {
		if slots := l.slots(node, load.site); slots.executors <= 0 {
			return room{0, slots.bound}
		}
	}
	r := room{math.MaxInt32, noRule}
	if l.p.Settings.Packing == PackResources {
		l.limitByCompany(&r, counts, load, component)
		l.limitByResources(&r, n, counts, load, component)
	}
	return r
}

func (l *Layout) limitByCompany(r *room, counts []int, load *workerUse, component int) {
	t := l.p.tenant
	if t.Settings.OneExecutorPerWorker {
		r.limit(1-load.executors, ruleOneExecutor)
	} else if t.Settings.OneComponentPerWorker && load.executors > counts[component] {
		r.limit(0, ruleOneComponent)
	}
	for _, other := range t.conflicts[component] {
		if counts[other] > 0 {
			r.limit(0, ruleIncompatible)
		} else if other == component {
			r.limit(1, ruleIncompatible)
		}
	}
	if most := t.Components[component].Rules.MaxPerNode; most > 0 {
		if load.site != nil {
			most -= load.site.counts[component]
		}
		r.limit(most, rulePerNode)
	}
}

func (l *Layout) limitByResources(r *room, n *Node, counts []int, load *workerUse, component int) {
	t, onNode := l.p.tenant, l.nothing
	if load.site != nil {
		onNode = load.site.counts
	}
	sharedHeapMB, sharedMB := l.newRegions(counts, onNode, component)
	if limit := t.Settings.MaxHeapMB; limit > 0 {
		if load.heapMB+sharedHeapMB > limit+rounding && sharedHeapMB > 0 {
			r.limit(0, ruleHeapCap)
		}
		r.share(limit-load.heapMB-sharedHeapMB, t.Components[component].Request.OnHeapMB, ruleHeapCap)
	}
	for i, each := range t.needs[component] {
		supply, atLeast := n.Free[i], 0.0
		if load.site != nil {
			supply -= load.site.used[i]
		}
		switch {
		case i == CPU && load.executors == 0:
			atLeast = l.p.Settings.MinWorkerCPUPercent
		case i == CPU:
			supply += l.chargedCPU(load) - load.cpu
		case i == Memory:
			atLeast = sharedMB
		}
		if atLeast > 0 && atLeast > supply+rounding {
			r.limit(0, ruleResource+rule(i))
		}
		if i == Memory {
			supply -= sharedMB
		}
		r.share(supply, each, ruleResource+rule(i))
	}
}
