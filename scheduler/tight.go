package scheduler

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler/internal/queue"
)

// tightPlan is where one topology goes in a plan for all of them together.
type tightPlan struct {
	tenant *tenant
	layout *Layout
}

// planTightly is for a round in which placing topologies one by one left some waiting. It packs all their
// executors together, the largest first and each on the node that it leaves least loaded, so that
// topologies which want CPU share nodes with those that want memory. It returns nil unless all fit.
//
// It runs only where the round started workers that it could start elsewhere, so a topology
// that cannot fit costs later rounds nothing.
func planTightly(s *Snapshot, served *cluster, decisions map[string]*Decision) (*cluster, []tightPlan) {
	var started, waiting bool
	for _, t := range served.tenants {
		d := decisions[t.ID]
		if len(d.Stop) > 0 || t.Rebalancing {
			return nil, nil
		}
		started, waiting = started || len(d.Start) > 0, waiting || d.Waiting > 0
	}
	if !served.byResources() || !started || !waiting {
		return nil, nil
	}
	c := newCluster(s)
	var plans []tightPlan
	hopeful := false
	for _, t := range c.order() {
		// One that does not fit even alone must not keep the others from fitting.
		if p := c.problem(t); !t.complete() && (decisions[t.ID].Waiting == 0 || p.fit() == nil) {
			plans = append(plans, tightPlan{t, NewLayout(p)})
			hopeful = hopeful || decisions[t.ID].Waiting > 0
		}
	}
	if !hopeful || !c.packTogether(plans) {
		return nil, nil
	}
	return c, plans
}

// packTogether fills the layouts. They see each other only through the nodes, so each gets a view of its own.
func (c *cluster) packTogether(plans []tightPlan) bool {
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
	for _, plan := range plans {
		l := plan.layout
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
	for _, plan := range plans {
		plan.layout.p.Nodes = c.nodes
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

// level puts each executor of the component on the node that it leaves least loaded. It joins a worker
// that the topology has where it can, because slots run out too.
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
			// A new worker costs a slot, which counts as a load on all nodes alike.
			o.worker = -1
			o.load++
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

// serveTightly applies the plans, and decides for the other topologies as usual.
func (r Round) serveTightly(c *cluster, plans []tightPlan, first map[string]*Decision) (map[string]*Decision, error) {
	decisions := make(map[string]*Decision, len(c.tenants))
	for _, plan := range plans {
		d, err := c.accept(plan.layout.p, Placement{Workers: plan.layout.Result(), Reasons: []string{
			"Placed one by one, the round's topologies did not all fit. So their executors were packed together, the largest first.",
		}})
		if err != nil {
			return nil, err
		}
		// The first attempt decides whether there is a second, so a replay must cut it at the same point.
		d.Strategy, d.Evaluations, d.CutShort = firstFit, first[plan.tenant.ID].Evaluations, first[plan.tenant.ID].CutShort
		decisions[plan.tenant.ID] = &d
	}
	return r.serve(c, decisions)
}
