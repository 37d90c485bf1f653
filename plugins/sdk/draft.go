package sdk

import (
	"fmt"
	"iter"

	"github.com/stormvane/stormvane/scheduler"
)

// Draft builds a placement one executor at a time. As long as each goes where it fits, the result keeps every
// hard rule and has the right number of workers. A search that takes executors out again uses a [scheduler.Layout].
type Draft struct {
	problem *Problem
	layout  *scheduler.Layout
	left    int
}

// Spot is a place for an executor: one of the draft's workers, or a new worker on a node.
type Spot struct {
	// Node is a position in Problem.Nodes.
	Node int
	// worker counts from 1.
	worker int
}

// NewWorkerOn is the spot in a worker that the node does not have yet.
func NewWorkerOn(node int) Spot { return Spot{Node: node} }

// IsNew says whether an executor in the spot would start another worker.
func (s Spot) IsNew() bool { return s.worker == 0 }

// NewDraft has no worker.
func NewDraft(p *Problem) *Draft {
	return &Draft{problem: p, layout: scheduler.NewLayout(p), left: p.MissingCount()}
}

// Fits says whether one more executor of the component, a position in Problem.Topology.Components, may go to the spot.
func (d *Draft) Fits(s Spot, component int) bool {
	counted, toStart := d.problem.Settings.Packing != scheduler.PackResources, d.problem.Workers-d.layout.Started()
	switch {
	case d.layout.Left()[component] == 0:
		return false
	case s.IsNew():
		return (!counted || toStart > 0) && d.layout.RoomOn(s.Node, component) > 0
	default:
		// Each worker that is still to start needs an executor.
		return (!counted || d.left > toStart) && d.layout.Room(s.worker-1, component) > 0
	}
}

// Spots yields all that an executor of the component fits: the draft's workers first, then new ones.
func (d *Draft) Spots(component int) iter.Seq[Spot] {
	return func(yield func(Spot) bool) {
		for w, worker := range d.layout.Workers() {
			if s := (Spot{Node: worker.Node, worker: w + 1}); d.Fits(s, component) && !yield(s) {
				return
			}
		}
		for node := range d.problem.Nodes {
			if s := NewWorkerOn(node); d.Fits(s, component) && !yield(s) {
				return
			}
		}
	}
}

// Put places one executor in a spot that it fits, and returns the spot of the worker that now has it.
func (d *Draft) Put(s Spot, component int) Spot {
	if s.IsNew() {
		s.worker = d.layout.Open(s.Node) + 1
	}
	d.layout.Add(s.worker-1, component, 1)
	d.left--
	return s
}

// Executors counts those in the spot's worker.
func (d *Draft) Executors(s Spot) int {
	if s.IsNew() {
		return 0
	}
	return d.layout.Executors(s.worker - 1)
}

// WorkersOn counts the draft's workers on the node.
func (d *Draft) WorkersOn(node int) int {
	started, _ := d.layout.WorkersOn(node)
	return started
}

// Free is what nothing has requested of the node, the draft's executors included.
func (d *Draft) Free(node int) scheduler.Amounts { return d.layout.Free(node) }

// Workers is a copy of the draft's workers, as Problem.Model predicts for them.
func (d *Draft) Workers() []NewWorker { return d.layout.Result() }

// Finish returns the placement or, if an executor is left, an error that wraps [ErrNoRoom].
func (d *Draft) Finish(reasons ...string) (Placement, error) {
	for component, left := range d.layout.Left() {
		if left > 0 {
			return Placement{}, fmt.Errorf("%w: %d of %s had no room", ErrNoRoom, left, d.problem.Topology.Components[component].ID)
		}
	}
	return Placement{Workers: d.Workers(), Reasons: reasons}, nil
}
