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

// Of is one host's part.
func (e Evacuation) Of(host string) Evacuation {
	here := func(moves []PlannedMove) []PlannedMove {
		return slices.DeleteFunc(slices.Clone(moves), func(m PlannedMove) bool { return m.Host != host })
	}
	return Evacuation{Moves: here(e.Moves), Stuck: here(e.Stuck), Pinned: here(e.Pinned)}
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

// Evacuate works out where the workers on the hosts would go if those were drained. Hosts get their slots in the order
// given, so that a later drain takes none from an earlier one. The snapshot must be valid.
func Evacuate(s *Snapshot, hosts ...string) Evacuation {
	drained := *s
	drained.Supervisors = slices.Clone(s.Supervisors)
	for i := range drained.Supervisors {
		sup := &drained.Supervisors[i]
		sup.Drained = sup.Drained || slices.Contains(hosts, sup.Host)
	}
	c := newCluster(&drained)
	order := c.order()
	var e Evacuation
	for i, host := range hosts {
		if slices.Contains(hosts[:i], host) {
			continue
		}
		for _, t := range order {
			e.add(c, t, host)
		}
	}
	return e
}

// add moves the topology's workers off the host, as far as they can go.
func (e *Evacuation) add(c *cluster, t *tenant, host string) {
	for _, w := range t.Workers {
		n, listed := c.position[w.Supervisor]
		if !listed || c.nodes[n].Host != host {
			continue
		}
		planned := PlannedMove{Topology: t.ID, From: w.Slot, Host: host}
		moved, err := Worker{}, errors.New("its topology has executors without a worker, and those come first")
		if t.complete() {
			moved, err = c.move(t, Move{From: w.Slot})
		}
		if err == nil {
			planned.To = c.hostOf(moved.Slot)
			e.Moves = append(e.Moves, planned)
			continue
		}
		planned.Reason = err.Error()
		if c.pinned(t, w.Slot) {
			e.Pinned = append(e.Pinned, planned)
		} else {
			e.Stuck = append(e.Stuck, planned)
		}
	}
}
