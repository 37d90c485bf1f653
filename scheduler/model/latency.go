package model

import "math"

const (
	// By default an idle executor parks for about 0.06 ms at a time, and the thread that sends to other workers sleeps
	// for 1 ms. A tuple waits for half of each, and a little for the network.
	localHopSecs, remoteHopSecs = 0.03e-3, 0.6e-3
	// mostBusy keeps a queue finite. Beyond it, how long one gets depends on how long the load lasts.
	mostBusy = 0.98
	// tupleBytes is about what Storm's own objects add to a tuple in the heap, with its place in a queue and its
	// anchors.
	tupleBytes = 300
)

// Capped is the prediction under the pending limit: by Little's law, no more tuples a second than are in flight,
// divided by the time that one takes alone. Placement leaves that out, as it would hide every difference above it.
func (m *Model) Capped(p Prediction, workers []Worker) Prediction {
	if m.graph.InFlight == 0 {
		return p
	}
	most := m.graph.InFlight / m.latencySecs(workers, 0)
	if most < p.Rate {
		p.Rate, p.Limit = most, Limit{Kind: Pending}
	}
	return p
}

// LatencySecs is the mean complete latency while so many tuples a second are offered. Beyond what can be sustained
// it is that of all that the pending limit lets in, and infinite without one.
func (m *Model) LatencySecs(workers []Worker, rate float64) float64 {
	most, inFlight := m.Capped(m.Predict(workers), workers).Rate, m.graph.InFlight
	if inFlight == 0 {
		inFlight = math.Inf(1)
	}
	if rate >= most {
		return inFlight / most
	}
	return min(m.latencySecs(workers, rate), inFlight/rate)
}

// latencySecs follows the slowest path. As Storm does, it counts from when an acker hears of the tuple.
func (m *Model) latencySecs(workers []Worker, rate float64) float64 {
	m.places.arrange(m, workers)
	m.reset()
	source, hops := m.emit(-1, 1), make([]float64, len(m.streams))
	for i := range m.streams {
		m.route(i)
		m.chargeStream(source, i)
		hops[i] = m.hopSecs(i)
	}
	m.chargeComponents(source)
	// after is the time from when a component has done with a tuple until the tuple's tree is complete.
	after, told := make([]float64, len(m.graph.Components)), make([]float64, len(m.graph.Components))
	for i := len(m.streams) - 1; i >= 0; i-- {
		s := &m.streams[i]
		switch {
		case s.loops || s.Tuples == 0:
		case s.Ack:
			told[s.From] = hops[i]
			after[s.From] = max(after[s.From], min(1, s.OutPerIn)*hops[i])
		default:
			rest := hops[i] + m.staySecs(source, s, rate) + after[s.To]
			after[s.From] = max(after[s.From], min(1, s.OutPerIn)*rest)
		}
	}
	var secs float64
	for c, component := range m.graph.Components {
		if component.Input > 0 {
			secs = max(secs, after[c]-told[c])
		}
	}
	return max(localHopSecs, secs) + m.graph.DelaySecs
}

// hopSecs is for the stream that was just routed. Of several tuples, one that leaves the worker holds up the tree.
func (m *Model) hopSecs(stream int) float64 {
	var local, all float64
	for _, h := range m.flow.hops {
		local, all = local+h.local, all+h.local+h.sent
	}
	if all == 0 {
		return 0
	}
	return localHopSecs + remoteHopSecs*(1-math.Pow(local/all, max(1, m.streams[stream].OutPerIn)))
}

// staySecs is the mean time that what one tuple sends on the stream spends in the receiver.
func (m *Model) staySecs(source *source, s *Stream, rate float64) (secs float64) {
	c, p := &m.graph.Components[s.To], &m.places
	n, threads := len(p.workers), max(1, c.Cores)
	// Tuples that are sent together queue behind each other.
	together := max(1, s.OutPerIn/float64(c.Executors)/threads)
	var tuples, queued float64
	for w, in := range m.flow.in[s.To*n:][:n] {
		if in == 0 {
			continue
		}
		node := p.nodeOf[w]
		service := c.BlockedSecs + c.CPUSecs*stretch(rate*source.cpu[node], m.filling.room.cpu[node])
		busy := rate * in * service / float64(p.workers[w].Counts[s.To]) / threads
		receivers := c.Executors
		if s.StaysNearby() {
			receivers = p.workers[w].Counts[s.To]
		}
		tuples, secs = tuples+in, secs+in*service*together
		queued += in * service * waits(busy, threads) * m.randomness(receivers)
	}
	if tuples == 0 {
		return 0
	}
	// A hot executor's queue can outweigh all the others'.
	hottest := source.hottest[s.To]
	hot := m.flow.hottest[s.To] * (c.CPUSecs + c.BlockedSecs) * waits(rate*hottest/threads, threads)
	return c.HeldSecs + (secs+max(queued, hot*m.randomness(c.Executors)))/tuples
}

// randomness scales a queue, by Kingman's formula. Even a steady beat gets random by being dealt to several receivers.
func (m *Model) randomness(receivers int) float64 {
	return 1 - m.graph.Evenness/float64(max(1, receivers))
}

// stretch is how many times as long work takes where threads share so many cores, of which so many are in use.
func stretch(used, cores float64) float64 {
	return 1 / (1 - math.Pow(min(mostBusy, used/cores), max(1, cores))) / min(1, cores)
}

// waits is the time in a queue, in service times, before so many threads that take equally long for each tuple,
// with tuples that come at random: Sakasegawa's approximation, which for one thread is exact.
func waits(busy, threads float64) float64 {
	busy = min(mostBusy, busy)
	return math.Pow(busy, math.Sqrt(2*(threads+1))-1) / (threads * (1 - busy)) / 2
}

// HeapBytesPerTuple is the heap that a tuple of the input takes while it waits where it has become largest.
func (g *Graph) HeapBytesPerTuple() (bytes float64) {
	streams, _ := g.Streams()
	for _, s := range streams {
		if !s.Ack {
			bytes = max(bytes, s.Tuples*(s.Bytes+tupleBytes))
		}
	}
	return bytes
}
