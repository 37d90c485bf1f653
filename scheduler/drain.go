package scheduler

import (
	"errors"
	"slices"
)

// Evacuation is what emptying a host would take.
type Evacuation struct {
	// Moves lists the workers that have somewhere to go, all at the same time. They have no action id.
	Moves []PlannedMove `json:"moves,omitempty"`
	// Stuck lists those that have not, and Pinned those whose topology may not be moved.
	Stuck  []PlannedMove `json:"stuck,omitempty"`
	Pinned []PlannedMove `json:"pinned,omitempty"`
}

// PlannedMove is one worker of an evacuation, with where it would go or why it cannot.
type PlannedMove struct {
	Topology string `json:"topology"`
	From     Slot   `json:"from"`
	// Host is that of From, and To another.
	Host   string `json:"host"`
	To     string `json:"to,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Evacuate works out where the workers on the hosts would go if those were drained. The snapshot must be valid.
func Evacuate(s *Snapshot, hosts ...string) Evacuation {
	drained := *s
	drained.Supervisors = slices.Clone(s.Supervisors)
	for i := range drained.Supervisors {
		sup := &drained.Supervisors[i]
		sup.Drained = sup.Drained || slices.Contains(hosts, sup.Host)
	}
	c := newCluster(&drained)
	var e Evacuation
	for _, t := range c.order() {
		for _, w := range t.Workers {
			n, ok := c.position[w.Supervisor]
			if !ok || !slices.Contains(hosts, c.nodes[n].Host) {
				continue
			}
			planned := PlannedMove{Topology: t.ID, From: w.Slot, Host: c.nodes[n].Host}
			moved, err := Worker{}, errors.New("its topology has executors without a worker, and those come first")
			if t.complete() {
				moved, err = c.move(t, Move{From: w.Slot})
			}
			if err == nil {
				planned.To = c.hostOf(moved.Slot)
				e.Moves = append(e.Moves, planned)
			} else if planned.Reason = err.Error(); c.pinned(t, w.Slot) {
				e.Pinned = append(e.Pinned, planned)
			} else {
				e.Stuck = append(e.Stuck, planned)
			}
		}
	}
	return e
}
