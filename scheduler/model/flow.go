package model

// flow is the working memory for following tuples through the graph.
type flow struct {
	// in holds the tuples that each component takes in each worker, component by component.
	in []float64
	// fed is the sum of in over the sources.
	fed []float64
	// hottest holds, for each component, the tuples of its busiest executor if shuffles were even.
	hottest []float64
	// out, share and hops are per worker, for the stream being routed.
	out, share []float64
	hops       []hop
	// The rest are sums per node and rack.
	nodeOut, nodeShare, rackOut, rackShare []float64
}

// hop is how one stream's tuples reach and leave one worker.
type hop struct {
	local, sent, received, sentOffNode, receivedOffNode float64
}

// follow adds one source to the filling: an elastic spout's executors in one worker,
// or all input if worker is negative. Weight is the source's share of the input.
func (m *Model) follow(worker int, weight float64) {
	s := m.emit(worker, weight)
	for i := range m.streams {
		m.route(i)
		m.chargeStream(s, i)
	}
	m.chargeComponents(s)
}

// emit starts a source, with tuples only in its spouts.
func (m *Model) emit(worker int, weight float64) *source {
	f, workers := &m.flow, m.places.workers
	f.in, f.hottest = zeroed(f.in, len(m.graph.Components)*len(workers)), zeroed(f.hottest, len(m.graph.Components))
	for c, component := range m.graph.Components {
		if component.Input == 0 || component.Executors == 0 {
			continue
		}
		for w := range workers {
			if worker < 0 || w == worker {
				f.in[c*len(workers)+w] = component.Input * float64(workers[w].Counts[c]) / float64(component.Executors)
			}
		}
	}
	return m.filling.add(weight)
}

// route works out the hops of one stream.
func (m *Model) route(stream int) {
	f, p, s := &m.flow, &m.places, &m.streams[stream]
	n, routing := len(p.workers), s.Routing
	if s.Overflows && m.widened[s.To] {
		routing = Anywhere
	}
	f.out, f.share, f.hops = zeroed(f.out, n), zeroed(f.share, n), zeroed(f.hops, n)
	m.sendersAndReceivers(stream)
	f.nodeOut, f.nodeShare = zeroed(f.nodeOut, len(p.nodes)), zeroed(f.nodeShare, len(p.nodes))
	for w := range n {
		f.nodeShare[p.nodeOf[w]] += f.share[w]
		if (routing == Nearest || routing == WorkerFirst) && f.share[w] > 0 {
			f.hops[w].local, f.out[w] = f.out[w], 0
		}
	}
	if routing == Nearest {
		f.routeNearby(p)
	}
	f.routeAnywhere(p)
}

// sendersAndReceivers sets what each worker sends, and its share of what is spread over all receivers.
func (m *Model) sendersAndReceivers(stream int) {
	f, workers, s := &m.flow, m.places.workers, &m.streams[stream]
	from, to := f.in[s.From*len(workers):][:len(workers)], f.in[s.To*len(workers):][:len(workers)]
	if s.Routing == Reply {
		var emitted float64
		for _, tuples := range to {
			emitted += tuples
		}
		for w := 0; w < len(workers) && emitted > 0; w++ {
			f.out[w] = emitted * float64(workers[w].Counts[s.From]) / float64(m.graph.Components[s.From].Executors)
			f.share[w] = to[w] / emitted
		}
		return
	}
	skew, taken, each := m.skews[stream], 0, 1/float64(m.graph.Components[s.To].Executors)
	for w := range workers {
		f.out[w] = from[w] * s.OutPerIn
		switch count := workers[w].Counts[s.To]; {
		case skew == nil:
			f.share[w] = float64(count) * each
		case w < len(skew.live):
			f.share[w] = skew.live[w]
		default:
			f.share[w] = skew.upTo[taken+count] - skew.upTo[taken]
			taken += count
		}
	}
}

// routeNearby delivers what has a receiver on its node or in its rack, and leaves the rest in out.
func (f *flow) routeNearby(p *places) {
	f.rackOut, f.rackShare = zeroed(f.rackOut, len(p.rackNumbers)), zeroed(f.rackShare, len(p.rackNumbers))
	for w, share := range f.share {
		f.rackShare[p.rackOf[w]] += share
	}
	for w, out := range f.out {
		switch node, rack := p.nodeOf[w], p.rackOf[w]; {
		case f.nodeShare[node] > 0:
			f.nodeOut[node] += out
		case f.rackShare[rack] > 0:
			f.rackOut[rack] += out
			f.hops[w].sentOffNode = out
		default:
			continue
		}
		f.hops[w].sent, f.out[w] = out, 0
	}
	for w, share := range f.share {
		if node, rack := p.nodeOf[w], p.rackOf[w]; share > 0 {
			f.hops[w].receivedOffNode = f.rackOut[rack] * share / f.rackShare[rack]
			f.hops[w].received = f.hops[w].receivedOffNode + f.nodeOut[node]*share/f.nodeShare[node]
		}
	}
	clear(f.nodeOut)
}

func (f *flow) routeAnywhere(p *places) {
	var total float64
	for w, out := range f.out {
		total += out
		f.nodeOut[p.nodeOf[w]] += out
	}
	for w, out := range f.out {
		h, node, share := &f.hops[w], p.nodeOf[w], f.share[w]
		h.local += out * share
		h.sent += out * (1 - share)
		h.received += (total - out) * share
		h.sentOffNode += out * (1 - f.nodeShare[node])
		h.receivedOffNode += (total - f.nodeOut[node]) * share
	}
}

func (m *Model) chargeStream(source *source, stream int) {
	f, p, s := &m.flow, &m.places, &m.streams[stream]
	var total float64
	for w, h := range f.hops {
		node := p.nodeOf[w]
		source.cpu[node] += h.sent*s.SendSecs + h.received*s.ReceiveSecs
		source.sentBytes[node] += h.sentOffNode * s.Bytes
		source.receivedBytes[node] += h.receivedOffNode * s.Bytes
		// The sender's own thread serializes a tuple.
		source.threads[s.From*len(f.hops)+w] += h.sent * s.SendSecs
		total += h.local + h.sent
		if !s.loops {
			f.in[s.To*len(f.hops)+w] += h.local + h.received
		}
		if !s.Ack {
			source.tuples += h.local + h.sent
			source.crossWorker += h.sent
			source.crossNode += h.sentOffNode
		}
	}
	if skew := m.skews[stream]; skew != nil && !s.loops {
		f.hottest[s.To] += total * skew.hottest
	} else if !s.loops {
		f.hottest[s.To] += total / float64(m.graph.Components[s.To].Executors)
	}
}

func (m *Model) chargeComponents(source *source) {
	n := len(m.places.workers)
	for c, component := range m.graph.Components {
		busy := component.CPUSecs + component.BlockedSecs
		source.hottest[c] = m.flow.hottest[c] * busy
		for w, tuples := range m.flow.in[c*n:][:n] {
			source.cpu[m.places.nodeOf[w]] += tuples * component.CPUSecs
			source.threads[c*n+w] += tuples * busy
			m.flow.fed[c*n+w] += tuples
		}
	}
}
