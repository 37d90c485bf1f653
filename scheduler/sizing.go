package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Sizing starts one for a topology that runs whole. It may be a copy of the snapshot's, with other costs or settings.
// Its what-ifs go by the round's strategies.
func (r *Review) Sizing(t *Topology, round Round) (*Sizing, error) {
	room, _, err := r.Room(t.ID)
	return &Sizing{Settings: r.Settings, Supervisors: room, Topology: t, review: r, round: round}, err
}

// Plan is what a round would make of our rebalance to the size or, if that exceeds the tasks, of a copy that has the
// topology's place. The strategy is for a sizing that does not know the topology's own, as in a plugin.
func (s *Sizing) Plan(size Size, strategy Strategy) (Decision, error) {
	return s.plan(s.resized(size, false), strategy)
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
	d, err := s.plan(s.resized(size, byCopy), nil)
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

// resized is the topology as a round would see it once the change is ordered.
func (s *Sizing) resized(size Size, byCopy bool) *Topology {
	t := s.Topology.Resized(size)
	if byCopy {
		t.ID, t.Previous, t.Rebalancing = t.ID+CopyMark, nil, false
	}
	t.OwnResize = t.Rebalancing
	if !t.Rebalancing {
		t.Replaces = s.Topology.ID
	}
	return &t
}

func (s *Sizing) plan(t *Topology, strategy Strategy) (Decision, error) {
	// A rough search is enough to tell sizes apart.
	const name, evaluations = "sizing", 300
	review, round, settings := s.review, s.round, s.Settings
	if review == nil {
		alone := &Snapshot{Settings: settings, Supervisors: s.Supervisors, Topologies: []Topology{*s.Topology}}
		review = NewReview(alone)
		round, settings.Strategy = Round{Strategies: map[string]Strategy{name: strategy}, Default: name}, name
	}
	settings.Evaluations = min(evaluations, cmp.Or(settings.Evaluations, DefaultEvaluations))
	return review.WhatIf(t, round, settings)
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
