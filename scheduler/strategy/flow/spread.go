package flow

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
	"github.com/stormvane/stormvane/scheduler/internal/slots"
)

// overHosts deals the executors to a worker on each host. It leaves each worker enough heap, unless topology.workers
// asks for more. It is nil where that makes no more workers than packing did.
func overHosts(p *scheduler.Problem, j *scorer, packed int) []scheduler.NewWorker {
	executors := p.MissingCount()
	wanted := min(executors, max(p.Topology.RequestedWorkers-len(p.Live), executors/fewestExecutors(p, 1)))
	l := scheduler.NewLayout(p)
	var nodes []int
	open := slices.DeleteFunc(slots.Open(p), func(n int) bool { return slots.FirstFitting(p, l, n) < 0 })
	slices.SortFunc(open, l.CompareNodes)
	used := map[string]bool{}
	for _, n := range open {
		host := p.Nodes[n].Host
		_, live := l.WorkersOn(n)
		if len(nodes) < wanted && live == 0 && !used[host] && p.Tier(n) <= max(0, p.Tier(open[0])) {
			nodes, used[host] = append(nodes, n), true
		}
	}
	if len(nodes) <= packed {
		return nil
	}
	return evenly(p, j.model, nodes)
}

// spreadOut moves whole workers so that they are on as many nodes as have room for one. If that fails, it changes nothing.
func spreadOut(p *scheduler.Problem, packed *scheduler.Layout) *scheduler.Layout {
	l := scheduler.NewLayout(p)
	best := queue.New(slots.Open(p), func(a, b int) bool { return l.CompareNodes(a, b) < 0 })
	for _, worker := range packed.Result() {
		w := l.Open(worker.Node)
		for placed := false; !placed && best.Len() > 0; best.Reorder(placed) {
			// An earlier worker on another NUMA zone of the host may have changed the rank.
			best.Reorder(true)
			l.Relocate(w, best.Top())
			placed = l.Fill(w, worker.Counts)
		}
		if l.Executors(w) == 0 {
			return packed
		}
	}
	return l
}
