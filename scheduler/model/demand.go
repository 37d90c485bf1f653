package model

// Demand is what a worker takes of its node for each tuple a second of input. Bytes are those to and from other workers.
type Demand struct{ CPUSecs, SentBytes, ReceivedBytes float64 }

// Demands has one for each of the workers, if every spout executor has the same input. Their nodes are ignored, so that it
// still holds after a worker has moved.
func Demands(g *Graph, workers []LiveWorker) []Demand {
	apart := make([]LiveWorker, len(workers))
	for w := range workers {
		apart[w] = LiveWorker{Node: w, Executors: workers[w].Executors}
	}
	m := New(g, apart, func(int) Node { return Node{} })
	m.places.arrange(m, nil)
	m.reset()
	m.follow(-1, 1)
	demands, all := make([]Demand, len(workers)), &m.filling.sources[0]
	for w := range demands {
		demands[w] = Demand{CPUSecs: all.cpu[w], SentBytes: all.sentBytes[w], ReceivedBytes: all.receivedBytes[w]}
	}
	return demands
}
