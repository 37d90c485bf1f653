package drains

import (
	"slices"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// Describe says how far the drain is, going by a survey that includes its host.
func Describe(d *record.Drain, survey scheduler.Evacuation) api.Drain {
	here := func(moves []scheduler.PlannedMove) []scheduler.PlannedMove {
		return slices.DeleteFunc(slices.Clone(moves), func(m scheduler.PlannedMove) bool { return m.Host != d.Host })
	}
	view := api.Drain{
		Host: d.Host, ActionID: d.ActionID, Since: d.Since, Batch: d.Batch, PauseSecs: d.PauseSecs, State: api.DrainEmpty,
		Evacuation: scheduler.Evacuation{Moves: here(survey.Moves), Stuck: here(survey.Stuck), Pinned: here(survey.Pinned)},
	}
	if len(view.Moves) > 0 {
		view.State = api.DrainMoving
	} else if len(view.Stuck)+len(view.Pinned) > 0 {
		view.State = api.DrainBlocked
	}
	return view
}

// MarkPaused blocks a drain whose moves all wait for a pause to end.
func MarkPaused(view *api.Drain, s *scheduler.Snapshot, r *record.Record) {
	if view.State == api.DrainMoving && len(slices.DeleteFunc(slices.Clone(view.Moves), pausedIn(s, r))) == 0 {
		view.State, view.Paused = api.DrainBlocked, true
	}
}
