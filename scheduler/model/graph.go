// Package model is the performance model: from a graph, what its tuples cost and where its
// executors run, it predicts the input rate that can be sustained, names what limits it, and gives the latency
// below it.
//
// It works on counts of executors per component per worker, never on pairs of executors.
package model

// Graph is a topology with its costs. Rates are in any unit, as long as Input and the costs agree on it.
type Graph struct {
	Components []Component
	Edges      []Edge
	// WorkerCPU is the cores that a worker uses whatever its load, and ExecutorCPU what each of its executors adds to that.
	WorkerCPU, ExecutorCPU float64
	// InFlight, unless zero, is the most tuples of the input that the pending limit lets be under way.
	InFlight float64
	// DelaySecs is the part of the latency that was measured, and that nothing else here explains.
	DelaySecs float64
	// Evenness is 0 where tuples come at random, and 1 where they come at a steady beat and so never queue.
	Evenness float64
}

// Component is a spout, a bolt or the ackers.
type Component struct {
	ID        string
	Executors int
	// Input is the tuples a second that the component takes from outside, at a rate of one.
	Input float64
	// Elastic input is not tied to an executor: where one is held back, the others take more.
	Elastic bool
	// CPUSecs and BlockedSecs are per tuple.
	CPUSecs     float64
	BlockedSecs float64
	// HeldSecs is how long a tuple rests there without taking any time of its threads, as in a window.
	HeldSecs float64
	// Cores is the most that one executor can use, or the tuples that it can work on at once. Zero means one.
	Cores float64
}

// Routing is how Storm spreads a stream over its receivers.
type Routing int

const (
	// Anywhere ignores placement, as a keyed grouping does.
	Anywhere Routing = iota
	// WorkerFirst stays in the worker if a receiver is there, and goes anywhere otherwise.
	WorkerFirst
	// Nearest goes to the first that has a receiver of: the worker, its node, its rack, the cluster.
	Nearest
	// Reply answers each tuple that the receiving spout emitted, where it emitted it.
	Reply
)

// Edge is a stream between two components, by their positions.
type Edge struct {
	From, To int
	Routing  Routing
	// Overflows means that a stream routed Nearest can fill its receivers' queues, and then goes anywhere.
	Overflows bool
	// OutPerIn is the tuples delivered for each tuple that From takes in.
	OutPerIn float64
	// Shares holds each receiving executor's share of a stream routed Anywhere. Nil means equal shares.
	Shares []float64
	// SendSecs and ReceiveSecs are the CPU time of a tuple that leaves its worker.
	SendSecs, ReceiveSecs float64
	Bytes                 float64
	// Ack marks Storm's own messages, which load the cluster but do not count as traffic.
	Ack bool
}

// Stream is an edge with its volume.
type Stream struct {
	Edge
	// Tuples is what it carries a second, at a rate of one.
	Tuples float64
	// loops marks an edge that closes a cycle. Its tuples are delivered but cause no more work,
	// because how often they go round is unknown.
	loops bool
}

// Streams returns the edges, senders before their receivers, and the tuples a second that each
// component takes in at a rate of one. Edges from or to a component without executors are left out.
func (g *Graph) Streams() (streams []Stream, tuplesIn []float64) {
	outgoing := make([][]int, len(g.Components))
	for i, e := range g.Edges {
		if g.Components[e.From].Executors > 0 && g.Components[e.To].Executors > 0 {
			outgoing[e.From] = append(outgoing[e.From], i)
		}
	}
	order, loops := g.order(outgoing)
	tuplesIn = make([]float64, len(g.Components))
	for c, component := range g.Components {
		if component.Executors > 0 {
			tuplesIn[c] = component.Input
		}
	}
	for _, c := range order {
		for _, i := range outgoing[c] {
			s := Stream{Edge: g.Edges[i], Tuples: tuplesIn[c] * g.Edges[i].OutPerIn, loops: loops[i]}
			if s.Routing == Reply {
				s.Tuples = tuplesIn[s.To]
			}
			if !s.loops {
				tuplesIn[s.To] += s.Tuples
			}
			streams = append(streams, s)
		}
	}
	return streams, tuplesIn
}

// order sorts the components topologically, walking from the sources, and marks the edges that point back.
func (g *Graph) order(outgoing [][]int) (order []int, loops []bool) {
	const unseen, open, closed = 0, 1, 2
	state := make([]int, len(g.Components))
	order, loops = make([]int, len(g.Components)), make([]bool, len(g.Edges))
	next := len(order)
	var visit func(c int)
	visit = func(c int) {
		state[c] = open
		for _, i := range outgoing[c] {
			switch e := g.Edges[i]; {
			case e.Routing == Reply || state[e.To] == open:
				loops[i] = true
			case state[e.To] == unseen:
				visit(e.To)
			}
		}
		state[c] = closed
		next--
		order[next] = c
	}
	for _, sourcesOnly := range []bool{true, false} {
		for c := range g.Components {
			if state[c] == unseen && (!sourcesOnly || g.Components[c].Input > 0) {
				visit(c)
			}
		}
	}
	return order, loops
}
