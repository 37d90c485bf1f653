package scheduler

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/scheduler/model"
)

// Without known costs, a hop is priced against the average tuple of a topology whose executors all have Storm's default request.
const (
	defaultExecutorCores = 0.1
	// Most of a hop is serializing, and an ack is only a few numbers. Together these make a word count
	// 1.8 times as dear across two workers as in one, as the throughput benchmark shows it to be.
	sendShare, receiveShare, ackShare = 1.0, 0.6, 0.7
	// An idle worker polls its queues and sends heartbeats.
	declaredWorkerCores = 0.01
)

// Graph is the topology as the performance model sees it. With Costs, a rate is in tuples a second.
// Without, it is a multiple of the declared load: that at which executors use the CPU that they
// request, should every tuple leave its worker.
func (t *Topology) Graph() *model.Graph {
	g := &model.Graph{Components: make([]model.Component, len(t.Components))}
	position := make(map[string]int, len(t.Components))
	var input float64
	for c := range t.Components {
		component := &t.Components[c]
		position[component.ID] = c
		g.Components[c] = model.Component{ID: component.ID, Executors: len(component.Executors), Elastic: !t.Settings.PartitionedInput}
		if component.Kind == Spout && len(component.Executors) > 0 {
			g.Components[c].Input = float64(len(component.Executors))
			if t.Costs != nil {
				g.Components[c].Input = cmp.Or(t.Costs.Components[component.ID].InputWeight, g.Components[c].Input)
			}
			input += g.Components[c].Input
		}
	}
	var groupings []Grouping
	for c := range t.Components {
		g.Components[c].Input /= cmp.Or(input, 1)
		for _, in := range t.Components[c].Inputs {
			from, known := position[in.From]
			if known && t.Components[c].Kind != System && t.Components[from].Kind != System &&
				!IsStormsStream(in.Stream) {
				g.Edges, groupings = append(g.Edges, t.edge(from, c, in)), append(groupings, in.Grouping)
			}
		}
	}
	if acker, ok := position[AckerID]; ok {
		g.Edges = append(g.Edges, t.ackEdges(acker)...)
	}
	if t.Costs != nil {
		t.priceByCosts(g)
	} else {
		t.priceByRequests(g)
	}
	t.routeShuffles(g, groupings)
	return g
}

func (t *Topology) edge(from, to int, in Input) model.Edge {
	receiver := &t.Components[to]
	cost := t.Costs.stream(in, receiver.ID)
	e := model.Edge{From: from, To: to, OutPerIn: cost.OutPerIn, Bytes: cost.Bytes}
	tasks := receiver.Tasks()
	switch {
	case in.Grouping == Shuffle && !t.Settings.UniformShuffle || in.Grouping == LocalOrShuffle:
		// Where those go depends on the whole graph.
	case in.Grouping == All:
		e.OutPerIn *= float64(tasks)
	case in.Grouping == Global && tasks > 0:
		e.Shares = make([]float64, len(receiver.Executors))
		e.Shares[0] = 1
	case len(cost.TaskShares) == tasks:
		e.Shares = executorShares(receiver.Executors, cost.TaskShares)
	}
	return e
}

func executorShares(executors []Executor, taskShares []float64) []float64 {
	var total float64
	for _, share := range taskShares {
		total += share
	}
	if total == 0 {
		return nil
	}
	shares := make([]float64, len(executors))
	for i, e := range executors {
		for _, share := range taskShares[:e.Tasks()] {
			shares[i] += share / total
		}
		taskShares = taskShares[e.Tasks():]
	}
	return shares
}

// ackEdges holds one message to an acker for each tuple that a spout emits or a bolt executes, and the spouts' answers.
// Costs may say otherwise, in a stream to the ackers that has no name.
func (t *Topology) ackEdges(acker int) (edges []model.Edge) {
	for c := range t.Components {
		if t.Components[c].Kind == System {
			continue
		}
		cost := t.Costs.stream(Input{From: t.Components[c].ID}, AckerID)
		edges = append(edges, model.Edge{From: c, To: acker, OutPerIn: cost.OutPerIn, Bytes: cost.Bytes, Ack: true})
		if t.Components[c].Kind == Spout && cost.OutPerIn > 0 {
			edges = append(edges, model.Edge{From: acker, To: c, Routing: model.Reply, Ack: true})
		}
	}
	return slices.DeleteFunc(edges, func(e model.Edge) bool { return e.From == e.To })
}

func (t *Topology) priceByCosts(g *model.Graph) {
	const micro = 1e-6
	c := t.Costs
	g.InFlight, g.DelaySecs, g.Evenness = t.InFlight(), c.DelayMicros*micro, min(1, c.Evenness)
	g.WorkerCPU, g.ExecutorCPU = c.WorkerCPUPercent/100, c.ExecutorCPUPercent/100
	for i := range g.Components {
		cost := c.Components[g.Components[i].ID]
		g.Components[i].CPUSecs, g.Components[i].BlockedSecs = cost.CPUMicros*micro, cost.BlockedMicros*micro
		g.Components[i].HeldSecs, g.Components[i].Cores = cost.HeldMicros*micro, cost.Concurrency
		if own := &t.Components[i]; cost.Concurrency > 0 && t.feedsEveryTask(own) {
			g.Components[i].Cores *= float64(own.Tasks()) / float64(max(1, len(own.Executors)))
		}
	}
	for i := range g.Edges {
		e := &g.Edges[i]
		bySize := c.MicrosPerKB * e.Bytes / 1024
		e.SendSecs, e.ReceiveSecs = (c.SendMicros+bySize)*micro, (c.ReceiveMicros+bySize)*micro
	}
}

func (t *Topology) priceByRequests(g *model.Graph) {
	streams, tuplesIn := g.Streams()
	var executors, tuples, requested, hops float64
	for c := range t.Components {
		n := float64(len(t.Components[c].Executors))
		requested += n * t.Components[c].Request.CPUPercent / 100
		if t.Components[c].Kind != System {
			executors, tuples = executors+n, tuples+tuplesIn[c]
		}
	}
	if tuples == 0 || requested == 0 {
		return
	}
	hop := func(e model.Edge) float64 {
		if e.Ack {
			return ackShare * defaultExecutorCores * executors / tuples
		}
		return defaultExecutorCores * executors / tuples
	}
	for _, s := range streams {
		hops += s.Tuples * hop(s.Edge) * (sendShare + receiveShare)
	}
	scale := requested / (requested + hops)
	g.WorkerCPU = declaredWorkerCores
	for c := range g.Components {
		if component := &g.Components[c]; tuplesIn[c] > 0 {
			component.Cores = t.Components[c].Request.CPUPercent / 100
			component.CPUSecs = scale * component.Cores * float64(component.Executors) / tuplesIn[c]
		}
	}
	for i := range g.Edges {
		e := &g.Edges[i]
		e.SendSecs, e.ReceiveSecs = scale*sendShare*hop(*e), scale*receiveShare*hop(*e)
	}
}
