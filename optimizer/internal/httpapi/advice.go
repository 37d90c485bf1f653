package httpapi

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/policy/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/policy/tune"
	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// waiting leaves out the advice that an action has overtaken, and says of the rest what stands in its way now.
func (s *Server) waiting(v action.View) (views []api.Proposal, byID map[string]policy.Advice) {
	rec := s.Path.Record()
	views, byID = []api.Proposal{}, map[string]policy.Advice{}
	for _, a := range s.Board.Waiting() {
		view := api.Proposal{
			ID: a.ID(), Policy: a.Policy, Time: a.Time, Change: a.Summary, Benefit: a.Benefit, Gain: a.Gain,
			Restarts: a.Restarts, Reasons: a.Reasons, Obstacle: a.Obstacle, Command: a.Command,
		}
		if a.Topology != "" {
			t := v.Snapshot.Find(a.Topology)
			if t == nil || rec.ChangedSince(t.Name, a.Time) {
				continue
			}
			view.Topology, view.Workers = t.Name, len(t.Workers)
		}
		if a.Change != nil {
			view.Obstacle = cmp.Or(s.Path.Check(v, a.Proposal), &action.Refusal{}).Text
		}
		view.Cost = costOf(&view)
		view.DismissedUntil = cmp.Or(rec.Dismissal(view.Policy, view.Topology), &state.Dismissal{}).Until
		views, byID[view.ID] = append(views, view), a
	}
	slices.SortFunc(views, func(a, b api.Proposal) int {
		return cmp.Or(cmp.Compare(a.Topology, b.Topology), cmp.Compare(a.Policy, b.Policy))
	})
	return views, byID
}

func costOf(p *api.Proposal) string {
	switch {
	case p.Restarts == 0:
		return "No worker restarts."
	case p.Policy == tune.Name:
		return fmt.Sprintf("Each worker would restart up to %d times, over the whole search.", tune.MostRestarts)
	case p.Policy == autoscale.Name:
		return fmt.Sprintf("Up to %d of %s would restart.", p.Restarts, countWorkers(p.Workers))
	case p.Workers > 0:
		return fmt.Sprintf("%d of %s would restart.", p.Restarts, countWorkers(p.Workers))
	default:
		return countWorkers(p.Restarts) + " would restart."
	}
}

func countWorkers(count int) string {
	if count == 1 {
		return "1 worker"
	}
	return fmt.Sprint(count, " workers")
}

func (s *Server) advice() api.Proposals {
	v, notLeading := s.Path.View()
	if notLeading != nil {
		return api.Proposals{Proposals: []api.Proposal{}, Stale: staleness(v, notLeading)}
	}
	views, _ := s.waiting(v)
	return api.Proposals{Proposals: views}
}

func (s *Server) findAdvice(id string) (action.View, api.Proposal, policy.Advice, *action.Refusal) {
	v, refusal := s.Path.View()
	if refusal == nil {
		views, byID := s.waiting(v)
		i := slices.IndexFunc(views, func(p api.Proposal) bool { return p.ID == id })
		if i >= 0 {
			return v, views[i], byID[id], nil
		}
		refusal = action.Refuse(action.NotFound,
			"That advice has changed or lapsed, and nothing was done: read it again.")
	}
	return v, api.Proposal{}, policy.Advice{}, refusal
}

// approve orders that one action, with its read-back and rollback. The policy's mode stays as it is.
func (s *Server) approve(id string) (api.Action, *action.Refusal) {
	v, view, advice, refusal := s.findAdvice(id)
	if refusal == nil && advice.Change == nil {
		refusal = action.Refuse(action.Forbidden, "%s", advice.Obstacle)
	} else if refusal == nil {
		refusal = s.Path.Propose(v, advice.Proposal)
	}
	if refusal != nil {
		return api.Action{}, refusal
	}
	if advice.Policy == tune.Name {
		// Each trial of the search will be an action of its own.
		return api.Action{Topology: view.Topology, Reasons: advice.Reasons}, nil
	}
	stored, rec := s.Path.Records()
	return describeAction(stored, cmp.Or(rec.LastAction(view.Topology), &state.Action{})), nil
}

// dismiss goes by policy and topology, since each review's advice differs a little from the last.
func (s *Server) dismiss(id string) (api.Proposal, *action.Refusal) {
	const lasts = 24 * time.Hour
	v, view, _, refusal := s.findAdvice(id)
	if refusal != nil || !view.DismissedUntil.IsZero() {
		return view, refusal
	}
	view.DismissedUntil = v.Now.UTC().Add(lasts).Truncate(time.Second)
	change := action.Dismissal{
		Policy: view.Policy, Topology: view.Topology, Since: v.Now.UTC(), Until: view.DismissedUntil,
	}
	return view, s.command(v, true, action.Proposal{Change: change}, "The admin dismissed the advice to %s.",
		view.Policy)
}
