package flow

import (
	"slices"

	"github.com/stormvane/stormvane/scheduler"
)

// keepCost is the share of the rate that may go in sparing workers a restart that nobody asked for. A resize has more headroom than that.
const keepCost = 0.1

// keeping leaves the hidden workers as they run, and deals the other executors to workers on the fresh placement's nodes.
// It is nil unless the autoscaler ordered the rebalance, and if that breaks a rule, leaves a worker too little heap
// or costs too much.
func keeping(p *scheduler.Problem, j *scorer, fresh []scheduler.NewWorker) []scheduler.NewWorker {
	if !p.Topology.OwnResize || len(p.Hidden) == 0 {
		return nil
	}
	l := scheduler.LayoutOf(p, p.Hidden)
	if l == nil {
		return nil
	}
	nodes := sortedNodes(fresh)
	for _, w := range p.Hidden {
		if i := slices.Index(nodes, w.Node); i >= 0 {
			nodes = slices.Delete(nodes, i, i+1)
		}
	}
	var open []int
	for _, node := range nodes[:min(len(nodes), max(0, len(fresh)-len(p.Hidden)))] {
		open = append(open, l.Open(node))
	}
	turn := 0
	for component := range p.Missing {
		turn = dealRound(l, component, open, turn)
	}
	counted := p.Settings.Packing != scheduler.PackResources
	if !l.Done() || counted && l.Started() != p.Workers || j.score(l.Result()) < j.score(fresh)-keepCost {
		return nil
	}
	fewest := fewestExecutors(p, l.Started())
	if slices.ContainsFunc(open, func(w int) bool { return l.Executors(w) > 0 && l.Executors(w) < fewest }) {
		return nil
	}
	if j.guessing && reach(j.model.Predict(l.Result())) < reach(j.model.Predict(fresh)) {
		return nil
	}
	return l.Result()
}
