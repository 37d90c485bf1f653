package protocol

import (
	"errors"
	"slices"
	"time"

	"github.com/stormvane/stormvane/plugins/internal/wire"
	"github.com/stormvane/stormvane/scheduler"
)

// Encoder writes the problems for one plugin process. Supervisors are most of a problem, so they cross once in each round.
type Encoder struct {
	// first stands for the supervisors that were sent last. That works because nothing modifies a snapshot.
	first *scheduler.Supervisor
	count int
}

// Forget is for after a call that may not have arrived.
func (e *Encoder) Forget() { *e = Encoder{} }

// Problem lets the plugin search for so long.
func (e *Encoder) Problem(p *scheduler.Problem, search time.Duration) *wire.Problem {
	b, s := p.Background(), &p.Settings
	m := &wire.Problem{
		FreeSlots: make([]int32, len(p.Nodes)), RunningWorkers: make([]int32, len(p.Nodes)),
		Resources: b.Resources, Free: make([]float64, 0, len(p.Nodes)*len(b.Resources)), Largest: b.Largest,
		Neighbours:           each(b.Neighbours, func(n scheduler.Neighbours) int32 { return int32(n.Workers) }),
		UnmeasuredNeighbours: each(b.Neighbours, func(n scheduler.Neighbours) int32 { return int32(n.Unmeasured) }),
		Settings: &wire.Settings{
			Strategy: s.Strategy, Packing: string(s.Packing), Seed: s.Seed, Evaluations: int64(s.Evaluations),
			MinWorkerHeapMb: s.MinWorkerHeapMB, MinWorkerCpuPercent: s.MinWorkerCPUPercent,
		},
		Topology: encodeTopology(p.Topology), Missing: numbers[int32](p.Missing), Workers: int32(p.Workers),
		Live: each(p.Live, encodeNewWorker), Staying: each(b.Staying, encodeWorker),
		Hidden: each(p.Hidden, encodeNewWorker), Feasible: each(p.Feasible, encodeNewWorker),
		Seed: p.Seed, Evaluations: int64(p.Budget.Left()), SearchMicros: search.Microseconds(),
	}
	for i := range p.Nodes {
		n := &p.Nodes[i]
		m.FreeSlots[i], m.RunningWorkers[i], m.Free = int32(n.FreeSlots), int32(n.Workers), append(m.Free, n.Free...)
	}
	if len(p.Nodes) > 0 {
		sent := Encoder{first: p.Nodes[0].Supervisor, count: len(p.Nodes)}
		if m.SameSupervisors = *e == sent; !m.SameSupervisors {
			*e, m.Supervisors = sent, each(p.Nodes, encodeSupervisor)
		}
	}
	return m
}

// Decoder reads what one [Encoder] wrote.
type Decoder struct{ supervisors []scheduler.Node }

// Problem starts the time of the search.
func (d *Decoder) Problem(m *wire.Problem) (*scheduler.Problem, error) {
	searchEnds := time.Now().Add(time.Duration(m.SearchMicros) * time.Microsecond)
	if !m.SameSupervisors {
		d.supervisors = each(m.Supervisors, decodeSupervisor)
	}
	count, kinds, s := len(d.supervisors), len(m.Resources), m.GetSettings()
	if len(m.FreeSlots) != count || len(m.RunningWorkers) != count || len(m.Free) != count*kinds || len(m.Neighbours) != len(m.UnmeasuredNeighbours) {
		return nil, errors.New("the problem's lists of nodes differ in length")
	}
	p := &scheduler.Problem{
		Settings: scheduler.Settings{
			Strategy: s.GetStrategy(), Packing: scheduler.Packing(s.GetPacking()), Seed: s.GetSeed(), Evaluations: int(s.GetEvaluations()),
			MinWorkerHeapMB: s.GetMinWorkerHeapMb(), MinWorkerCPUPercent: s.GetMinWorkerCpuPercent(),
		},
		Topology: decodeTopology(m.Topology), Missing: numbers[int](m.Missing), Workers: int(m.Workers),
		Live: each(m.Live, decodeNewWorker), Hidden: each(m.Hidden, decodeNewWorker), Feasible: each(m.Feasible, decodeNewWorker),
		Nodes: slices.Clone(d.supervisors), Seed: m.Seed,
	}
	for i := range p.Nodes {
		n := &p.Nodes[i]
		n.FreeSlots, n.Workers, n.Free = int(m.FreeSlots[i]), int(m.RunningWorkers[i]), slices.Clip(m.Free[i*kinds:(i+1)*kinds])
	}
	p.Budget = p.Topology.Budget(int(m.Evaluations), func() bool { return !time.Now().Before(searchEnds) })
	b := scheduler.Background{Resources: m.Resources, Largest: m.Largest, Staying: each(m.Staying, decodeWorker)}
	for i, workers := range m.Neighbours {
		b.Neighbours = append(b.Neighbours, scheduler.Neighbours{Workers: int(workers), Unmeasured: int(m.UnmeasuredNeighbours[i])})
	}
	b.Restore(p)
	return p, nil
}
