package httpapi

import (
	"slices"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/scheduler"
)

func (s *Server) graph(nameOrID string) (g api.Graph, refusal *action.Refusal) {
	v, _ := s.Path.View()
	round, i, refusal := s.find(nameOrID)
	if refusal != nil {
		return g, refusal
	}
	t := &round.Snapshot.Topologies[i]
	outlook := s.History.Outlooks().Inputs[t.ID]
	g.Topology, g.Forecast = summarize(v, round, i, s.verdicts()), describeForecast(outlook)
	g.Components, g.Edges = describeGraph(t, v.Measurements.ObservationAt(t.ID, v.Now))
	for at, value := range outlook.Readings {
		g.Input = append(g.Input, api.Reading{Time: at, Value: value})
	}
	return g, nil
}

// describeGraph leaves out the components that Storm adds. The observation may be nil.
func describeGraph(t *scheduler.Topology, o *scheduler.Observation) (vertices []api.Vertex, edges []api.Edge) {
	if o == nil {
		o = &scheduler.Observation{}
	}
	position, own := map[[2]string]int{}, map[string]bool{}
	for i := range t.Components {
		own[t.Components[i].ID] = t.Components[i].Kind != scheduler.System
	}
	for i := range t.Components {
		c := &t.Components[i]
		if !own[c.ID] {
			continue
		}
		vertices = append(vertices, vertex(c, o.Component(c.ID)))
		for _, in := range c.Inputs {
			if !own[in.From] || scheduler.IsStormsStream(in.Stream) {
				continue
			}
			ends := [2]string{in.From, c.ID}
			_, known := position[ends]
			if !known {
				position[ends], edges = len(edges), append(edges, api.Edge{From: in.From, To: c.ID})
			}
			e := &edges[position[ends]]
			if !slices.Contains(e.Groupings, in.Grouping) {
				e.Groupings = append(e.Groupings, in.Grouping)
			}
		}
	}
	for _, s := range o.Streams {
		i, known := position[[2]string{s.From, s.To}]
		if known && !scheduler.IsStormsStream(s.Stream) {
			edges[i].Rate, edges[i].RemoteRate = plus(edges[i].Rate, &s.Rate), plus(edges[i].RemoteRate, s.RemoteRate)
		}
	}
	return vertices, edges
}

func plus(sum, more *float64) *float64 {
	switch {
	case more == nil:
		return sum
	case sum == nil:
		return new(*more)
	default:
		return new(*sum + *more)
	}
}

func vertex(c *scheduler.Component, load *scheduler.ComponentLoad) api.Vertex {
	v := api.Vertex{ID: c.ID, Kind: c.Kind, Executors: len(c.Executors)}
	if load == nil {
		return v
	}
	v.Rate, v.LatencyMillis = &load.EmitRate, load.LatencyMillis
	if c.Kind != scheduler.Spout {
		v.Rate, v.Busy = &load.ExecuteRate, &load.MaxCapacity
	}
	for _, e := range load.Executors {
		if e.Cores != nil && (v.Busy == nil || e.Busy() > *v.Busy) {
			v.Busy = new(e.Busy())
		}
	}
	return v
}
