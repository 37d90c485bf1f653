package optimizer

import (
	"errors"

	"github.com/stormvane/stormvane/scheduler"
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
func (o *Optimizer) checkBounds(s *scheduler.Snapshot, t *scheduler.Topology, size scheduler.Size, bounds *scheduler.Bounds) error {
	err := bounds.Check(size)
	if err != nil {
		return err
	}
	sizing, err := scheduler.NewReview(s).Sizing(t, o.options.Round)
	if err != nil {
		return err
	}
	return bounds.CheckPlan(sizing, size)
}

func (o *Optimizer) checkRoom(s *scheduler.Snapshot, t *scheduler.Topology, size scheduler.Size, byCopy bool) error {
	sizing, err := scheduler.NewReview(s).Sizing(t, o.options.Round)
	if err != nil {
		return err
	}
	fit, err := sizing.Fit(size, byCopy)
	if err == nil && fit.Shortage != "" {
		err = errors.New(fit.Shortage)
	}
	return err
}
