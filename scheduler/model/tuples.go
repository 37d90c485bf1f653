package model

// Tuples is what one worker handles in a second at a rate of one. It follows from routing alone, whatever tuples cost.
type Tuples struct {
	// In is what each component takes in there.
	In []float64
	// Sent and Received are the tuples to and from other workers, acks aside.
	Sent, Received float64
}

// Tuples has one for each live worker, and then for each of these that is not empty. Every spout executor has the same input.
func (m *Model) Tuples(workers []Worker) []Tuples {
	m.places.arrange(m, workers)
	m.reset()
	n := len(m.places.workers)
	all := make([]Tuples, n)
	source := m.emit(-1, 1)
	for i := range m.streams {
		m.route(i)
		m.chargeStream(source, i)
		for w := 0; w < n && !m.streams[i].Ack; w++ {
			all[w].Sent += m.flow.hops[w].sent
			all[w].Received += m.flow.hops[w].received
		}
	}
	for w := range all {
		all[w].In = make([]float64, len(m.graph.Components))
		for c := range all[w].In {
			all[w].In[c] = m.flow.in[c*n+w]
		}
	}
	return all
}
