package world

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// process is a worker's JVM, with counters from its start.
type process struct {
	scheduler.Worker
	node        *node
	incarnation int64
	up          time.Time
	// outdated means that the topology's conf has changed since it started.
	outdated bool
	threads  []*thread
	streams  []*outflow
}

// thread is an executor.
type thread struct {
	scheduler.Executor
	// component is a position in the topology's.
	component int
	node      *node
	work
	counters
	// queueFill and inputRate are of the moment.
	queueFill, inputRate float64
}

type counters struct {
	emitted, executed, acked, failed                               float64
	timedSecs, cpuSecs, runDelaySecs, pendingSecs, backpressedSecs float64
}

// outflow is what a process's threads of one component emit.
type outflow struct {
	component int
	emitted   float64
	// delivered is by task id.
	delivered []float64
}

func (w *World) start(t *topology, worker scheduler.Worker) *process {
	w.started++
	p := &process{Worker: worker, incarnation: w.started, up: w.now}
	if p.node = w.nodes[slices.IndexFunc(w.nodes, func(n *node) bool { return n.Name == worker.Supervisor })]; !t.warm {
		p.up = w.now.Add(w.config.Restart)
	}
	tasks := 0
	for _, c := range t.Components {
		tasks += c.Tasks
	}
	for c, executors := range t.executors {
		before := len(p.threads)
		for _, e := range executors {
			if slices.Contains(worker.Executors, e) {
				p.threads = append(p.threads, &thread{Executor: e, component: c, node: p.node})
			}
		}
		if len(p.threads) > before && t.isRead(c) {
			p.streams = append(p.streams, &outflow{component: c, delivered: make([]float64, tasks+1)})
		}
	}
	return p
}

func (t *Topology) isRead(component int) bool {
	return slices.ContainsFunc(t.Components, func(c Component) bool {
		return slices.ContainsFunc(c.Inputs, func(in Input) bool { return in.From == t.Components[component].ID })
	})
}

// crashSpouts is what an exception in open does to their workers.
func (w *World) crashSpouts(t *topology) {
	for i, p := range t.processes {
		if p.threads[0].component == 0 && w.now.After(p.up) {
			t.processes[i] = w.start(t, p.Worker)
		}
	}
	t.weigh()
}

// Assign gives the named topology these workers, as another scheduler would.
func (w *World) Assign(name string, workers ...scheduler.Worker) {
	t := w.named(name)
	t.view.Workers, t.view.Rebalancing = nil, true
	w.apply(t, &scheduler.Decision{Start: workers})
}

// CrashWorker starts the named topology's worker at that position anew.
func (w *World) CrashWorker(name string, position int) {
	t := w.named(name)
	t.processes[position] = w.start(t, t.processes[position].Worker)
	t.weigh()
}
