package flow

import (
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/internal/queue"
)

// spreadOut moves whole workers so that they are on as many nodes as have room for one. If that fails, it changes nothing.
func spreadOut(p *scheduler.Problem, packed *scheduler.Layout) *scheduler.Layout {
	l := scheduler.NewLayout(p)
	var nodes []int
	for n := range p.Nodes {
		if p.Nodes[n].FreeSlots > 0 {
			nodes = append(nodes, n)
		}
	}
	best := queue.New(nodes, func(a, b int) bool { return l.CompareNodes(a, b) < 0 })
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
