package scheduler

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Slowness is a supervisor on which a component's tuples take far longer than on the others.
type Slowness struct {
	Component, Supervisor string
	Secs, UsualSecs       float64
}

// Hottest is its busiest executor. It must have one.
func (c *ComponentLoad) Hottest() *ExecutorLoad {
	hottest := &c.Executors[0]
	for i := range c.Executors {
		if c.Executors[i].Capacity > hottest.Capacity {
			hottest = &c.Executors[i]
		}
	}
	return hottest
}

// SlowHost is nil unless an executor is saturated where a tuple takes twice as long as on most other supervisors.
func (c *ComponentLoad) SlowHost() *Slowness {
	const slower = 2
	if c.Kind != Bolt || c.MaxCapacity < SaturatedFrom {
		return nil
	}
	type sums struct{ capacity, rate float64 }
	bySupervisor, host := map[string]sums{}, c.Hottest().Supervisor
	for i := range c.Executors {
		if e := &c.Executors[i]; e.Rate > 0 && e.Timed > 0 {
			s := bySupervisor[e.Supervisor]
			bySupervisor[e.Supervisor] = sums{s.capacity + e.Capacity, s.rate + e.Rate}
		}
	}
	slow := bySupervisor[host]
	delete(bySupervisor, host)
	if len(bySupervisor) == 0 || slow.capacity == 0 {
		return nil
	}
	others := slices.SortedFunc(maps.Values(bySupervisor), func(a, b sums) int {
		return cmp.Compare(a.capacity/a.rate, b.capacity/b.rate)
	})
	usual := others[len(others)/2]
	s := &Slowness{Component: c.ID, Supervisor: host, Secs: slow.capacity / slow.rate,
		UsualSecs: usual.capacity / usual.rate}
	if s.Secs < slower*s.UsualSecs {
		return nil
	}
	return s
}

// Leave finds each of a topology's workers on the supervisor a slot elsewhere, as a drain would.
func (r *Review) Leave(topologyID, supervisor string) (*Rearrangement, error) {
	c := r.cluster
	t, err := r.tenant(topologyID)
	if err != nil {
		return nil, err
	}
	defer c.assign(t, t.workers)
	change := &Rearrangement{Topology: topologyID}
	for _, w := range t.Workers {
		if w.Supervisor != supervisor {
			continue
		}
		moved, err := c.move(t, Move{From: w.Slot})
		if err != nil {
			return nil, err
		}
		if slices.Contains(t.Settings.UnfavoredHosts, c.nodes[c.position[moved.Supervisor]].Host) {
			return nil, errors.New("only hosts that it avoids have a free slot")
		}
		change.From, change.To = append(change.From, w), append(change.To, moved)
	}
	if change.From == nil {
		return nil, errors.New("it has no worker there")
	}
	return change, nil
}

// HostOf is a supervisor's host, or its id if the snapshot does not list it.
func (s *Snapshot) HostOf(supervisor string) string {
	i := slices.IndexFunc(s.Supervisors, func(sup Supervisor) bool { return sup.ID == supervisor })
	if i < 0 {
		return supervisor
	}
	return s.Supervisors[i].Host
}
