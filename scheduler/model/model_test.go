package model_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/scheduler/model"
)

// pair is a spout that takes 1 ms for a tuple and a bolt that takes 3 ms. A hop costs 2 ms to send and 1 ms to receive.
func pair(routing model.Routing, spouts, bolts int) *model.Graph {
	return &model.Graph{
		Components: []model.Component{{Executors: spouts, Input: 1, CPUSecs: 0.001}, {Executors: bolts, CPUSecs: 0.003}},
		Edges:      []model.Edge{{From: 0, To: 1, Routing: routing, OutPerIn: 1, SendSecs: 0.002, ReceiveSecs: 0.001, Bytes: 1000}},
	}
}

func on(node int, counts ...int) model.Worker { return model.Worker{Node: node, Counts: counts} }

func predict(g *model.Graph, nodes []model.Node, workers ...model.Worker) model.Prediction {
	return model.New(g, nil, func(n int) model.Node { return nodes[n] }).Predict(workers)
}

var oneCoreEach = []model.Node{{Cores: 1}, {Cores: 1}}

func TestShuffleStaysInItsWorkerAndAKeyedStreamDoesNot(t *testing.T) {
	local := predict(pair(model.Nearest, 2, 2), oneCoreEach, on(0, 1, 1), on(1, 1, 1))
	assert.InDelta(t, 2/0.004, local.Rate, 1e-6)
	assert.Zero(t, local.CrossWorker)

	keyed := predict(pair(model.Anywhere, 2, 2), oneCoreEach, on(0, 1, 1), on(1, 1, 1))
	assert.InDelta(t, 2/(0.004+0.003/2), keyed.Rate, 1e-6)
	assert.InDelta(t, 0.5, keyed.CrossNode, 1e-9)
}

func TestShuffleWidensToTheNodeAndThenTheRack(t *testing.T) {
	nodes := []model.Node{{Cores: 9, Rack: "a"}, {Cores: 0.3, Rack: "a"}, {Cores: 9, Rack: "b"}}
	sameNode := predict(pair(model.Nearest, 1, 2), nodes, on(0, 1, 0), on(0, 0, 1), on(1, 0, 1))
	assert.InDelta(t, 1, sameNode.CrossWorker, 1e-9)
	assert.Zero(t, sameNode.CrossNode)

	sameRack := predict(pair(model.Nearest, 1, 2), nodes, on(0, 1, 0), on(1, 0, 1), on(2, 0, 1))
	assert.InDelta(t, 0.3/0.004, sameRack.Rate, 1e-6)
	assert.Equal(t, model.Limit{Kind: model.NodeCPU, Node: 1}, sameRack.Limit)
}

func TestBlockedTimeSaturatesAThreadAndNoCPU(t *testing.T) {
	g := pair(model.Nearest, 1, 2)
	g.Components[1].BlockedSecs = 0.097
	p := predict(g, oneCoreEach, on(0, 1, 2))
	assert.InDelta(t, 20, p.Rate, 1e-6)
	assert.Equal(t, model.Limit{Kind: model.Thread, Component: 1}, p.Limit)
}

func TestHottestKeyLimitsTheRate(t *testing.T) {
	g := pair(model.Anywhere, 1, 2)
	g.Edges[0].Shares = []float64{0.9, 0.1}
	assert.InDelta(t, 1/(0.9*0.003), predict(g, []model.Node{{Cores: 8}}, on(0, 1, 2)).Rate, 1e-6)
}

func TestLinkCanBeTheLimit(t *testing.T) {
	p := predict(pair(model.Anywhere, 1, 1), []model.Node{{Cores: 1}, {Cores: 1, LinkBytesPerSec: 50_000}}, on(0, 1, 0), on(1, 0, 1))
	assert.InDelta(t, 50, p.Rate, 1e-6)
	assert.Equal(t, model.Limit{Kind: model.Link, Node: 1}, p.Limit)
}

func TestNeighboursAndWorkersOwnOverheadTakeCPU(t *testing.T) {
	g := pair(model.Nearest, 1, 1)
	g.WorkerCPU = 0.1
	assert.InDelta(t, (2.0/4-0.1)/0.004, predict(g, []model.Node{{Cores: 2, Neighbours: 3}}, on(0, 1, 1)).Rate, 1e-6)
}

func TestSlowNodeHoldsBackPartitionedInputButNotElasticInput(t *testing.T) {
	g, nodes := pair(model.Nearest, 2, 2), []model.Node{{Cores: 0.2}, {Cores: 1}}
	assert.InDelta(t, 2*0.2/0.004, predict(g, nodes, on(0, 1, 1), on(1, 1, 1)).Rate, 1e-6)
	g.Components[0].Elastic = true
	assert.InDelta(t, 1.2/0.004, predict(g, nodes, on(0, 1, 1), on(1, 1, 1)).Rate, 1e-6)
}

func TestAcksLoadTheClusterButAreNotTraffic(t *testing.T) {
	g := pair(model.Nearest, 1, 1)
	g.Components = append(g.Components, model.Component{Executors: 1})
	g.Edges = append(g.Edges, model.Edge{From: 1, To: 2, OutPerIn: 1, SendSecs: 0.001, Ack: true},
		model.Edge{From: 2, To: 0, Routing: model.Reply, ReceiveSecs: 0.003, Ack: true})
	p := predict(g, oneCoreEach, on(0, 1, 1, 0), on(1, 0, 0, 1))
	assert.InDelta(t, 1/0.008, p.Rate, 1e-6)
	assert.Zero(t, p.CrossWorker)
}

func TestCycleIsFollowedOnce(t *testing.T) {
	g := pair(model.Nearest, 1, 1)
	g.Edges = append(g.Edges, model.Edge{From: 1, To: 1, OutPerIn: 1})
	assert.InDelta(t, 1/0.004, predict(g, oneCoreEach, on(0, 1, 1)).Rate, 1e-6)
}

func TestLiveWorkersArePartOfEveryPrediction(t *testing.T) {
	g := pair(model.Anywhere, 2, 2)
	m := model.New(g, []model.LiveWorker{{Node: 0, Executors: [][]int{{0}, {1}}}}, func(n int) model.Node { return oneCoreEach[n] })
	p := m.Predict([]model.Worker{on(1, 1, 1)})
	assert.Equal(t, predict(g, oneCoreEach, on(0, 1, 1), on(1, 1, 1)), p)
	assert.InDelta(t, 2/0.004, m.UpperBound(2), 1e-6)
}
