package scheduler

import "github.com/stormvane/stormvane/scheduler/model"

// Demands is what each of a topology's workers takes for each unit of its rate, in their order.
func (r *Review) Demands(topologyID string) ([]model.Demand, error) {
	t, err := r.tenant(topologyID)
	if err != nil {
		return nil, err
	}
	workers := make([]model.LiveWorker, len(t.Workers))
	for w := range workers {
		workers[w].Executors = t.positions(t.Workers[w].Executors)
	}
	return model.Demands(t.Graph(), workers), nil
}

// Assume lets all later questions to the review take a rearrangement as done, until undo is called. Undo the latest first.
// The error names the hard rule that forbids it.
func (r *Review) Assume(change *Rearrangement) (undo func(), err error) {
	t, err := r.tenant(change.Topology)
	if err != nil {
		return nil, err
	}
	before := t.workers
	if _, err := r.cluster.rearrange(t, change); err != nil {
		return nil, err
	}
	return func() { r.cluster.assign(t, before) }, nil
}
