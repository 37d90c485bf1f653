package world

import (
	"cmp"
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// work is what falls to a thread.
type work struct {
	// tuples is for each tuple of the source. The times are for each of its own.
	tuples, cpuPerTuple, blockedPerTuple float64
	partitions                           int
}

func (w work) perTuple() float64 { return w.cpuPerTuple + w.blockedPerTuple }

// profile is what follows from a topology's placement, whatever the load. Amounts are for each tuple of the source.
type profile struct {
	// complete means that every executor has a worker.
	complete bool
	threads  []*thread
	// executors counts the owner's among them.
	executors int
	// tuples and routes are by component.
	tuples []float64
	routes [][]route
	nodes  []nodeWork
}

// route is the share of a component's output that a task gets.
type route struct {
	task  int
	share float64
}

type nodeWork struct {
	*node
	cpuSecs float64
}

// readers counts the spout's tasks that have input.
func (t *Topology) readers() int {
	return min(t.Components[0].Tasks, cmp.Or(t.Source.Partitions, math.MaxInt))
}

// tuplesPerInput is what each component handles for one tuple of the source.
func (t *Topology) tuplesPerInput() []float64 {
	tuples, acks := make([]float64, len(t.Components)), 1.0
	tuples[0] = 1
	for c := 1; c < len(tuples); c++ {
		for _, in := range t.Components[c].Inputs {
			from := t.position(in.From)
			tuples[c] += tuples[from] * t.Components[from].OutPerIn
		}
		if acks += tuples[c]; t.Components[c].ID == scheduler.AckerID {
			tuples[c] = acks
		}
	}
	return tuples
}

// taskShare is the part of the input that goes to a task of the executor e. Storm's shuffle soon favours each executor's first task.
func (in Input) taskShare(task int, e scheduler.Executor, all []scheduler.Executor) float64 {
	first, last := all[0].FirstTask, all[len(all)-1].LastTask
	switch {
	case in.Keyed && task == first:
		return in.HotShare + (1-in.HotShare)/float64(last-first+1)
	case in.Keyed:
		return (1 - in.HotShare) / float64(last-first+1)
	case task == e.FirstTask:
		return 1 / float64(len(all))
	default:
		return 0
	}
}

// workOf is for the executor e among all those of the component c, on a node of ordinary speed.
func (t *Topology) workOf(c int, e scheduler.Executor, all []scheduler.Executor, tuples []float64) work {
	component := &t.Components[c]
	contended := 1 + component.Contention*float64(len(all)-1)
	w := work{cpuPerTuple: contended * component.CPU.Seconds(), blockedPerTuple: contended * component.Blocked.Seconds()}
	if partitions := t.Source.Partitions; c == 0 && partitions > 0 {
		tasks := all[len(all)-1].LastTask - all[0].FirstTask + 1
		for task := e.FirstTask; task <= e.LastTask; task++ {
			w.partitions += (partitions + tasks - 1 - (task - all[0].FirstTask)) / tasks
		}
		w.tuples = float64(w.partitions) / float64(partitions)
	} else if len(component.Inputs) == 0 {
		w.tuples = tuples[c] / float64(len(all))
	}
	for _, in := range component.Inputs {
		from := t.position(in.From)
		for task := e.FirstTask; task <= e.LastTask; task++ {
			w.tuples += tuples[from] * t.Components[from].OutPerIn * in.taskShare(task, e, all)
		}
	}
	return w
}

// weigh renews the profile.
func (t *topology) weigh() {
	p := profile{tuples: t.tuplesPerInput(), routes: make([][]route, len(t.Components))}
	for _, process := range t.processes {
		n := slices.IndexFunc(p.nodes, func(n nodeWork) bool { return n.node == process.node })
		if n < 0 {
			n, p.nodes = len(p.nodes), append(p.nodes, nodeWork{node: process.node})
		}
		slowdown := cmp.Or(process.node.Slowdown, 1)
		for _, th := range process.threads {
			th.work = t.workOf(th.component, th.Executor, t.executors[th.component], p.tuples)
			th.cpuPerTuple, th.blockedPerTuple = slowdown*th.cpuPerTuple, slowdown*th.blockedPerTuple
			p.nodes[n].cpuSecs += th.tuples * th.cpuPerTuple
			if p.threads = append(p.threads, th); th.component < len(t.own()) {
				p.executors++
			}
		}
	}
	for c, all := range t.executors {
		for _, in := range t.Components[c].Inputs {
			from := t.position(in.From)
			for _, e := range all {
				for task := e.FirstTask; task <= e.LastTask && in.taskShare(task, e, all) > 0; task++ {
					p.routes[from] = append(p.routes[from], route{task, in.taskShare(task, e, all)})
				}
			}
		}
	}
	p.complete = len(p.threads) == t.view.ExecutorCount()
	t.profile = p
	clear(t.cores)
}
