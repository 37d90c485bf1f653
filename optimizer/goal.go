package optimizer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/autoscale"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// goalChange sets a family's goal or, if that has no time, ends it. Either way the autoscaler starts afresh.
type goalChange struct {
	// name is the family's, and topology the id of the one that has the size now.
	name, topology string
	size           scheduler.Size
	goal           record.Goal
}

func (c goalChange) subject() string { return "goal " + c.name }

func (c goalChange) shownIn(r *record.Record) bool {
	return cmp.Or(r.Scaling(c.name), &record.Scaling{}).Goal.Since.Equal(c.goal.Since)
}

func (c goalChange) applyTo(r *record.Record) {
	*r.EnsureScaling(c.name) = record.Scaling{Name: c.name, Goal: c.goal, Topology: c.topology, Size: c.size}
}

func describeGoal(name string, g record.Goal, pending bool) api.Goal {
	return api.Goal{
		Topology: name, Since: g.Since, Target: g.Target, LatencyMillis: g.LatencyMillis, Policy: g.Policy, Consent: g.Consent, Pending: pending,
	}
}

// setGoal works out what the autoscaler would do for the goal now, and orders the goal if the request says so.
func (o *Optimizer) setGoal(ctx context.Context, nameOrID string, request api.ScaleRequest) (api.Scale, error) {
	now, rec := o.options.Now(), o.orders.current()
	round, err := o.roundToChange(now)
	if err != nil {
		return api.Scale{}, err
	}
	t, change := round.snapshot.Find(nameOrID), goalChange{name: nameOrID}
	if t != nil {
		change = goalChange{name: t.FirstName(), topology: t.ID, size: t.Size()}
	}
	switch known := rec.Scaling(change.name); {
	case request.Forget && (known == nil || known.Goal.Since.IsZero()):
		return api.Scale{}, notFoundError{fmt.Errorf("%q has no goal from `stormvane scale`", nameOrID)}
	case request.Forget:
	case t == nil:
		return api.Scale{}, errNoTopology(nameOrID)
	case round.snapshot.Rival(t) != nil:
		return api.Scale{}, errors.New(actions.Rivalry(round.snapshot, t))
	case t.Settings.Pinned:
		return api.Scale{}, fmt.Errorf("%s is pinned, so its workers are never restarted", t.Name)
	case request.Policy != "" && o.scalers()[request.Policy] == nil:
		known := strings.Join(slices.Sorted(maps.Keys(o.scalers())), ", ")
		return api.Scale{}, notFoundError{fmt.Errorf("policy %q is not one of %s", request.Policy, known)}
	default:
		if request.Size != nil && known != nil {
			// A jump must not lift the limit that it is judged by.
			request.LatencyMillis = cmp.Or(request.LatencyMillis, known.Goal.LatencyMillis)
		}
		change.goal = record.Goal{
			Since: now.UTC(), Target: request.Target, LatencyMillis: request.LatencyMillis, Policy: request.Policy, Consent: request.Consent,
		}
	}
	result := api.Scale{Goal: describeGoal(change.name, change.goal, request.Apply), Applied: request.Apply}
	var jump *replaceChange
	if request.Size != nil {
		if jump, err = o.planJump(ctx, round, t, request, now); err != nil {
			return api.Scale{}, err
		}
	}
	if jump != nil {
		result.Jump = map[bool]string{false: "rebalance", true: "copy"}[jump.resizing.ByCopy]
	} else if !request.Forget {
		change.applyTo(&rec)
		result.Scaling = o.preview(round, &rec, *t, now)
	}
	if request.Apply {
		o.orders.mutex.Lock()
		defer o.orders.mutex.Unlock()
		if jump != nil {
			o.orders.ask(jumpChange{goalChange: change, resize: *jump}, now)
		} else {
			o.orders.ask(change, now)
		}
	}
	return result, nil
}

func errNoTopology(name string) error {
	return notFoundError{fmt.Errorf("no topology %q runs: `stormvane status` lists them", name)}
}

// roundToChange is the last one, if the cluster may be changed from here.
func (o *Optimizer) roundToChange(now time.Time) (*lastRound, error) {
	o.orders.mutex.Lock()
	defer o.orders.mutex.Unlock()
	round := o.last.Load()
	if err := o.orders.mayChange(now); err != nil || round == nil {
		return nil, cmp.Or(err, errNoRecentRound)
	}
	return round, nil
}

func (o *Optimizer) preview(round *lastRound, rec *record.Record, t scheduler.Topology, now time.Time) *api.Scaling {
	rec.Scaling(t.Name).Goal.ApplyTo(&t.Settings.Scaling)
	guards := actions.Round{Snapshot: round.snapshot, Picture: o.picture.Load(), Control: round.config.Control, Now: now}
	watch := o.autoscaler.of(t.ID).watch
	if unready := unreadyToScale(guards, rec, &t, &watch); unready != "" {
		return describeScaling(guards, &t, autoscale.Verdict{Reasons: []string{unready}})
	}
	return describeScaling(guards, &t, o.reviewSize(round, guards, rec, &t, scheduler.NewReview(round.snapshot), &watch))
}

// goals lists those of the last round's record, and those that are on their way into it or out of it.
func (o *orders) goals(now time.Time) (views []api.Goal) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	pending := map[string]bool{}
	for _, asked := range o.pending {
		c, ok := asked.change.(goalChange)
		if jump, jumps := asked.change.(jumpChange); jumps {
			c, ok = jump.goalChange, true
		}
		if ok && !now.After(asked.expires) {
			pending[c.name], views = true, append(views, describeGoal(c.name, c.goal, true))
		}
	}
	for _, s := range o.stored.Scalings {
		if !pending[s.Name] && !s.Goal.Since.IsZero() {
			views = append(views, describeGoal(s.Name, s.Goal, false))
		}
	}
	return views
}
