package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

// Review asks how the running topologies of a snapshot would fare if they were placed otherwise. It serves one goroutine at a time.
type Review struct {
	Settings Settings
	cluster  *cluster
}

// NewReview needs a valid snapshot.
func NewReview(s *Snapshot) *Review { return &Review{Settings: s.Settings, cluster: newCluster(s)} }

// reviewEffort gives a search more evaluations than in a round, because Nimbus does not wait for it.
const reviewEffort = 5

func (r *Review) tenant(id string) (*tenant, error) {
	i := slices.IndexFunc(r.cluster.tenants, func(t *tenant) bool { return t.ID == id })
	if i < 0 || !r.cluster.tenants[i].Complete() {
		return nil, fmt.Errorf("%s does not run whole", id)
	}
	return r.cluster.tenants[i], nil
}

// Search lets improve place a topology anew. The problem's Hidden workers are those that may change, and improve
// returns one for each of them in the same order, which may be empty. The result is nil if it changes none.
func (r *Review) Search(topologyID string, improve func(*Problem) []NewWorker) (*Rearrangement, error) {
	c := r.cluster
	t, err := r.tenant(topologyID)
	if err != nil {
		return nil, err
	}
	var movable, staying []Worker
	for _, w := range t.Workers {
		// Such a worker could not be started again where it is.
		n, offered := c.offering(w.Slot)
		if !offered || c.nodes[n].Blacklisted || c.nodes[n].Drained || c.nodes[n].flaky {
			staying = append(staying, w)
		} else {
			movable = append(movable, w)
		}
	}
	c.assign(t, staying)
	defer c.assign(t, t.Workers)
	p := c.problem(t)
	for _, w := range movable {
		p.Hidden = append(p.Hidden, NewWorker{Node: c.position[w.Supervisor], Counts: t.counts(w.Executors)})
	}
	p.Workers, p.Feasible = len(movable), p.Hidden
	p.Budget = NewBudget(reviewEffort*cmp.Or(p.Settings.Evaluations, DefaultEvaluations), nil)
	if LayoutOf(p, p.Hidden) == nil {
		return nil, errors.New("its workers break a hard rule where they are, and only `storm rebalance` places those afresh")
	}
	if len(movable) == 0 {
		return nil, nil
	}
	return rearrangement(p, movable, improve(p))
}

// rearrangement turns counts into executors. A worker whose counts stay keeps its executors, and one whose node stays keeps its port.
func rearrangement(p *Problem, running []Worker, placed []NewWorker) (*Rearrangement, error) {
	if l := LayoutOf(p, placed); len(placed) != len(running) || l == nil || !l.Done() {
		return nil, errors.New("the search broke a hard rule")
	}
	t, r := p.tenant, &Rearrangement{Topology: p.Topology.ID}
	loose, freed := make([]bool, len(t.index.all)), make([][]Executor, len(t.Components))
	for w := range running {
		if !slices.Equal(placed[w].Counts, p.Hidden[w].Counts) {
			t.index.mark(loose, &running[w])
		}
	}
	for n, e := range t.index.all {
		if component := t.index.componentOf[n]; loose[n] {
			freed[component] = append(freed[component], e)
		}
	}
	for w, old := range running {
		next := Worker{Slot: old.Slot, Executors: old.Executors}
		if placed[w].Node != p.Hidden[w].Node {
			next.Slot = Slot{Supervisor: p.Nodes[placed[w].Node].ID}
		}
		if !slices.Equal(placed[w].Counts, p.Hidden[w].Counts) {
			next.Executors = nil
			for component, n := range placed[w].Counts {
				next.Executors, freed[component] = append(next.Executors, freed[component][:n]...), freed[component][n:]
			}
		}
		if !next.Same(old) {
			if r.From = append(r.From, old); len(next.Executors) > 0 {
				r.To = append(r.To, next)
			}
		}
	}
	if len(r.From) == 0 {
		return nil, nil
	}
	return r, nil
}

// Outlook is how a topology would fare.
type Outlook struct {
	// Prediction is nil where the model has nothing to go on.
	Prediction *Prediction
	// EvenRate is the rate at which a node would saturate, if every spout executor had the same input and no thread were a limit.
	EvenRate float64
}

// Outlook judges a topology after the rearrangement or, if that is nil, as it runs.
func (r *Review) Outlook(topologyID string, after *Rearrangement) (Outlook, error) {
	t, err := r.tenant(topologyID)
	if err != nil {
		return Outlook{}, err
	}
	if after != nil {
		undo, err := r.Assume(after)
		if err != nil {
			return Outlook{}, err
		}
		defer undo()
	}
	p := r.cluster.problem(t)
	return Outlook{Prediction: p.predict(nil), EvenRate: p.Model().WithEvenInput().Predict(nil).Rate}, nil
}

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

// Assume lets all later questions to the review take a rearrangement as done, until undo is called.
// Undo the latest first. The error names the hard rule that forbids it.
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
