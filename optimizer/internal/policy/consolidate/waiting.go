package consolidate

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// wakeForWaiting brings back the fewest hosts with which a round would place as much as with all of them.
func (r *review) wakeForWaiting(hosts []reserveHost) {
	var waiting []string
	for i, d := range r.Plan.Decisions {
		if d.Waiting > 0 {
			waiting = append(waiting, r.Snapshot.Topologies[i].Name)
		}
		// The snapshot does not show those yet.
		if len(d.Start) > 0 {
			r.unsettled = cmp.Or(r.unsettled, "workers are being placed")
		}
	}
	if waiting == nil {
		return
	}
	least, used := r.unplaced(hosts)
	// A topology that no host would help is no cause to keep them all on.
	without, _ := r.unplaced(nil)
	if least >= without && without > 0 {
		r.say("%s waits for something that no released host has.", strings.Join(waiting, ", "))
		return
	}
	r.unsettled = cmp.Or(r.unsettled, "a topology waits")
	hosts = slices.DeleteFunc(slices.Clone(hosts), func(h reserveHost) bool {
		return !slices.ContainsFunc(h.supervisors, func(s scheduler.Supervisor) bool { return used[s.ID] })
	})
	enough := sort.Search(len(hosts), func(n int) bool {
		left, _ := r.unplaced(hosts[:n])
		return left <= least
	})
	for _, h := range hosts[:enough] {
		r.bringBack(h, fmt.Sprintf("%s cannot be placed without it.", strings.Join(waiting, ", ")))
	}
}

// unplaced counts the executors that would wait and the workers that new topologies would lack, and tells the
// supervisors that get any.
func (r *review) unplaced(hosts []reserveHost) (count int, used map[string]bool) {
	s := &scheduler.Snapshot{
		Settings: r.Snapshot.Settings, Supervisors: slices.Clone(r.Snapshot.Supervisors),
		Topologies: r.Snapshot.Topologies,
	}
	s.Settings.Strategy, s.Settings.Evaluations = flow.Name, 1
	for _, h := range hosts {
		for _, sup := range h.supervisors {
			sup.Drained = false
			s.Supervisors = append(slices.DeleteFunc(s.Supervisors,
				func(other scheduler.Supervisor) bool { return other.ID == sup.ID }), sup)
		}
	}
	plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}},
		Default: flow.Name}.Run(s)
	used = map[string]bool{}
	for i := 0; err == nil && i < len(plan.Decisions); i++ {
		t, d := &s.Topologies[i], &plan.Decisions[i]
		count += d.Waiting
		if len(t.Running()) == 0 && s.Settings.Packing != scheduler.PackResources {
			count += max(0, min(t.RequestedWorkers, t.ExecutorCount())-len(d.Start))
		}
		for _, w := range d.Start {
			used[w.Supervisor] = true
		}
	}
	return count, used
}
