package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Plan is what the strategy would make of a rebalance to the size or, if that exceeds the tasks, of a copy that has the topology's place.
func (s *Sizing) Plan(size Size, strategy Strategy) (Decision, error) {
	return s.plan(strategy, s.Topology.Resized(size))
}

// Fit is the room that a size would find.
type Fit struct {
	// Workers counts those that would start. It is zero unless every executor would have one.
	Workers int
	// Shortage is a clause that says what is lacking, or is empty.
	Shortage string
	// Prediction is nil where the model has nothing to go on.
	Prediction *Prediction
}

// Fit says whether there is room for a rebalance to the size, or for a copy that starts beside the topology.
func (s *Sizing) Fit(size Size, byCopy bool) (Fit, error) {
	resized := s.Topology.Resized(size)
	topologies := []Topology{resized}
	if byCopy {
		resized.ID, resized.Previous, resized.Rebalancing, resized.LaunchTimeSecs = resized.ID+CopyMark, nil, false, resized.LaunchTimeSecs+1
		topologies = []Topology{resized, *s.Topology}
	}
	d, err := s.plan(s.strategy, topologies...)
	if err != nil || d.Waiting > 0 || d.Outcome == Unchanged {
		return Fit{Shortage: "there is no room for that size: " + strings.TrimSuffix(d.Status, ".")}, err
	}
	fit := Fit{Workers: len(d.Start), Prediction: d.Prediction}
	adds := byCopy || size.Workers > s.Topology.RequestedWorkers
	if adds && s.Settings.Packing != PackResources && fit.Workers < min(size.Workers, size.Total()) {
		fit.Shortage = fmt.Sprintf("there is room for only %d of the %d workers", fit.Workers, size.Workers)
	}
	return fit, nil
}

// Sizing starts one for a topology that runs whole. Its what-ifs go by the round's strategies.
func (r *Review) Sizing(t *Topology, round Round) (*Sizing, error) {
	room, err := r.Room(t.ID)
	return &Sizing{Settings: r.Settings, Supervisors: room, Topology: t, strategy: round.Strategies[round.Default]}, err
}

func (s *Sizing) plan(strategy Strategy, topologies ...Topology) (Decision, error) {
	// A rough search is enough to tell sizes apart.
	const name, evaluations = "sizing", 300
	snapshot := &Snapshot{Settings: s.Settings, Supervisors: s.Supervisors, Topologies: topologies}
	snapshot.Settings.Strategy, snapshot.Settings.Evaluations = name, evaluations
	plan, err := Round{Strategies: map[string]Strategy{name: strategy}, Default: name}.Run(snapshot)
	if err != nil {
		return Decision{}, err
	}
	return plan.Decisions[0], nil
}

// Room is the supervisors as other topologies leave them to this one.
func (r *Review) Room(topologyID string) ([]Supervisor, error) {
	c := r.cluster
	t, err := r.tenant(topologyID)
	if err != nil {
		return nil, err
	}
	c.assign(t, nil)
	defer c.assign(t, t.Workers)
	room := make([]Supervisor, len(c.nodes))
	for i, n := range c.nodes {
		s := *n.Supervisor
		s.Ports = slices.DeleteFunc(slices.Clone(s.Ports), func(port int) bool { return !c.openTo(t, Slot{Supervisor: s.ID, Port: port}) })
		if s.CPUPercent = n.Offer(1); c.byResources() {
			s.CPUPercent, s.MemoryMB, s.Generic = max(0, n.Free[CPU]), max(0, n.Free[Memory]), map[string]float64{}
			for kind := firstGeneric; kind < len(c.resources); kind++ {
				s.Generic[c.resources[kind]] = max(0, n.Free[kind])
			}
		}
		room[i] = s
	}
	return room, nil
}

// Check says what makes a size no answer to the sizing. One beyond the bounds is an answer, and is cut down to them.
func (s *Sizing) Check(size Size) error {
	for _, id := range slices.Sorted(maps.Keys(size.Executors)) {
		if _, known := s.Most.Executors[id]; !known || size.Executors[id] < 0 {
			return fmt.Errorf("it gives %d executors to %q, where it may give a count to each of the user's components", size.Executors[id], id)
		}
	}
	if size.Workers < 0 {
		return fmt.Errorf("it asks for %d workers", size.Workers)
	}
	return nil
}
