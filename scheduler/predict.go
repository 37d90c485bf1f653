package scheduler

import (
	"fmt"
	"math"

	"github.com/stormvane/stormvane/scheduler/internal/queue"
	"github.com/stormvane/stormvane/scheduler/model"
)

// Prediction is what the performance model expects of a topology's workers.
type Prediction struct {
	// Rate is in tuples a second if Measured, and otherwise a multiple of the declared load.
	Rate     float64 `json:"rate"`
	Measured bool    `json:"measured,omitempty"`
	// Rough means that the costs come from Storm's own statistics.
	Rough bool `json:"rough,omitempty"`
	// Limit names what saturates first.
	Limit string `json:"limit"`
	// CrossWorker and CrossNode are the shares of tuples that leave their worker and their node.
	CrossWorker float64 `json:"cross_worker"`
	CrossNode   float64 `json:"cross_node"`
	// UpperBound is a rate that no placement in as many workers exceeds. It is zero where no worker was placed.
	UpperBound float64 `json:"upper_bound,omitempty"`
	// Starved says which executors a shuffle does not reach, if there are any.
	Starved string `json:"starved,omitempty"`
}

// Model returns the performance model for the topology's live workers, to which a strategy adds new ones.
func (p *Problem) Model() *model.Model { return p.modelWith(nil, nil) }

// modelWith takes new workers for live ones, given both as counts and with their executors.
func (p *Problem) modelWith(placed []NewWorker, started []Worker) *model.Model {
	t, c := p.tenant, p.cluster
	live := make([]model.LiveWorker, len(t.workers))
	for w, worker := range t.workers {
		node, ok := c.position[worker.Supervisor]
		if !ok {
			node = vanished
		}
		live[w] = model.LiveWorker{Node: node, Executors: t.positions(worker.Executors)}
	}
	for w := range started {
		live = append(live, model.LiveWorker{Node: placed[w].Node, Executors: t.positions(started[w].Executors)})
	}
	return model.New(t.Graph(), live, p.modelNode)
}

// positions has, for each component, where these executors stand among its own.
func (t *tenant) positions(executors []Executor) [][]int {
	positions := make([][]int, len(t.Components))
	for _, e := range executors {
		n, _ := t.index.number(e)
		component := t.index.componentOf[n]
		positions[component] = append(positions[component], n-t.index.firstOf[component])
	}
	return positions
}

// vanished stands for the supervisors that Nimbus no longer lists. Nothing is known of them, so they limit nothing.
const vanished = -1

// predict judges the live workers together with new ones. It returns nil where the model has nothing to go on.
func (p *Problem) predict(workers []NewWorker) *Prediction {
	return p.predictBy(p.Model(), workers, len(workers))
}

// predictPlacement judges a strategy's answer, once it has executors.
func (p *Problem) predictPlacement(placement Placement, started []Worker) *Prediction {
	if placement.InTurn {
		return p.predictBy(p.modelWith(placement.Workers, started), nil, len(started))
	}
	return p.predict(placement.Workers)
}

func (p *Problem) predictBy(m *model.Model, workers []NewWorker, added int) *Prediction {
	predicted := m.Capped(m.Predict(workers), workers)
	if predicted.Limit.Kind == model.NoLimit || math.IsInf(predicted.Rate, 0) || math.IsNaN(predicted.Rate+predicted.CrossWorker+predicted.CrossNode) {
		return nil
	}
	result := &Prediction{Rate: predicted.Rate, Measured: p.Topology.Costs != nil, CrossWorker: predicted.CrossWorker, CrossNode: predicted.CrossNode}
	result.Rough = result.Measured && p.Topology.Costs.Rough
	result.Starved = describeStarved(p.Topology, predicted)
	result.Limit = p.Topology.DescribeLimit(predicted.Limit, func(node int) string { return p.Nodes[node].Host })
	if added > 0 {
		result.UpperBound = max(result.Rate, m.UpperBound(p.mostCores(added)))
	}
	return result
}

// DescribeLimit words what saturates, and is empty if nothing does.
func (t *Topology) DescribeLimit(limit model.Limit, host func(node int) string) string {
	switch limit.Kind {
	case model.NodeCPU:
		return "the CPU of " + host(limit.Node)
	case model.Link:
		return "the network link of " + host(limit.Node)
	case model.Thread:
		return "the threads of " + t.NameOf(t.Components[limit.Component].ID)
	case model.Pending:
		return "topology.max.spout.pending"
	default:
		return ""
	}
}

// mostCores is the most CPU that the live workers and so many new ones could have.
func (p *Problem) mostCores(workers int) (cores float64) {
	own := p.summary().live
	offer := func(n int) float64 {
		return max(0, p.modelNode(n).Share(own[n]+min(workers, p.Nodes[n].FreeSlots)))
	}
	// The least of the best offers so far is on top.
	offers := make([]float64, workers)
	best := queue.New(offers, func(a, b float64) bool { return a < b })
	for n := range p.Nodes {
		node := &p.Nodes[n]
		switch {
		case len(own) > 0 && own[n] > 0:
			cores += offer(n)
		case node.FreeSlots == 0 || p.Settings.Packing == PackResources && node.Measured == nil && node.Free[CPU]/100 <= best.Top():
		default:
			best.Replace(max(best.Top(), offer(n)))
		}
	}
	for _, offer := range offers {
		cores += offer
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
	if p.Starved != "" {
		reasons = append(reasons, p.Starved)
	}
	if p.Rough {
		reasons = append(reasons, "That goes by Storm's own statistics, and is less exact than with the metrics plugin.")
	}
	if p.UpperBound > 0 {
		reasons = append(reasons, fmt.Sprintf("That rate is %.0f%% of an upper bound, %s: the best nodes for as many workers, with no tuple leaving one.",
			100*p.Rate/p.UpperBound, rate(p.UpperBound)))
	}
	return reasons
}
