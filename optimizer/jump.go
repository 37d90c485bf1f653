package optimizer

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// jumpChange sets a goal and starts a resize in one write, so that the autoscaler cannot come between them.
type jumpChange struct {
	goalChange
	resize replaceChange
}

func (c jumpChange) applyTo(r *record.Record) {
	c.goalChange.applyTo(r)
	c.resize.applyTo(r)
}

// planJump checks that the topology can be taken to the request's size. The change is nil if it has that size.
func (o *Optimizer) planJump(
	ctx context.Context, round *lastRound, t *scheduler.Topology, r api.ScaleRequest, now time.Time,
) (*replaceChange, error) {
	if reason := t.Unmeasurable(); reason != "" {
		return nil, fmt.Errorf("%s is not resized. %s", t.Name, reason)
	}
	from := t.Size()
	to, err := resized(t, r.Size.Workers, r.Size.Executors)
	if err != nil || to.Equal(from) {
		return nil, err
	}
	resizing := actions.Resizing{
		Topology: t.ID, ByCopy: !t.WithinTasks(to).Equal(to), Resize: record.Resize{From: from, To: to},
		Reasons: []string{fmt.Sprintf("The admin ordered %s, from where the autoscaler goes on.", to.Changes(from))},
	}
	resizing.Copy.Overlap = resizing.ByCopy && t.Settings.Scaling.Overlap
	err = o.mayJump(ctx, round, t, resizing, r.Consent)
	if err != nil {
		return nil, fmt.Errorf("%s is not resized, because %w", t.Name, err)
	}
	// With the rate before, a jump that does harm goes back like any other resize.
	measured := o.picture.Load().Of(t.ID, now)
	if before := measured.Steady; before != nil {
		resizing.Before, resizing.Saturated = scheduler.Trial{Size: from, Rate: before.Rate - before.Failed}, before.Saturated
		limit := cmp.Or(r.LatencyMillis, t.Settings.Scaling.LatencyMillis)
		resizing.LatencyKept = limit > 0 && measured.Observation.LatencyMillis() != nil && before.LatencyMillis <= limit
	}
	// A copy of the admin's is not judged, so one that has a limit to keep goes as the autoscaler's own.
	resizing.ByAdmin = !resizing.ByCopy || !resizing.LatencyKept
	return &replaceChange{round: actions.Round{Snapshot: round.snapshot, Now: now}, topology: t, resizing: resizing}, nil
}

func (o *Optimizer) mayJump(
	ctx context.Context, round *lastRound, t *scheduler.Topology, resizing actions.Resizing, consent bool,
) error {
	err := o.mayResize(round.snapshot, t)
	if err != nil {
		return err
	}
	err = o.checkBounds(round.snapshot, t, resizing.To, t.Bounds(o.termsFor(round, t, consent)))
	if err != nil {
		return err
	}
	if resizing.ByCopy {
		return o.mayReplace(ctx, round, t, resizing.To, consent)
	}
	return o.checkRoom(round.snapshot, t, resizing.To, false)
}
