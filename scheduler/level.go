package scheduler

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler/internal/queue"
)

// packTogether fills the layouts. They see each other only through the nodes, so each gets a view of its own.
func (c *cluster) packTogether(layouts []*Layout) bool {
	type batch struct {
		layout    *Layout
		component int
		size      float64
	}
	capacity := make(Amounts, len(c.resources))
	shared := slices.Clone(c.nodes)
	for n := range shared {
		shared[n].Free = slices.Clone(shared[n].Free)
		capacity.Add(shared[n].Free, 1)
	}
	var batches []batch
	for _, l := range layouts {
		l.p.Nodes = shared
		for component, left := range l.left {
			if b := (batch{layout: l, component: component}); left > 0 {
				for i, need := range l.p.Need(component) {
					b.size = max(b.size, need/max(1, capacity[i]))
				}
				batches = append(batches, b)
			}
		}
	}
	slices.SortStableFunc(batches, func(a, b batch) int { return cmp.Compare(b.size, a.size) })
	packed := true
	for i := 0; i < len(batches) && packed; i++ {
		l := batches[i].layout
		l.lend(-1)
		packed = l.level(batches[i].component)
		l.lend(1)
	}
	for _, l := range layouts {
		l.p.Nodes = c.nodes
	}
	return packed
}

// lend takes what the layout uses from its nodes, for others to see, or with a sign of -1 gives it back.
func (l *Layout) lend(sign int) {
	for n, s := range l.sites {
		l.p.Nodes[n].Free.Add(s.used, float64(-sign))
		l.p.Nodes[n].FreeSlots -= sign * s.started
	}
}

// level puts each executor of the component on the node that it leaves least loaded. It would rather
// join a worker that the topology has, because slots run out too.
func (l *Layout) level(component int) bool {
	type option struct {
		node, worker int
		load         float64
	}
	load := func(o *option) {
		node, free := &l.p.Nodes[o.node], l.Free(o.node)
		free.Add(l.p.Need(component), -1)
		o.load = max(1-free[CPU]/max(1, node.CPUPercent), 1-free[Memory]/max(1, node.MemoryMB))
		if o.worker < 0 || l.Room(o.worker, component) == 0 {
			// A new worker costs a slot, which is the dearer the fewer the node has left.
			o.worker = -1
			o.load += 1 / float64(max(1, l.Slots(o.node)))
		}
	}
	var options []*option
	for _, node := range l.usableNodes() {
		options = append(options, &option{node: node, worker: -1})
	}
	for w := range l.workers {
		options = append(options, &option{node: l.workers[w].Node, worker: w})
	}
	for _, o := range options {
		load(o)
	}
	best := queue.New(options, func(a, b *option) bool {
		return cmp.Or(l.p.Tier(a.node)-l.p.Tier(b.node), cmp.Compare(a.load, b.load), a.node-b.node, b.worker-a.worker) < 0
	})
	for l.left[component] > 0 && best.Len() > 0 {
		o := best.Top()
		before := o.load
		if load(o); o.load > before {
			best.Reorder(true)
			continue
		}
		if o.worker < 0 && l.RoomOn(o.node, component) > 0 {
			o.worker = l.Open(o.node)
		}
		if o.worker >= 0 {
			l.Add(o.worker, component, 1)
			load(o)
		}
		best.Reorder(o.worker >= 0 || l.RoomOn(o.node, component) > 0)
	}
	return l.left[component] == 0
}
