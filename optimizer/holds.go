package optimizer

import "github.com/stormvane/stormvane/scheduler"

// holdUnexplainedLosses spares the survivors for one round where it is unknown which workers a topology has lost, as
// after a failover. One may only have timed out, and then its slot is back in the next round.
func holdUnexplainedLosses(s *scheduler.Snapshot, last *lastRound) {
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if t.Complete() || len(t.Workers) == 0 || len(t.Previous) > 0 || last.showsSameLoss(t) {
			continue
		}
		s.Holds = append(s.Holds, scheduler.Hold{Topology: t.ID, Cause: "Nimbus may be hiding a dead worker's port"})
	}
}

func (r *lastRound) showsSameLoss(t *scheduler.Topology) bool {
	if r == nil {
		return false
	}
	before := r.snapshot.Find(t.ID)
	return before != nil && scheduler.CountExecutors(before.Workers) == scheduler.CountExecutors(t.Workers)
}
