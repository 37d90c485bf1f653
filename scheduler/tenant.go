package scheduler

import "slices"

// tenant is a topology during a round, with its requests in the form that sums need.
type tenant struct {
	*Topology
	index *executorIndex
	// needs is what one executor of each component takes from its node, shared memory aside.
	needs   []Amounts
	regions []region
	// conflicts lists, for each component, those that it may not share a worker with.
	conflicts [][]int

	// workers is what runs after the decisions made so far, and held what that takes from each node.
	workers []Worker
	held    map[int]Amounts
	// stops are the live workers that those decisions ended, and evictedBy the topology that they made room for.
	stops     []Stop
	evictedBy *tenant
	// evictedBecause says what that topology has over this one.
	evictedBecause string
}

// region is shared memory with the components that use it.
type region struct {
	SharedMemory
	users []int
}

func (r *region) usedBy(counts []int) bool {
	return slices.ContainsFunc(r.users, func(c int) bool { return counts[c] > 0 })
}

func newTenant(t *Topology, names resourceNames) *tenant {
	tn := &tenant{Topology: t, index: newExecutorIndex(t), conflicts: make([][]int, len(t.Components))}
	for c := range t.Components {
		r := &t.Components[c].Request
		tn.needs = append(tn.needs, names.amounts(r.CPUPercent, r.OnHeapMB+r.OffHeapMB, r.Generic))
		for _, shared := range r.Shared {
			i := slices.IndexFunc(tn.regions, func(known region) bool { return known.Name == shared.Name })
			if i < 0 {
				i, tn.regions = len(tn.regions), append(tn.regions, region{SharedMemory: shared})
			}
			tn.regions[i].users = append(tn.regions[i].users, c)
		}
		for _, id := range t.Components[c].Rules.Incompatible {
			if other := slices.IndexFunc(t.Components, func(o Component) bool { return o.ID == id }); other >= 0 {
				tn.conflicts[c], tn.conflicts[other] = append(tn.conflicts[c], other), append(tn.conflicts[other], c)
			}
		}
	}
	return tn
}

// counts is the executors of each component. One from before a rebalance counts for the component that has its task.
func (t *tenant) counts(executors []Executor) []int {
	counts := make([]int, len(t.Components))
	for _, e := range executors {
		if n, known := t.index.number(e); known {
			counts[t.index.componentOf[n]]++
		} else if c := t.componentWithTask(e.FirstTask); c >= 0 {
			counts[c]++
		}
	}
	return counts
}

func (t *tenant) componentWithTask(task int) int {
	return slices.IndexFunc(t.Components, func(c Component) bool {
		return len(c.Executors) > 0 && c.Executors[0].FirstTask <= task && task <= c.Executors[len(c.Executors)-1].LastTask
	})
}

// need is what the executors take from one node, if they are all in one worker and nothing else of the topology is there.
func (t *tenant) need(counts []int, resources int) Amounts {
	sum := make(Amounts, resources)
	for c, n := range counts {
		if n > 0 {
			sum.Add(t.needs[c], float64(n))
		}
	}
	for i := range t.regions {
		if r := &t.regions[i]; r.usedBy(counts) {
			sum[Memory] += r.OnHeapMB + r.OffHeapWorkerMB + r.OffHeapNodeMB
		}
	}
	return sum
}

// total is what all executors request.
func (t *tenant) total(resources int) Amounts {
	counts := make([]int, len(t.Components))
	for c := range counts {
		counts[c] = len(t.Components[c].Executors)
	}
	return t.need(counts, resources)
}

func (t *tenant) complete() bool { return CountExecutors(t.workers) == t.ExecutorCount() }

// missingExecutors lists, for each component, the executors that have no worker.
func (t *tenant) missingExecutors() [][]Executor {
	missing := make([][]Executor, len(t.Components))
	if t.complete() {
		return missing
	}
	placed := make([]bool, len(t.index.all))
	for w := range t.workers {
		t.index.mark(placed, &t.workers[w])
	}
	for n, e := range t.index.all {
		if c := t.index.componentOf[n]; !placed[n] {
			missing[c] = append(missing[c], e)
		}
	}
	return missing
}
