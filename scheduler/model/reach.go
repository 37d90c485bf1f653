package model

import "slices"

// Starved counts a component's executors that get no tuples, because every sender has a receiver closer by.
type Starved struct {
	Component, Executors int
	// Share is their part of the component.
	Share float64
}

// fedNearby marks the components whose every input stays as close to its sender as it can.
func fedNearby(g *Graph, streams []Stream) []bool {
	nearby := make([]bool, len(g.Components))
	for _, s := range streams {
		if s.StaysNearby() && s.Tuples > 0 && !s.loops {
			nearby[s.To] = true
		}
	}
	for _, s := range streams {
		if !s.StaysNearby() && s.Tuples > 0 {
			nearby[s.To] = false
		}
	}
	return nearby
}

// StaysNearby says whether a tuple goes to a receiver in its own worker, if there is one.
func (e *Edge) StaysNearby() bool { return e.Routing == Nearest || e.Routing == WorkerFirst }

// starved looks at the tuples that were followed last.
func (m *Model) starved() (worst Starved) {
	workers := m.places.workers
	for c, nearby := range m.nearby {
		if !nearby {
			continue
		}
		found := Starved{Component: c}
		for w, tuples := range m.flow.fed[c*len(workers):][:len(workers)] {
			if tuples <= negligible {
				found.Executors += workers[w].Counts[c]
			}
		}
		found.Share = float64(found.Executors) / float64(m.graph.Components[c].Executors)
		if found.Share > worst.Share {
			worst = found
		}
	}
	return worst
}

// overflow lets the shuffles into one saturated component after another leave their workers, while that raises the rate.
func (m *Model) overflow(p Prediction) Prediction {
	const clearly = 1.001
	defer clear(m.widened)
	for p.Limit.Kind == Thread && m.canOverflow(p.Limit.Component) {
		m.widened[p.Limit.Component] = true
		wider := m.predict()
		if wider.Rate <= clearly*p.Rate {
			break
		}
		wider.Starved, wider.Overflows = p.Starved, true
		p = wider
	}
	return p
}

func (m *Model) canOverflow(component int) bool {
	return !m.widened[component] && len(m.places.workers) > 1 &&
		slices.ContainsFunc(m.streams, func(s Stream) bool { return s.Overflows && s.To == component })
}
