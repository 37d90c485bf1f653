package scheduler

import "slices"

// Layout is a placement in the making, and the one place that knows the hard rules:
// as long as nothing is added beyond what Room allows, it breaks none.
type Layout struct {
	p       *Problem
	workers []NewWorker
	loads   []workerUse
	left    []int
	sites   map[int]*site
	// perHost counts the topology's workers, live ones included.
	perHost map[string]*int
	started int
	// nothing is the counts of an empty worker.
	nothing []int
}

// site is the topology's use of one node.
type site struct {
	// counts includes the executors of live workers. Node.Free has already paid for those, so used does not.
	counts  []int
	used    Amounts
	started int
	onHost  *int
}

type workerUse struct {
	site        *site
	executors   int
	cpu, heapMB float64
}

// NewLayout returns a layout with no new worker.
func NewLayout(p *Problem) *Layout {
	l := &Layout{p: p, left: slices.Clone(p.Missing), sites: map[int]*site{}, perHost: map[string]*int{}, nothing: make([]int, len(p.Missing))}
	for _, w := range p.Live {
		s := l.site(w.Node)
		*s.onHost++
		for c, n := range w.Counts {
			s.counts[c] += n
		}
	}
	return l
}

// LayoutOf returns a layout with the workers, or nil if they break a rule.
func LayoutOf(p *Problem, workers []NewWorker) *Layout {
	l := NewLayout(p)
	for _, worker := range workers {
		if !l.Fill(l.Open(worker.Node), worker.Counts) {
			return nil
		}
	}
	return l
}

func (l *Layout) site(node int) *site {
	s := l.sites[node]
	if s == nil {
		host := l.p.Nodes[node].Host
		if l.perHost[host] == nil {
			l.perHost[host] = new(int)
		}
		s = &site{counts: make([]int, len(l.left)), used: make(Amounts, len(l.p.Nodes[node].Free)), onHost: l.perHost[host]}
		l.sites[node] = s
	}
	return s
}

// Open adds an empty worker and returns its position. It takes no slot until it has an executor.
func (l *Layout) Open(node int) int {
	l.workers = append(l.workers, NewWorker{Node: node, Counts: make([]int, len(l.left))})
	l.loads = append(l.loads, workerUse{site: l.site(node)})
	return len(l.workers) - 1
}

// Relocate puts an empty worker on another node.
func (l *Layout) Relocate(worker, node int) {
	l.workers[worker].Node, l.loads[worker] = node, workerUse{site: l.site(node)}
}

// Add gives the worker n more executors of the component. A negative n takes them away.
func (l *Layout) Add(worker, component, n int) {
	if n == 0 {
		return
	}
	counts, load, t := l.workers[worker].Counts, &l.loads[worker], l.p.tenant
	s, cpuBefore := load.site, l.chargedCPU(load)
	if counts[component] == 0 {
		l.chargeRegions(worker, component, 1)
	}
	if load.executors == 0 {
		l.countWorker(s, 1)
	}
	counts[component] += n
	s.counts[component] += n
	l.left[component] -= n
	load.executors += n
	load.cpu += float64(n) * t.needs[component][CPU]
	load.heapMB += float64(n) * t.Components[component].Request.OnHeapMB
	usedCPU := s.used[CPU]
	s.used.Add(t.needs[component], float64(n))
	s.used[CPU] = usedCPU + l.chargedCPU(load) - cpuBefore
	if counts[component] == 0 {
		l.chargeRegions(worker, component, -1)
	}
	if load.executors == 0 {
		l.countWorker(s, -1)
	}
}

// Fill gives the worker all the executors if the rules allow that, and otherwise none.
func (l *Layout) Fill(worker int, counts []int) bool {
	_, by := l.fill(worker, counts)
	return by == noRule
}

// fill returns the component that the worker refused and the rule why, or noRule.
func (l *Layout) fill(worker int, counts []int) (refused int, by rule) {
	for c, n := range counts {
		if n == 0 {
			continue
		}
		if r := l.room(l.workers[worker].Node, l.workers[worker].Counts, &l.loads[worker], c); r.executors < n {
			for added := range c {
				l.Add(worker, added, -counts[added])
			}
			return c, r.bound
		}
		l.Add(worker, c, n)
	}
	return 0, noRule
}

// Clear takes all executors out of the worker.
func (l *Layout) Clear(worker int) {
	for c, n := range l.workers[worker].Counts {
		l.Add(worker, c, -n)
	}
}

func (l *Layout) chargedCPU(load *workerUse) float64 {
	if load.executors == 0 {
		return 0
	}
	return max(load.cpu, l.p.Settings.MinWorkerCPUPercent)
}

func (l *Layout) countWorker(s *site, change int) {
	s.started += change
	*s.onHost += change
	l.started += change
}

func (l *Layout) chargeRegions(worker, component int, sign float64) {
	load := &l.loads[worker]
	heapMB, memoryMB := l.newRegions(l.workers[worker].Counts, load.site.counts, component)
	load.heapMB += sign * heapMB
	load.site.used[Memory] += sign * memoryMB
}

// newRegions is the shared memory that the component would add to a worker and its node.
func (l *Layout) newRegions(inWorker, onNode []int, component int) (heapMB, memoryMB float64) {
	for i := range l.p.tenant.regions {
		r := &l.p.tenant.regions[i]
		if !slices.Contains(r.users, component) {
			continue
		}
		if !r.usedBy(inWorker) {
			heapMB += r.OnHeapMB
			memoryMB += r.OnHeapMB + r.OffHeapWorkerMB
		}
		if !r.usedBy(onNode) {
			memoryMB += r.OffHeapNodeMB
		}
	}
	return heapMB, memoryMB
}

// Workers holds every worker that was opened, empty or not. It changes with the layout: do not modify it.
func (l *Layout) Workers() []NewWorker { return l.workers }

// Started is the number of workers that have an executor.
func (l *Layout) Started() int { return l.started }

// Executors is the number of executors in the worker.
func (l *Layout) Executors(worker int) int { return l.loads[worker].executors }

// Left counts each component's executors that have no worker yet. Do not modify it.
func (l *Layout) Left() []int { return l.left }

// Done says whether every executor has a worker.
func (l *Layout) Done() bool { return !slices.ContainsFunc(l.left, func(n int) bool { return n > 0 }) }

// Free is what the node has left beside the layout's workers.
func (l *Layout) Free(node int) Amounts {
	free := slices.Clone(l.p.Nodes[node].Free)
	if s := l.sites[node]; s != nil {
		free.Add(s.used, -1)
	}
	return free
}

// Result is a copy of the workers that have an executor.
func (l *Layout) Result() []NewWorker {
	result := make([]NewWorker, 0, l.started)
	for w, worker := range l.workers {
		if l.loads[w].executors > 0 {
			result = append(result, NewWorker{Node: worker.Node, Counts: slices.Clone(worker.Counts)})
		}
	}
	return result
}
