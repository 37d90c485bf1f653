// Package prediction finds the parallelism at which a topology is fastest or cheapest, from profiles and the performance model.
package prediction

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/format/graphfile"
	"github.com/stormvane/stormvane/scheduler"
)

// Subject is a topology to predict for.
type Subject struct {
	// topology has the fewest tasks that it can have, unless it runs.
	topology scheduler.Topology
	present  scheduler.Size
	running  bool
	// ackersFollow means one acker for each worker, as Storm gives unless told otherwise.
	ackersFollow bool
	mostTasks    int
	// classes lead to the library, and given has the costs that take its place. Both are by component.
	classes map[string]class
	given   map[string]*graphfile.Cost
}

// Running takes a topology of a snapshot, with the classes that are known. Its measured costs count beside the profiles.
func Running(t *scheduler.Topology, classes map[string]string) *Subject {
	s := &Subject{topology: *t, present: t.Size(), running: true, classes: map[string]class{}}
	for id, name := range classes {
		s.classes[id] = class{key: name, script: graphfile.IsShellClass(name)}
	}
	return s
}

// FromGraph takes a topology that has yet to be submitted.
func FromGraph(g *graphfile.Graph) *Subject {
	s := &Subject{
		topology: scheduler.Topology{ID: "predicted", Name: g.Name, Settings: scheduler.TopologySettings{UniformShuffle: g.UniformShuffle}},
		present:  scheduler.Size{Workers: max(1, g.Workers), Executors: map[string]int{}},
		classes:  map[string]class{}, given: map[string]*graphfile.Cost{}, ackersFollow: g.Ackers == nil, mostTasks: g.MaxTaskParallelism,
	}
	s.topology.Settings.Scaling = g.Scaling
	counts := map[string]int{}
	add := func(c scheduler.Component, tasks int) {
		// Storm's default request.
		c.Request = scheduler.Request{CPUPercent: 10, OnHeapMB: 128}
		s.topology.Components, counts[c.ID] = append(s.topology.Components, c), max(1, tasks)
	}
	for _, c := range g.Components {
		most := cmp.Or(s.mostTasks, math.MaxInt)
		add(scheduler.Component{ID: c.ID, Kind: c.Kind, Inputs: c.Inputs}, min(c.Tasks, most))
		s.present.Executors[c.ID], s.given[c.ID] = max(1, min(c.Executors, most)), c.Cost
		s.classes[c.ID] = class{key: c.Profile, construction: c.Construction, script: c.Script}
	}
	if g.Ackers == nil || *g.Ackers > 0 {
		add(scheduler.Component{ID: scheduler.AckerID, Kind: scheduler.System}, 1)
	}
	// Storm numbers tasks in this order, and round-robin follows it.
	slices.SortFunc(s.topology.Components, func(a, b scheduler.Component) int { return cmp.Compare(a.ID, b.ID) })
	next := 1
	for i := range s.topology.Components {
		c := &s.topology.Components[i]
		c.Executors, next = []scheduler.Executor{{FirstTask: next, LastTask: next + counts[c.ID] - 1}}, next+counts[c.ID]
	}
	if g.Ackers != nil {
		s.topology = s.topology.Resized(scheduler.Size{Executors: map[string]int{scheduler.AckerID: max(1, *g.Ackers)}})
	}
	return s
}

// at is the topology at a size, without costs.
func (s *Subject) at(size scheduler.Size) scheduler.Topology {
	if s.ackersFollow {
		size = size.Clone()
		size.Executors[scheduler.AckerID] = size.Workers
	}
	t := s.topology.Resized(size)
	if !s.running {
		t.Rebalancing, t.Previous = false, nil
	}
	return t
}

func (s *Subject) spoutExecutors(size scheduler.Size) (n int) {
	for i := range s.topology.Components {
		if c := &s.topology.Components[i]; c.Kind == scheduler.Spout {
			n += size.Executors[c.ID]
		}
	}
	return n
}

// givenRow puts a cost from a short graph into the form of a measurement.
func givenRow(cost *graphfile.Cost) profiles.Row {
	row := profiles.NewRow()
	row.CPUMicros, row.BlockedMicros = float64(cost.CPU)/float64(time.Microsecond), float64(cost.Blocked)/float64(time.Microsecond)
	row.Acked, row.Emitted = 1, cost.OutPerIn
	row.Streams = []profiles.Stream{{Name: profiles.DefaultStream, OutPerIn: cost.OutPerIn, Bytes: cost.Bytes}}
	return row
}
