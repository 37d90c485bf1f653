package consolidate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/action"
	"github.com/stormvane/stormvane/optimizer/internal/policy"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// advise words the orders and the moves. All but bringing a host back is confirmed only once it has been wanted for
// a while, so that a burst restarts nothing. It takes and returns since when each has been.
func (r *review) advise(before map[string]time.Time) (wanted map[string]time.Time) {
	const intervals, longest = 6, time.Minute
	wanted = map[string]time.Time{}
	lasting := func(subject string) bool {
		wanted[subject] = cmp.Or(before[subject], r.Now)
		return r.Now.Sub(wanted[subject]) >= min(intervals*r.Config.Interval, longest)
	}
	advising, closing := r.settings.Mode == scheduler.Advise, false
	var releases []action.Host
	for _, order := range r.orders {
		emptying := order.Stage == state.Emptying
		p := action.Proposal{Change: order, Reasons: []string{order.Reason}}
		p.Confirmed = lasting("host "+order.Name) || !emptying
		r.Advice, closing = append(r.Advice, policy.Advice{Proposal: p}), closing || emptying
		if advising && emptying && p.Confirmed {
			releases = append(releases, order)
		}
	}
	restarts := 0
	for _, a := range r.adviceOnMoves() {
		// Workers leave a host only once that is closed.
		a.Confirmed = lasting(a.Topology) && (advising || !closing)
		if a.Summary == "" {
			restarts += a.Restarts
		}
		r.Advice = append(r.Advice, a)
	}
	if releases != nil {
		r.Advice = append(r.Advice, r.adviceToRelease(releases, restarts))
	}
	return wanted
}

// adviceOnMoves has one for each topology, the most urgent first. Only relief is shown to the admin by itself.
func (r *review) adviceOnMoves() (advice []policy.Advice) {
	var changes []action.Move
	reasons := map[string][]string{}
	for _, m := range r.moves {
		id := m.topology.ID
		i := slices.IndexFunc(changes, func(c action.Move) bool { return c.Topology == id })
		if i < 0 {
			i = len(changes)
			changes = append(changes, action.Move{Rearrangement: scheduler.Rearrangement{Topology: id}, ForNodes: true})
		}
		c := &changes[i]
		c.From, c.To, c.Urgent = append(c.From, m.Worker), append(c.To, m.arrival()), c.Urgent || m.relief
		if !slices.Contains(reasons[id], m.reason) {
			reasons[id] = append(reasons[id], m.reason)
		}
	}
	for _, c := range changes {
		a := r.MoveAdvice(c, reasons[c.Topology])
		a.Benefit = "It takes work off a node that is, or soon will be, overloaded."
		if !c.Urgent {
			a.Summary = ""
		}
		advice = append(advice, a)
	}
	return advice
}

func (r *review) adviceToRelease(orders []action.Host, restarts int) policy.Advice {
	var hosts, reasons []string
	var watts float64
	for _, order := range orders {
		hosts, reasons = append(hosts, order.Name), append(reasons, order.Name+": "+order.Reason)
		watts += r.Config.Power.Of(order.Name).IdleWatts
	}
	return policy.Advice{
		Proposal: action.Proposal{Reasons: reasons, Confirmed: true}, Restarts: restarts,
		Summary:  fmt.Sprintf("Empty and release %s.", policy.Some(hosts)),
		Benefit:  fmt.Sprintf("It would save %.0f W, by the power curves.", watts),
		Obstacle: "Hosts are released only under stormvane.consolidate: act, which also wakes them again.",
	}
}
