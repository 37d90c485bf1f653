package scheduler

import (
	"fmt"
	"math"
	"slices"

	"github.com/stormvane/stormvane/scheduler/internal/queue"
	"github.com/stormvane/stormvane/scheduler/model"
)

// Prediction is what the performance model expects of a topology's workers.
type Prediction struct {
	// Rate is in tuples a second if Measured, and otherwise a multiple of the declared load.
	Rate     float64 `json:"rate"`
	Measured bool    `json:"measured,omitempty"`
	// Limit names what saturates first.
	Limit string `json:"limit"`
	// CrossWorker and CrossNode are the shares of tuples that leave their worker and their node.
	CrossWorker float64 `json:"cross_worker"`
	CrossNode   float64 `json:"cross_node"`
	// UpperBound is a rate that no placement in as many workers exceeds. It is zero where no worker was placed.
	UpperBound float64 `json:"upper_bound,omitempty"`
}

// Model returns the performance model for the topology's live workers, to which a strategy adds new ones.
func (p *Problem) Model() *model.Model {
	t, c := p.tenant, p.cluster
	rank := make(map[Executor]int, CountExecutors(t.workers))
	for component := 0; component < len(t.Components) && len(t.workers) > 0; component++ {
		for i, e := range t.Components[component].Executors {
			rank[e] = i
		}
	}
	live, own := make([]model.LiveWorker, len(t.workers)), make(map[int]int, len(t.workers))
	for w, worker := range t.workers {
		node, ok := c.position[worker.Supervisor]
		if !ok {
			node = vanished
		}
		own[node]++
		live[w] = model.LiveWorker{Node: node, Executors: make([][]int, len(t.Components))}
		for _, e := range worker.Executors {
			live[w].Executors[t.index[e]] = append(live[w].Executors[t.index[e]], rank[e])
		}
	}
	return model.New(t.Graph(), live, func(node int) model.Node { return p.modelNode(node, own[node]) })
}

// vanished stands for the supervisors that Nimbus no longer lists. Nothing is known of them, so they limit nothing.
const vanished = -1

func (p *Problem) modelNode(node, own int) model.Node {
	if node == vanished {
		return model.Node{Cores: math.Inf(1)}
	}
	n := &p.Nodes[node]
	offer := model.Node{Rack: n.Rack, Cores: n.CPUPercent / 100, Neighbours: n.Workers - own, LinkBytesPerSec: n.LinkMBPerSec * 1e6}
	if p.Settings.Packing == PackResources {
		offer.Cores, offer.Neighbours = n.Free[CPU]/100, 0
		if own > 0 {
			offer.Cores += p.tenant.held[node][CPU] / 100
		}
	}
	return offer
}

// predict judges the live workers together with new ones. It returns nil where the model has nothing to go on.
func (p *Problem) predict(workers []NewWorker) *Prediction {
	m := p.Model()
	predicted := m.Predict(workers)
	if predicted.Limit.Kind == model.NoLimit || math.IsInf(predicted.Rate, 0) || math.IsNaN(predicted.Rate+predicted.CrossWorker+predicted.CrossNode) {
		return nil
	}
	result := &Prediction{Rate: predicted.Rate, Measured: p.Topology.Costs != nil, CrossWorker: predicted.CrossWorker, CrossNode: predicted.CrossNode}
	switch limit := predicted.Limit; limit.Kind {
	case model.NodeCPU:
		result.Limit = "the CPU of " + p.Nodes[limit.Node].Host
	case model.Link:
		result.Limit = "the network link of " + p.Nodes[limit.Node].Host
	default:
		result.Limit = "the threads of " + p.Topology.Components[limit.Component].ID
	}
	if len(workers) > 0 {
		result.UpperBound = max(result.Rate, m.UpperBound(p.mostCores(len(workers))))
	}
	return result
}

// mostCores is the most CPU that the live workers and so many new ones could have.
func (p *Problem) mostCores(workers int) (cores float64) {
	own := make(map[int]int, len(p.Live))
	for _, w := range p.Live {
		own[w.Node]++
	}
	offers := make([]float64, 0, len(p.Nodes))
	for n := range p.Nodes {
		if own[n] == 0 && p.Nodes[n].FreeSlots == 0 {
			continue
		}
		node, mine := p.modelNode(n, own[n]), float64(own[n]+min(workers, p.Nodes[n].FreeSlots))
		if offer := max(0, node.Cores) * mine / (mine + float64(node.Neighbours)); own[n] > 0 {
			cores += offer
		} else {
			offers = append(offers, offer)
		}
	}
	if workers == 1 && len(offers) > 0 {
		return cores + slices.Max(offers)
	}
	for best := queue.New(offers, func(a, b float64) bool { return a > b }); workers > 0 && best.Len() > 0; workers-- {
		cores += best.Top()
		best.Reorder(false)
	}
	return cores
}

func (p *Prediction) reasons() []string {
	if p == nil {
		return nil
	}
	rate := func(r float64) string { return fmt.Sprintf("%.3g times the declared load", r) }
	if p.Measured {
		rate = func(r float64) string { return fmt.Sprintf("%.0f tuples a second", r) }
	}
	reasons := []string{
		fmt.Sprintf("Predicted rate: %s, limited by %s.", rate(p.Rate), p.Limit),
		fmt.Sprintf("Predicted traffic: %.0f%% of tuples leave their worker, and %.0f%% their node.", 100*p.CrossWorker, 100*p.CrossNode),
	}
	if p.UpperBound > 0 {
		reasons = append(reasons, fmt.Sprintf("That rate is %.0f%% of an upper bound, %s: the best nodes for as many workers, with no tuple leaving one.",
			100*p.Rate/p.UpperBound, rate(p.UpperBound)))
	}
	return reasons
}
