package tune

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/scheduler"
)

// muchCollecting is a share of the time.
const muchCollecting = 0.1

// wastes says in sentences what the topology spends on other things than its work.
func (r *review) wastes() (wastes []string) {
	const worthSaying, longQueueSecs = 0.1, 1
	var polling, wakeUps, queued float64
	for i := range r.o.Components {
		for _, e := range r.o.Components[i].Executors {
			polling, wakeUps, queued = polling+e.PollingCores, wakeUps+telemetry.OrZero(e.WakeUpRate), queued+e.Queued()
		}
	}
	spinning := r.spins() && r.changed[knob.SleepMicros]+r.changed[knob.BoltPolls] == ""
	switch {
	case !spinning:
	case polling > worthSaying*r.now.Cores && r.now.Load == state.KeepsUp:
		wastes = append(wastes, fmt.Sprintf("About %.2f of its %.2f cores go to looking at empty queues.",
			min(polling, r.now.Cores), r.now.Cores))
	case r.shortOfCPU():
		wastes = append(wastes, fmt.Sprintf("Its executors wake %.0f times a second, for %.0f tuples, "+
			"on nodes that have no CPU to spare.", wakeUps, r.now.Rate))
	}
	if mostCollecting(r.o) > muchCollecting {
		wastes = append(wastes, fmt.Sprintf("Garbage collection stops a worker for %.0f%% of the time.",
			100*mostCollecting(r.o)))
	}
	if r.now.Load == state.Saturated && r.now.LatencyMillis > 1000*longQueueSecs && queued > 0 {
		wastes = append(wastes, fmt.Sprintf("Its tuples take %.0f ms, with about %.0f in its queues.",
			r.now.LatencyMillis, queued))
	}
	if sentence := r.longQueues(); sentence != "" {
		wastes = append(wastes, sentence)
	}
	return wastes
}

// shortOfCPU counts polling, which takes the CPU from work wherever a node is full.
func (r *review) shortOfCPU() bool {
	const nearlyFull = 0.8
	return slices.ContainsFunc(r.Measurements.Nodes, func(n scheduler.NodeLoad) bool {
		return telemetry.OrZero(n.UsedCores) > nearlyFull*telemetry.OrZero(n.Cores) && r.runsOn(n.Supervisor)
	})
}

func (r *review) runsOn(supervisor string) bool {
	return slices.ContainsFunc(r.t.Workers, func(w scheduler.Worker) bool { return w.Supervisor == supervisor })
}

// nodesCanDoubleHeaps is false where their memory is unknown.
func (r *review) nodesCanDoubleHeaps() bool {
	more := map[string]float64{}
	for _, w := range r.o.Workers {
		more[w.Supervisor] += telemetry.OrZero(w.MaxHeapMB)
	}
	for _, n := range r.Measurements.Nodes {
		if n.MemoryMB != nil && n.UsedMemoryMB != nil && *n.MemoryMB-*n.UsedMemoryMB > 2*more[n.Supervisor] {
			delete(more, n.Supervisor)
		}
	}
	return len(more) == 0
}

// hasHelpers matters because a batch belongs to the thread that fills it, and Storm flushes only its executors'.
func hasHelpers(o *scheduler.Observation) bool {
	return anyExecutor(o, func(e *scheduler.ExecutorLoad) bool { return e.Helpers != nil })
}

func anyExecutor(o *scheduler.Observation, matches func(*scheduler.ExecutorLoad) bool) bool {
	return slices.ContainsFunc(o.Components, func(c scheduler.ComponentLoad) bool {
		return slices.ContainsFunc(c.Executors, func(e scheduler.ExecutorLoad) bool { return matches(&e) })
	})
}

// busiestRate is the most tuples a second of any executor.
func busiestRate(o *scheduler.Observation) (most float64) {
	for i := range o.Components {
		for _, e := range o.Components[i].Executors {
			most = max(most, e.Rate)
		}
	}
	return most
}

func mostCollecting(o *scheduler.Observation) (most float64) {
	for _, w := range o.Workers {
		most = max(most, telemetry.OrZero(w.Collecting))
	}
	return most
}

func largestHeapMB(o *scheduler.Observation) (most float64) {
	for _, w := range o.Workers {
		most = max(most, telemetry.OrZero(w.MaxHeapMB))
	}
	return most
}

// hasCircle takes away the components whose inputs are all gone, until none or only a circle is left.
func hasCircle(t *scheduler.Topology) bool {
	gone := map[string]bool{}
	for before := -1; len(gone) > before; {
		before = len(gone)
		for _, c := range t.Components {
			fed := func(in scheduler.Input) bool { return !gone[in.From] && t.Component(in.From) != nil }
			if !slices.ContainsFunc(c.Inputs, fed) {
				gone[c.ID] = true
			}
		}
	}
	return len(gone) < len(t.Components)
}
