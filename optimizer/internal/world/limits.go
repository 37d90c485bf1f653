package world

// queueTuples is topology.executor.receive.buffer.size: what is in flight when backpressure holds a spout back.
const queueTuples = 32768

// limit is the most that a topology can take from its source, and why. If it names no cause, that is the pending limit.
type limit struct {
	rate   float64
	thread *thread
	node   *node
	// sink is the position of a bolt, or zero.
	sink int
}

func (w *World) limitOf(t *topology) limit {
	// This is beyond any spout, and keeps a topology that costs nothing finite.
	const mostRate = 1e8
	least := limit{rate: mostRate}
	lower := func(l limit) {
		if l.rate < least.rate {
			least = l
		}
	}
	for _, th := range t.profile.threads {
		lower(limit{rate: 1 / (th.tuples * th.perTuple()), thread: th})
	}
	for _, n := range t.profile.nodes {
		lower(limit{rate: w.coresFor(t, n.node) / n.cpuSecs, node: n.node})
	}
	for c := 1; c < len(t.Components); c++ {
		if most := t.Components[c].MaxRate; most > 0 {
			lower(limit{rate: most / t.profile.tuples[c], sink: c})
		}
	}
	if t.Pending > 0 {
		lower(limit{rate: t.inFlight() / t.latencySecs(0)})
	}
	return least
}

// coresFor is what the other topologies leave of a node, or else an equal share.
func (w *World) coresFor(t *topology, n *node) float64 {
	free, users := n.Cores, 1.0
	for _, other := range w.topologies {
		if other != t && other.cores[n] > 0 {
			free, users = free-other.cores[n], users+1
		}
	}
	return max(free, n.Cores/users)
}

// inFlight is how many of the source's tuples are under way while the spout is held back.
func (t *topology) inFlight() float64 {
	if t.Pending == 0 {
		return queueTuples
	}
	return float64(t.Pending * t.readers())
}

// latencySecs follows the slowest path while the topology keeps up. Each executor is an M/D/1 queue.
func (t *topology) latencySecs(rate float64) float64 {
	// Beyond this the formula grows without bound, which a queue does not within a step.
	const mostBusy = 0.98
	path := make([]float64, len(t.Components))
	for _, th := range t.profile.threads {
		busy := min(mostBusy, rate*th.tuples*th.perTuple())
		path[th.component] += th.tuples / t.profile.tuples[th.component] * th.perTuple() * (1 + busy/(1-busy)/2)
	}
	longest := 0.0
	for c := range t.own() {
		before := 0.0
		for _, in := range t.Components[c].Inputs {
			before = max(before, path[t.position(in.From)])
		}
		path[c] += before
		longest = max(longest, path[c])
	}
	return longest + t.Delay.Seconds()
}

// waitsAt says whether tuples queue at the thread while the limit binds.
func (l limit) waitsAt(th *thread) bool {
	const nearly = 0.99
	switch {
	case th.component == 0:
		return false
	case l.thread != nil:
		return l.rate*th.tuples*th.perTuple() > nearly
	default:
		return th.node == l.node || th.component == l.sink
	}
}

// waitSecs is what a tuple waits inside execute, for a core or for the sink, while the limit binds.
// Threads take what time there is, so the wait grows until the busiest has none to spare.
func (l limit) waitSecs(t *topology) func(*thread) float64 {
	// Threads queue for a core in proportion to their need of it, and for a sink all alike.
	need := func(th *thread) float64 {
		switch {
		case l.thread != nil || !l.waitsAt(th):
			return 0
		case l.node != nil:
			return th.cpuPerTuple
		default:
			return 1
		}
	}
	factor, found := 0.0, false
	for _, th := range t.profile.threads {
		if need(th) > 0 && th.tuples > 0 {
			if spare := max(0, 1/(l.rate*th.tuples)-th.perTuple()) / need(th); !found || spare < factor {
				factor, found = spare, true
			}
		}
	}
	return func(th *thread) float64 { return factor * need(th) }
}
