package model

import "math"

// loads holds one figure for everything that can saturate. The named slices are parts of all.
type loads struct {
	all []float64
	// cpu, sentBytes and receivedBytes are per node, threads per component and worker, hottest per component.
	cpu, sentBytes, receivedBytes, threads, hottest []float64
}

func (l *loads) reset(nodes, components, workers int) {
	l.all = zeroed(l.all, 3*nodes+components*(workers+1))
	l.cpu, l.sentBytes, l.receivedBytes = l.all[:nodes], l.all[nodes:2*nodes], l.all[2*nodes:3*nodes]
	l.threads, l.hottest = l.all[3*nodes:][:components*workers], l.all[3*nodes+components*workers:]
}

// source is a part of the input that has a pace of its own, with what it causes at a rate of one.
type source struct {
	loads
	weight                         float64
	tuples, crossWorker, crossNode float64
	stopped                        bool
}

// filling raises all sources together. One stops when something that it loads saturates, and the others go on.
type filling struct {
	sources                    []source
	room                       loads
	nodes, components, workers int
}

func (f *filling) reset(m *Model) {
	p := &m.places
	f.sources, f.nodes, f.components, f.workers = f.sources[:0], len(p.nodes), len(m.graph.Components), len(p.workers)
	f.room.reset(f.nodes, f.components, f.workers)
	for n := range p.nodes {
		link := p.nodes[n].LinkBytesPerSec
		if link == 0 {
			link = math.Inf(1)
		}
		f.room.cpu[n], f.room.sentBytes[n], f.room.receivedBytes[n] = p.nodes[n].coresLeft(m.graph), link, link
	}
	for c, component := range m.graph.Components {
		f.room.hottest[c] = max(1, component.Cores)
		for w := range p.workers {
			f.room.threads[c*f.workers+w] = f.room.hottest[c] * float64(p.workers[w].Counts[c])
		}
	}
}

func (f *filling) add(weight float64) *source {
	if len(f.sources) < cap(f.sources) {
		f.sources = f.sources[:len(f.sources)+1]
	} else {
		f.sources = append(f.sources, source{})
	}
	s := &f.sources[len(f.sources)-1]
	*s = source{loads: s.loads, weight: weight}
	s.reset(f.nodes, f.components, f.workers)
	return s
}

// negligible is a load that is only the rounding of a difference.
const negligible = 1e-15

func (f *filling) fill(m *Model) Prediction {
	var p Prediction
	var level, tuples, mostStopped float64
	for running := len(f.sources); running > 0; {
		rise, saturated := f.rise()
		level += rise
		// Traffic is weighted by pace, unless nothing limits that.
		pace, stopped := min(level, math.MaxFloat32), 0.0
		for i := range f.sources {
			if s := &f.sources[i]; !s.stopped && (saturated < 0 || s.all[saturated] > negligible) {
				s.stopped = true
				running--
				stopped += level * s.weight
				tuples += pace * s.tuples
				p.CrossWorker += pace * s.crossWorker
				p.CrossNode += pace * s.crossNode
			}
		}
		if p.Rate += stopped; stopped > mostStopped && saturated >= 0 {
			mostStopped, p.Limit = stopped, f.limit(m, saturated)
		}
	}
	if tuples > 0 {
		p.CrossWorker, p.CrossNode = max(0, p.CrossWorker/tuples), max(0, p.CrossNode/tuples)
	}
	return p
}

// rise takes the room that the running sources can use before something saturates. It returns
// how far they rose, and the position of what saturated, or -1 if they load nothing.
func (f *filling) rise() (rise float64, saturated int) {
	rise, saturated = math.Inf(1), -1
	for r, room := range f.room.all {
		if load := f.running(r); load > 0 && room < rise*load {
			rise, saturated = max(0, room/load), r
		}
	}
	if saturated >= 0 && len(f.sources) > 1 {
		for r := range f.room.all {
			f.room.all[r] -= rise * f.running(r)
		}
	}
	return rise, saturated
}

func (f *filling) running(r int) (load float64) {
	for i := range f.sources {
		if s := &f.sources[i]; !s.stopped && s.all[r] > negligible {
			load += s.all[r]
		}
	}
	return load
}

func (f *filling) limit(m *Model, r int) Limit {
	switch thread := r - 3*f.nodes; {
	case r < f.nodes:
		return Limit{Kind: NodeCPU, Node: m.places.nodes[r].position}
	case thread < 0:
		return Limit{Kind: Link, Node: m.places.nodes[r%f.nodes].position}
	case thread < len(f.room.threads):
		return Limit{Kind: Thread, Component: thread / f.workers}
	default:
		return Limit{Kind: Thread, Component: thread - len(f.room.threads)}
	}
}
