package action

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// holdNewTopologies lets one that lacks slots wait for hosts to be woken, because it would keep the few workers that it
// starts with.
func (r round) holdNewTopologies() {
	s, c := r.Snapshot, &r.Config.Consolidation
	coming := r.rec.HostsAt(state.Emptying, state.Releasing, state.Released, state.Waking)
	coming = slices.DeleteFunc(coming, func(h *state.Host) bool { return h.Failed })
	if len(coming) == 0 || c.Mode != scheduler.Act || s.Settings.Packing == scheduler.PackResources {
		return
	}
	free := freeSlots(s)
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if len(t.Workers)+len(t.Previous) > 0 || t.Rebalancing {
			continue
		}
		wanted := min(t.RequestedWorkers, t.ExecutorCount())
		if wanted > free && free > 0 && r.Now.Sub(time.Unix(t.LaunchTimeSecs, 0)) < c.WakeTimeout() && !t.IsTrial() {
			s.Holds = append(s.Holds, scheduler.Hold{Topology: t.ID, Cause: "released nodes are woken for its workers"})
		} else {
			free = max(0, free-wanted)
		}
	}
}

// freeSlots counts those that could take a worker now.
func freeSlots(s *scheduler.Snapshot) (free int) {
	open := map[string]bool{}
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		if !sup.Drained && !sup.Blacklisted {
			open[sup.ID], free = true, free+len(sup.Ports)
		}
	}
	for i := range s.Topologies {
		for _, w := range s.Topologies[i].Running() {
			if open[w.Supervisor] {
				free--
			}
		}
	}
	return max(0, free)
}
