package scheduler

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

// pool is some nodes, with the components whose missing executors can go nowhere else.
type pool struct {
	nodes      []int
	components []int
	need, free Amounts
	// workers is the fewest that the components take.
	workers, slots int
}

// short returns a resource of which the pool has too little, or -1.
func (p *pool) short() int {
	// The scarcest kinds come last in Amounts, and are the most telling.
	for i := len(p.need) - 1; i >= 0; i-- {
		if p.need[i] > p.free[i]+rounding*float64(1+len(p.nodes)) {
			return i
		}
	}
	return -1
}

// refusal is the rule by which the node takes no new worker with the component, or noRule.
func (l *Layout) refusal(node, component int) rule {
	r := l.roomOn(node, component)
	switch {
	case r.executors > 0:
		return noRule
	case r.bound > ruleNoGeneric && l.p.lacksGeneric(node, component):
		return ruleNoGeneric
	default:
		return r.bound
	}
}

// closes says whether the rule refuses a new worker however much the node has free.
func (r rule) closes() bool { return r != noRule && r < ruleResource }

// lacksGeneric says whether the component requests a generic resource that the node does not have at all.
func (p *Problem) lacksGeneric(node, component int) bool {
	need := p.Need(component)
	for i := firstGeneric; i < len(need) && p.cluster.byResources(); i++ {
		if need[i] > 0 && p.Nodes[node].Generic[p.cluster.resources[i]] <= 0 {
			return true
		}
	}
	return false
}

// openNodes lists the nodes on which only what is free limits a new worker with the component.
func (l *Layout) openNodes(component int) []int {
	var nodes []int
	for n := range l.p.Nodes {
		if l.p.Nodes[n].FreeSlots > 0 && !l.refusal(n, component).closes() {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// overdrawn returns a pool that has too little of a resource or too few slots, or nil. The widest is tried first.
func (p *Problem) overdrawn() *pool {
	if !p.cluster.byResources() {
		return nil
	}
	l := NewLayout(p)
	open := make([][]int, len(p.Missing))
	sets := [][]int{nil}
	for c, missing := range p.Missing {
		if missing == 0 {
			continue
		}
		open[c] = l.openNodes(c)
		if !slices.ContainsFunc(sets[1:], func(set []int) bool { return slices.Equal(set, open[c]) }) {
			sets = append(sets, open[c])
		}
	}
	sets[0] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...))))
	for _, nodes := range sets {
		candidate := l.poolOf(nodes, open)
		if candidate.short() >= 0 || candidate.workers > candidate.slots {
			return candidate
		}
	}
	return nil
}

// poolOf sums up the nodes, and the components whose open nodes are all among them.
func (l *Layout) poolOf(nodes []int, open [][]int) *pool {
	p := l.p
	result := &pool{nodes: nodes, free: make(Amounts, len(p.cluster.resources))}
	inside := make([]bool, len(p.Nodes))
	for _, n := range nodes {
		inside[n] = true
		result.slots += l.Slots(n)
		for i, free := range p.Nodes[n].Free {
			result.free[i] += max(0, free)
		}
	}
	counts := make([]int, len(p.Missing))
	for c, missing := range p.Missing {
		if missing > 0 && !slices.ContainsFunc(open[c], func(n int) bool { return !inside[n] }) {
			result.components, counts[c] = append(result.components, c), missing
		}
	}
	result.need, result.workers = p.tenant.need(counts, len(result.free)), p.fewestWorkers(counts)
	for i := range p.tenant.regions {
		// A live worker may have paid for a region of its node already.
		r := &p.tenant.regions[i]
		if r.usedBy(counts) && slices.ContainsFunc(p.Live, func(w NewWorker) bool { return r.usedBy(w.Counts) }) {
			result.need[Memory] -= r.OffHeapNodeMB
		}
	}
	return result
}

// fewestWorkers is a lower bound for so many executors of each component.
func (p *Problem) fewestWorkers(counts []int) int {
	t, executors := p.Topology, model.Total(counts)
	if t.Settings.OneExecutorPerWorker || executors == 0 {
		return executors
	}
	if !t.Settings.OneComponentPerWorker {
		return t.WorkersForHeap(counts)
	}
	apart, alone := 0, make([]int, len(counts))
	for c, n := range counts {
		if n > 0 {
			alone[c] = n
			apart += t.WorkersForHeap(alone)
			alone[c] = 0
		}
	}
	return apart
}

// tooManyLarge says whether, for some component, the executors that are at least as large as its own outnumber the
// gaps of that size. Sums miss this where each node has room left over that is too small for any of them.
func (p *Problem) tooManyLarge() bool {
	for c := 0; c < len(p.Missing) && p.cluster.byResources(); c++ {
		large := 0
		for other, missing := range p.Missing {
			if p.Need(other).Covers(p.Need(c)) {
				large += missing
			}
		}
		for n := 0; n < len(p.Nodes) && large > 0; n++ {
			gaps := room{executors: large}
			for i, each := range p.Need(c) {
				gaps.share(p.Nodes[n].Free[i], each, noRule)
			}
			if p.Nodes[n].FreeSlots > 0 {
				large -= gaps.executors
			}
		}
		if large > 0 {
			return true
		}
	}
	return false
}

// roomAlone counts the component's missing executors that would have room if no other component were placed.
// If that is not all of them, it also returns the rule by which each node takes no more.
func (p *Problem) roomAlone(component int) (room int, refusals []rule) {
	l, missing := NewLayout(p), p.Missing[component]
	for n := range p.Nodes {
		opened := 0
		for ; room < missing && l.RoomOn(n, component) > 0; opened++ {
			if opened == len(l.workers) {
				l.Open(n)
			}
			l.Relocate(opened, n)
			taken := min(missing-room, l.Room(opened, component))
			l.Add(opened, component, taken)
			room += taken
		}
		if room == missing {
			return room, nil
		}
		refusals = append(refusals, l.refusal(n, component))
		// Each node counts as if it were the only one of its host, so that this never says too little.
		for w := range opened {
			l.Clear(w)
		}
	}
	return room, refusals
}
