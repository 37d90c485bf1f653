package model

import (
	"cmp"
	"math"
	"slices"
)

// Node is what a supervisor offers to the topology.
type Node struct {
	Rack string
	// Cores are shared equally among the topology's workers there and the Neighbours, which are other topologies'.
	Cores      float64
	Neighbours int
	// NeighbourSize makes each neighbour count for so many of the topology's workers. Zero means one.
	NeighbourSize float64
	// LinkBytesPerSec limits each direction of the node's network link. Zero means no limit.
	LinkBytesPerSec float64
}

// Share is the cores that so many of the topology's workers have there between them.
func (n Node) Share(workers int) float64 {
	if workers == 0 {
		return 0
	}
	own := float64(workers)
	return n.Cores * own / (own + float64(n.Neighbours)*cmp.Or(n.NeighbourSize, 1))
}

// Worker is a worker to predict for. Workers receive the executors that no live worker has in order.
type Worker struct {
	Node int
	// Counts holds the executors of each component.
	Counts []int
}

// Total is the executors of all components.
func Total(counts []int) (executors int) {
	for _, n := range counts {
		executors += n
	}
	return executors
}

// LiveWorker is a worker that is part of every prediction.
type LiveWorker struct {
	Node int
	// Executors holds, for each component, the positions of the worker's executors among the component's.
	Executors [][]int
}

// Model predicts for one graph. It reuses its memory, so it serves one goroutine at a time.
type Model struct {
	graph    *Graph
	streams  []Stream
	tuplesIn []float64
	// skews holds, for each stream with unequal shares, how they fall on workers.
	skews []*skew
	// elastic is the only source if its executors run at their own pace, and -1 otherwise.
	elastic int
	// nearby marks the components that get tuples only from senders close to them.
	nearby []bool
	// widened marks the components whose shuffles have overflowed, during one prediction.
	widened []bool
	live    []Worker
	node    func(int) Node
	places  places
	flow    flow
	filling filling
}

// New prepares a model. It asks node about each node that a worker names.
func New(g *Graph, live []LiveWorker, node func(int) Node) *Model {
	m := &Model{graph: g, node: node, elastic: -1}
	m.streams, m.tuplesIn = g.Streams()
	m.nearby, m.widened = fedNearby(g, m.streams), make([]bool, len(g.Components))
	for _, w := range live {
		counts := make([]int, len(g.Components))
		for c, executors := range w.Executors {
			counts[c] = len(executors)
		}
		m.live = append(m.live, Worker{Node: w.Node, Counts: counts})
	}
	m.skews = make([]*skew, len(m.streams))
	for i, s := range m.streams {
		if s.Shares != nil {
			m.skews[i] = newSkew(s.Edge, live)
		}
	}
	sources := 0
	for c, component := range g.Components {
		if component.Input > 0 && component.Executors > 0 {
			sources++
			if m.elastic = -1; sources == 1 && component.Elastic && component.Executors <= mostElasticExecutors {
				m.elastic = c
			}
		}
	}
	return m
}

// mostElasticExecutors bounds the work of a prediction, which follows the tuples of each elastic worker separately.
const mostElasticExecutors = 16

// Streams is the graph's edges with their volumes.
func (m *Model) Streams() []Stream { return m.streams }

// WithFreeHops is the same model, but a tuple that leaves its worker costs no CPU.
func (m *Model) WithFreeHops() *Model {
	return m.withHops(func(s *Stream) { s.SendSecs, s.ReceiveSecs = 0, 0 })
}

// WithDearKeyedHops is the same model, but it takes twice the CPU to send and receive a tuple that has no choice of worker. Acks stay as they are.
func (m *Model) WithDearKeyedHops() *Model {
	return m.withHops(func(s *Stream) {
		if !s.Ack && !s.StaysNearby() {
			s.SendSecs, s.ReceiveSecs = 2*s.SendSecs, 2*s.ReceiveSecs
		}
	})
}

func (m *Model) withHops(reprice func(*Stream)) *Model {
	other := m.variant()
	other.streams = slices.Clone(m.streams)
	for i := range other.streams {
		reprice(&other.streams[i])
	}
	return other
}

// WithEvenInput is the same model, but only nodes limit it, and every spout executor has the same input. Its rate says how
// evenly the nodes are loaded while the topology keeps up.
func (m *Model) WithEvenInput() *Model {
	graph := *m.graph
	graph.Components = slices.Clone(graph.Components)
	for c := range graph.Components {
		graph.Components[c].Cores = math.MaxFloat32
	}
	even := m.variant()
	even.graph, even.elastic = &graph, -1
	return even
}

// variant is a copy with working memory of its own.
func (m *Model) variant() *Model {
	v := *m
	v.places, v.flow, v.filling, v.widened = places{}, flow{}, filling{}, make([]bool, len(m.widened))
	return &v
}

// Size is about the number of steps that a prediction for so many more workers takes.
func (m *Model) Size(workers int) int {
	workers += len(m.live)
	size := workers * (len(m.streams) + len(m.graph.Components))
	if m.elastic >= 0 {
		size *= min(workers, m.graph.Components[m.elastic].Executors)
	}
	return size
}

// LimitKind is a kind of thing that saturates.
type LimitKind string

// What can limit a rate.
const (
	NoLimit LimitKind = ""
	NodeCPU LimitKind = "cpu"
	Link    LimitKind = "link"
	Thread  LimitKind = "thread"
	Pending LimitKind = "pending"
)

// Limit is what saturates: a Node's CPU or link, or a thread of a Component.
type Limit struct {
	Kind      LimitKind
	Node      int
	Component int
}

// Prediction is what a placement can sustain. Rate is infinite if nothing has a cost.
type Prediction struct {
	Rate  float64
	Limit Limit
	// CrossWorker and CrossNode are the shares of tuples, acks aside, that leave their worker and their node.
	CrossWorker, CrossNode float64
	// Starved is the component that has the largest share of its executors out of its senders' reach.
	Starved Starved
	// Overflows means that the rate is reached only with full queues, which send a shuffle out of its worker.
	Overflows bool
}

// Predict judges the live workers together with these. Between them they must hold every executor.
func (m *Model) Predict(workers []Worker) Prediction {
	m.places.arrange(m, workers)
	p := m.predict()
	p.Starved = m.starved()
	return m.overflow(p)
}

func (m *Model) predict() Prediction {
	m.reset()
	if m.elastic < 0 {
		m.follow(-1, 1)
	} else {
		executors := float64(m.graph.Components[m.elastic].Executors)
		for w, worker := range m.places.workers {
			if n := worker.Counts[m.elastic]; n > 0 {
				m.follow(w, float64(n)/executors)
			}
		}
	}
	return m.filling.fill(m)
}

func (m *Model) reset() {
	m.filling.reset(m)
	m.flow.fed = zeroed(m.flow.fed, len(m.graph.Components)*len(m.places.workers))
}

// UpperBound is a rate that no placement on so many cores exceeds: that of work divided
// at will, with no tuple leaving its worker.
func (m *Model) UpperBound(cores float64) float64 {
	var work, busiestThread float64
	for c, component := range m.graph.Components {
		if component.Executors > 0 {
			work += m.tuplesIn[c] * component.CPUSecs
			perExecutor := m.tuplesIn[c] / float64(component.Executors)
			busiestThread = max(busiestThread, perExecutor*(component.CPUSecs+component.BlockedSecs)/max(1, component.Cores))
		}
	}
	return 1 / max(work/max(cores, leastCores), busiestThread)
}

// skew is a stream's unequal shares, summed so that a worker's share takes one subtraction.
type skew struct {
	live []float64
	// upTo[i] is the share of the first i executors that no live worker has.
	upTo    []float64
	hottest float64
}

func newSkew(e Edge, live []LiveWorker) *skew {
	s := &skew{live: make([]float64, len(live)), upTo: []float64{0}}
	taken := make([]bool, len(e.Shares))
	for w := range live {
		for _, executor := range live[w].Executors[e.To] {
			s.live[w] += e.Shares[executor]
			taken[executor] = true
		}
	}
	for executor, share := range e.Shares {
		s.hottest = max(s.hottest, share)
		if !taken[executor] {
			s.upTo = append(s.upTo, s.upTo[len(s.upTo)-1]+share)
		}
	}
	return s
}

// zeroed returns n zeros, in the slice's memory if that is large enough.
func zeroed[T float64 | hop](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	s = s[:n]
	clear(s)
	return s
}
