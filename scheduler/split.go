package scheduler

import "slices"

const splitNeedsWord = "its tuples have never had to leave their worker, and may not be serializable. " +
	"Its owner's word allows more: " + scaleKey + "max.workers above 1, or --owner-agrees"

// needsWordToSplit says whether it is meant for one worker, given how many it runs in. Storm serializes only the
// tuples that leave a worker, so nothing has shown that they can.
func (t *Topology) needsWordToSplit(settings Settings, workers int) bool {
	own := &t.Settings
	most := max(workers, own.SubmittedWorkers, own.Scaling.MinWorkers, own.Scaling.MaxWorkers)
	if settings.Packing != PackResources || workers == 0 {
		most = max(most, t.RequestedWorkers)
	}
	return most <= 1 && own.Distribution != Spread
}

// keptWhole puts a topology that Stormvane resizes or copies into one worker again, if that is possible.
// Under PackResources the number of workers is otherwise up to the strategy.
func (c *cluster) keptWhole(p *Problem, placement Placement) Placement {
	if !c.byResources() || len(placement.Workers) < 2 || len(p.Live) > 0 {
		return placement
	}
	if c.workersBeforeResize(p.Topology) != 1 || !p.Topology.needsWordToSplit(c.settings, 1) {
		return placement
	}
	var nodes []int
	for _, w := range placement.Workers {
		nodes = append(nodes, w.Node)
	}
	for n := range p.Nodes {
		nodes = append(nodes, n)
	}
	for _, n := range nodes {
		whole := []NewWorker{{Node: n, Counts: slices.Clone(p.Missing)}}
		if LayoutOf(p, whole) != nil {
			return Placement{Workers: whole, Reasons: []string{"It ran in one worker, and still fits in one."}}
		}
	}
	return placement
}

// workersBeforeResize is zero unless the topology is in a rebalance of ours, or is a copy beside its original.
func (c *cluster) workersBeforeResize(t *Topology) int {
	if t.OwnResize {
		return len(t.Previous)
	}
	for _, original := range c.tenants {
		if original.ID == t.Replaces {
			return len(original.Running())
		}
	}
	return 0
}
