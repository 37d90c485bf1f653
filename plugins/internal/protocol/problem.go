package protocol

import (
	"time"

	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// Problem lets the plugin search for so long.
func (e *Encoder) Problem(p *scheduler.Problem, search time.Duration) *wire.Problem {
	b := p.Background()
	m := &wire.Problem{
		Resources: b.Resources, Largest: b.Largest,
		Neighbours:           each(b.Neighbours, func(n scheduler.Neighbours) int32 { return int32(n.Workers) }),
		UnmeasuredNeighbours: each(b.Neighbours, func(n scheduler.Neighbours) int32 { return int32(n.Unmeasured) }),
		Settings:             encodeSettings(&p.Settings),
		Topology:             encodeTopology(p.Topology), Missing: numbers[int32](p.Missing), Workers: int32(p.Workers),
		Live: encodeNewWorkers(p.Live), Staying: each(b.Staying, encodeWorker),
		Hidden: encodeNewWorkers(p.Hidden), Feasible: encodeNewWorkers(p.Feasible),
		Seed: p.Seed, Evaluations: int64(p.Budget.Left()), SearchMicros: search.Microseconds(),
	}
	e.encodeNodes(m, p.Nodes)
	return m
}

// Problem starts the time of the search.
func (d *Decoder) Problem(m *wire.Problem) (*scheduler.Problem, error) {
	searchEnds := time.Now().Add(time.Duration(m.SearchMicros) * time.Microsecond)
	nodes, err := d.decodeNodes(m)
	if err != nil {
		return nil, err
	}
	components := len(m.Missing)
	p := &scheduler.Problem{
		Settings: decodeSettings(m.Settings),
		Topology: decodeTopology(m.Topology), Missing: numbers[int](m.Missing), Workers: int(m.Workers),
		Live: decodeNewWorkers(m.Live, components), Hidden: decodeNewWorkers(m.Hidden, components),
		Feasible: decodeNewWorkers(m.Feasible, components), Nodes: nodes, Seed: m.Seed,
	}
	p.Budget = p.Topology.Budget(int(m.Evaluations), func() bool { return !time.Now().Before(searchEnds) })
	b := scheduler.Background{Resources: m.Resources, Largest: m.Largest, Staying: each(m.Staying, decodeWorker)}
	for i, workers := range m.Neighbours {
		b.Neighbours = append(b.Neighbours, scheduler.Neighbours{Workers: int(workers), Unmeasured: int(m.UnmeasuredNeighbours[i])})
	}
	b.Restore(p)
	return p, nil
}
