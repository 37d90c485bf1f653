package optimizer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/actions"
	"github.com/stormvane/stormvane/optimizer/internal/record"
)

// approvalChange starts the action that the admin approved.
type approvalChange struct {
	round    actions.Round
	topology string
	start    starter
}

func (c approvalChange) subject() string { return "approval " + c.topology }

func (c approvalChange) shownIn(r *record.Record) bool {
	return r.ChangedSince(c.topology, c.round.Now)
}

func (c approvalChange) applyTo(r *record.Record) {
	if !c.shownIn(r) {
		c.start(c.round, r)
	}
}

type dismissalChange struct{ record.Dismissal }

func (c dismissalChange) subject() string { return "dismissal " + c.Policy + " " + c.Topology }

func (c dismissalChange) shownIn(r *record.Record) bool {
	return r.Dismissal(c.Policy, c.Topology) != nil
}

func (c dismissalChange) applyTo(r *record.Record) {
	if !c.shownIn(r) {
		r.Dismissals = append(r.Dismissals, c.Dismissal)
	}
}

// openProposals leaves out those that an action has overtaken since their review, and says of each what stands in its way now.
func (o *Optimizer) openProposals(now time.Time) (open []proposal, guards actions.Round) {
	last := o.leading(now)
	if last == nil {
		return nil, guards
	}
	_, unchangeable := o.roundToChange(now)
	rec := o.orders.current()
	guards = actions.Round{Snapshot: last.snapshot, Picture: o.picture.Load(), Control: last.config.Control, Now: now, Approved: true}
	o.mutex.Lock()
	all := slices.Concat(slices.Collect(maps.Values(o.proposals))...)
	o.mutex.Unlock()
	for _, p := range all {
		t := last.snapshot.Find(p.topologyID)
		if p.topologyID != "" && (t == nil || rec.ChangedSince(t.Name, p.view.Time)) {
			continue
		}
		if unchangeable != nil {
			p.view.Obstacle = fmt.Sprintf("Nothing can be changed from here, because %v.", unchangeable)
		} else if p.guard != nil {
			p.view.Obstacle = p.guard(guards, &rec, t)
		}
		if d := rec.Dismissal(p.view.Policy, p.view.Topology); d != nil {
			p.view.DismissedUntil = d.Until
		}
		open = append(open, p)
	}
	slices.SortFunc(open, func(a, b proposal) int {
		return cmp.Or(cmp.Compare(a.view.Topology, b.view.Topology), cmp.Compare(a.view.Policy, b.view.Policy))
	})
	return open, guards
}

func (o *Optimizer) describeProposals() api.Proposals {
	open, _ := o.openProposals(o.options.Now())
	views := make([]api.Proposal, len(open))
	for i := range open {
		views[i] = open[i].view
	}
	return api.Proposals{Proposals: views}
}

func (o *Optimizer) findProposal(id string) (proposal, actions.Round, error) {
	now := o.options.Now()
	if _, err := o.roundToChange(now); err != nil {
		return proposal{}, actions.Round{}, err
	}
	open, guards := o.openProposals(now)
	if i := slices.IndexFunc(open, func(p proposal) bool { return p.view.ID == id }); i >= 0 {
		return open[i], guards, nil
	}
	return proposal{}, guards, notFoundError{errors.New("that advice has changed or lapsed, and nothing was done: read it again")}
}

// approve orders that one action, with its read-back and rollback. The policy's mode stays as it is.
func (o *Optimizer) approve(id string) (api.Action, error) {
	p, guards, err := o.findProposal(id)
	if err != nil {
		return api.Action{}, err
	} else if p.view.Obstacle != "" {
		return api.Action{}, errors.New(p.view.Obstacle)
	}
	o.orders.mutex.Lock()
	defer o.orders.mutex.Unlock()
	rec := o.orders.wanted()
	if !p.start(guards, &rec) {
		return api.Action{}, errors.New("the topology has changed since that advice, and nothing was done")
	}
	o.orders.ask(approvalChange{round: guards, topology: p.view.Topology, start: p.start}, guards.Now)
	action := describeAction(rec.Change(p.view.Topology))
	action.Pending = true
	return action, nil
}

// dismiss goes by policy and topology, since each review's proposal differs a little from the last.
func (o *Optimizer) dismiss(id string) (api.Proposal, error) {
	const lasts = 24 * time.Hour
	p, guards, err := o.findProposal(id)
	if err != nil || !p.view.DismissedUntil.IsZero() {
		return p.view, err
	}
	since := guards.Now.UTC()
	p.view.DismissedUntil = since.Add(lasts).Truncate(time.Second)
	o.orders.mutex.Lock()
	defer o.orders.mutex.Unlock()
	dismissal := record.Dismissal{Policy: p.view.Policy, Topology: p.view.Topology, Since: since, Until: p.view.DismissedUntil}
	o.orders.ask(dismissalChange{dismissal}, guards.Now)
	return p.view, nil
}
