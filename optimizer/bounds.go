package optimizer

import (
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// termsFor is what the topology's bounds go by now.
func (o *Optimizer) termsFor(round *lastRound, t *scheduler.Topology, ownerAgrees bool) scheduler.Terms {
	admin := &round.config.Scaling
	return scheduler.Terms{
		Settings: round.snapshot.Settings, Observation: o.picture.Load().Of(t.ID, o.options.Now()).Observation,
		MaxWorkers: admin.MaxWorkers, MaxExecutors: admin.MaxExecutors, OwnerAgrees: ownerAgrees,
	}
}

// checkBounds names the first that the size, or its placement, would break.
func checkBounds(s *scheduler.Snapshot, t *scheduler.Topology, size scheduler.Size, bounds *scheduler.Bounds) error {
	err := bounds.Check(size)
	if err != nil {
		return err
	}
	room, err := scheduler.NewReview(s).Room(t.ID)
	if err != nil {
		return err
	}
	sizing := &scheduler.Sizing{Settings: s.Settings, Supervisors: room, Topology: t}
	return bounds.CheckPlan(sizing, size, flow.Strategy{})
}
