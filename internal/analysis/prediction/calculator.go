package prediction

import (
	"cmp"
	"errors"
	"slices"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/model"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// Placement is what a prediction assumes of where executors run.
type Placement string

const (
	// Ignored divides the work at will, which gives an upper bound.
	Ignored Placement = "ignore"
	// LeastLoaded deals executors as Storm's default scheduler does, and gives each component's load to its least loaded worker first.
	LeastLoaded Placement = "least-loaded"
	// RoundRobin deals them likewise, but routes tuples as Storm does, and charges for those that leave their worker.
	RoundRobin Placement = "round-robin"
	// Flow places them as that strategy would.
	Flow Placement = "flow"
)

// Placements lists them all.
var Placements = []Placement{Flow, RoundRobin, LeastLoaded, Ignored}

// calculator works out the rate of a size.
type calculator struct {
	*costs
	cluster *Cluster
	// slots has the node of each worker that is dealt executors.
	slots []int
	seed  uint64
	// refusal is why flow last placed nothing.
	refusal error
	bounds  *scheduler.Bounds
	// ruledOut is why the bounds last refused a placement.
	ruledOut error
}

// outcome has no rate if the size does not fit the cluster, or its placement breaks a bound.
type outcome struct {
	size scheduler.Size
	rate float64
	// placed is nil where placement is ignored.
	placed []model.Worker
	limit  model.Limit
}

// calculate gives flow so many evaluations.
func (c *calculator) calculate(size scheduler.Size, placement Placement, evaluations int) outcome {
	t := c.priced(size, likely)
	o := outcome{size: size}
	if placement == Flow {
		if o.placed = c.placeByFlow(t, evaluations); o.placed == nil {
			return o
		}
		o.size.Workers = len(o.placed)
	} else {
		o.size.Workers = min(size.Workers, len(c.slots), t.ExecutorCount())
		o.placed = deal(&t, c.slots[:o.size.Workers])
	}
	if c.allows(size, o.placed) {
		o.rate, o.limit = c.rate(&t, o.placed, placement)
	}
	return o
}

func (c *calculator) rate(t *scheduler.Topology, placed []model.Worker, placement Placement) (float64, model.Limit) {
	g := t.Graph()
	m := model.New(g, nil, c.cluster.node)
	if placement == RoundRobin || placement == Flow {
		p := m.Capped(m.Predict(placed), placed)
		return p.Rate, p.Limit
	}
	cores, sharing, total := make([]float64, len(placed)), map[int]int{}, 0.0
	for _, w := range placed {
		sharing[w.Node]++
	}
	for w, worker := range placed {
		own := sharing[worker.Node]
		cores[w] = c.cluster.node(worker.Node).Share(own) / float64(own)
		total += cores[w]
	}
	if placement == Ignored {
		return m.UpperBound(total), model.Limit{}
	}
	return min(m.UpperBound(total), leastLoadedRate(g, placed, cores)), model.Limit{}
}

// latencyMillis is the mean at so many tuples a second, or zero where the model cannot tell.
func (c *calculator) latencyMillis(o outcome, rate float64) float64 {
	t := c.priced(o.size, likely)
	if !t.KnowsLatency() {
		return 0
	}
	return 1000 * model.New(t.Graph(), nil, c.cluster.node).LatencySecs(o.placed, rate)
}

// deal follows Storm's default scheduler.
func deal(t *scheduler.Topology, nodes []int) []model.Worker {
	workers := make([]model.Worker, len(nodes))
	for w, counts := range t.Dealt(len(nodes)) {
		workers[w] = model.Worker{Node: nodes[w], Counts: counts}
	}
	return workers
}

// placeByFlow tells the strategy only the costs that it would know: none, until the topology has run.
func (c *calculator) placeByFlow(t scheduler.Topology, evaluations int) (workers []model.Worker) {
	if c.topology.Costs == nil {
		t.Costs = nil
	}
	t.Name = cmp.Or(t.Name, t.ID)
	settings := c.cluster.review.Settings
	settings.Strategy, settings.Evaluations, settings.Seed = flow.Name, evaluations, c.seed
	round := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}}, Default: flow.Name}
	d, err := c.cluster.review.WhatIf(&t, round, settings)
	if err == nil && d.Waiting > 0 {
		err = errors.New(d.Status)
	}
	if err != nil {
		c.refusal = err
		return nil
	}
	for w, counts := range t.CountsIn(d.Start) {
		runsIt := func(s scheduler.Supervisor) bool { return s.ID == d.Start[w].Supervisor }
		workers = append(workers, model.Worker{Node: slices.IndexFunc(c.cluster.supervisors, runsIt), Counts: counts})
	}
	return workers
}
