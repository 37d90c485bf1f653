package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/policy/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// scale shows what the autoscaler would do for a goal now, and orders the goal if the request says so.
func (s *Server) scale(r *http.Request, request api.ScaleRequest) (api.Scale, *action.Refusal) {
	v, t, refusal := s.running(r.PathValue("topology"))
	if refusal != nil {
		return api.Scale{}, refusal
	}
	change, refusal := s.goalFor(r.Context(), v, t, request)
	if refusal != nil {
		return api.Scale{}, refusal
	}
	result := api.Scale{Goal: describeGoal(t.FirstName(), change.Goal, request.Apply), Applied: request.Apply}
	p, reason := action.Proposal{Policy: autoscale.Name, Topology: t.ID, Change: change}, "The admin changed its goal."
	if change.Jump != nil {
		result.Jump = map[bool]string{false: "rebalance", true: "copy"}[change.Jump.ByCopy]
		reason = fmt.Sprintf("The admin ordered %s, from where the autoscaler goes on.",
			change.Jump.To.Changes(t.Size()))
	} else if !request.Forget {
		review := policy.NewReview(v, s.Path.Preview(v, p), s.Now)
		review.Outlooks = s.History.Outlooks()
		result.Scaling = describeScaling(s.Autoscaler.Preview(review, *t))
	}
	return result, s.command(v, request.Apply, p, "%s", reason)
}

func (s *Server) goalFor(
	ctx context.Context, v action.View, t *scheduler.Topology, r api.ScaleRequest,
) (change action.Goal, refusal *action.Refusal) {
	if r.Forget {
		return change, nil
	}
	scalers := s.Autoscaler.Scalers()
	if r.Policy != "" && scalers[r.Policy] == nil {
		known := strings.Join(slices.Sorted(maps.Keys(scalers)), ", ")
		return change, action.Refuse(action.NotFound, "The policy %q is not one of %s.", r.Policy, known)
	}
	change.Goal = state.Goal{
		Since: v.Now.UTC(), Target: r.Target, LatencyMillis: r.LatencyMillis, Policy: r.Policy, Consent: r.Consent,
	}
	if r.Size == nil {
		return change, nil
	}
	// A jump must not lift the limit that it is judged by.
	earlier := cmp.Or(s.Path.Record().Scaling(t.Name), &state.Scaling{}).Goal
	change.LatencyMillis = cmp.Or(r.LatencyMillis, earlier.LatencyMillis)
	jump, refusal := resizeTo(t, r.Size.Workers, r.Size.Executors, r.Consent)
	if refusal != nil || jump.To.Equal(jump.From) {
		return change, refusal
	}
	// With the figures from before, a jump that does harm goes back like any other resize.
	before, limit := v.Measured(t).Steady, cmp.Or(r.LatencyMillis, t.Settings.Scaling.LatencyMillis)
	if before != nil {
		jump.Before, jump.Saturated = scheduler.Trial{Size: jump.From, Rate: before.Goodput()}, before.Saturated
		jump.LatencyKept = before.LatencyMillis > 0 && before.LatencyMillis <= limit
	}
	change.Jump = &jump
	if !t.WithinTasks(jump.To).Equal(jump.To) {
		jump.ByCopy, jump.Copy.Overlap, jump.Interim = true, t.Settings.Scaling.Overlap, v.Interim(t, jump.To)
		refusal = s.Path.Inspect(ctx, v, t, jump.To)
	}
	return change, refusal
}

// replace checks that a copy could take over, and orders that if the request says so.
func (s *Server) replace(r *http.Request, request api.ReplaceRequest) (api.Replacement, *action.Refusal) {
	v, t, refusal := s.running(r.PathValue("topology"))
	if refusal != nil {
		return api.Replacement{}, refusal
	}
	change, refusal := resizeTo(t, request.Workers, request.Executors, request.Consent)
	if refusal == nil {
		refusal = cmp.Or(v.Untouchable(s.Path.Record(), t), s.Path.Inspect(r.Context(), v, t, change.To))
	}
	if refusal != nil {
		return api.Replacement{}, refusal
	}
	mode := cmp.Or(request.Mode, map[bool]string{false: "handover", true: "overlap"}[t.Settings.Scaling.Overlap])
	change.ByCopy, change.ByAdmin, change.Copy.Overlap = true, true, mode == "overlap"
	change.Interim = v.Interim(t, change.To)
	result := api.Replacement{Topology: t.Name, From: change.From, To: change.To, Mode: mode}
	if request.Apply {
		result.Ordered = v.Now.UTC()
	}
	return result, s.command(v, request.Apply, action.Proposal{Policy: autoscale.Name, Topology: t.ID, Change: change},
		"The admin ordered a copy with %s, by %s.", change.To.Changes(change.From), mode)
}

// resizeTo leaves what is not given as it is.
func resizeTo(
	t *scheduler.Topology, workers int, executors map[string]int, agrees bool,
) (action.Resize, *action.Refusal) {
	change := action.Resize{Resize: state.Resize{From: t.Size(), To: t.Size()}, OwnerAgrees: agrees}
	for id, n := range executors {
		if change.From.Executors[id] == 0 {
			known := strings.Join(slices.Sorted(maps.Keys(change.From.Executors)), ", ")
			return change, action.Refuse(action.NotFound, "%s has no component %q, but %s.", t.Name, id, known)
		}
		change.To.Executors[id] = n
	}
	change.To.Workers = cmp.Or(workers, change.To.Workers)
	return change, nil
}

// describeGoals includes those on their way into the record, or out of it.
func describeGoals(stored, rec *state.Record) (views []api.Goal) {
	for _, s := range rec.Scalings {
		pending := !cmp.Or(stored.Scaling(s.Name), &state.Scaling{}).Goal.Since.Equal(s.Goal.Since)
		if pending || !s.Goal.Since.IsZero() {
			views = append(views, describeGoal(s.Name, s.Goal, pending))
		}
	}
	return views
}

func describeGoal(name string, g state.Goal, pending bool) api.Goal {
	return api.Goal{
		Topology: name, Since: g.Since, Target: g.Target, LatencyMillis: g.LatencyMillis, Policy: g.Policy,
		Consent: g.Consent, Pending: pending,
	}
}
