package history

import (
	"cmp"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// news is what one record has and the one before had not.
type news struct {
	stored, before *state.Record
	now            time.Time
	entries        []Entry
}

// NewIn words that. To a new process all of it is new, and the keys keep it single.
func NewIn(stored, before *state.Record, now time.Time) []Entry {
	n := news{stored: stored, before: before, now: now}
	n.ofActions()
	n.ofHosts()
	n.ofOrders()
	n.ofTunings()
	return n.entries
}

// add returns the entry, which is valid until the next.
func (n *news) add(event, subject, topology string, at time.Time, reasons ...string) *Entry {
	e := About(nil, event, subject, at, reasons...)
	e.Topology = topology
	if n.stored.FirstName(topology) != topology {
		e.CopyOf = n.stored.FirstName(topology)
	}
	n.entries = append(n.entries, e)
	return &n.entries[len(n.entries)-1]
}

func (n *news) ofActions() {
	for _, a := range n.stored.Actions {
		known, old := 0, n.before.LastAction(a.Name)
		if old != nil && old.ActionID == a.ActionID {
			known = min(len(old.Steps), len(a.Steps))
		}
		for _, s := range a.Steps[known:] {
			e := n.add(string(s.Stage), a.ActionID, a.Name, s.Time, s.Reasons...)
			e.TopologyID, e.ActionID, e.From, e.To = a.Topology, a.ActionID, s.From, s.To
		}
	}
	for _, s := range n.stored.SpoutStops {
		old := n.before.SpoutStop(s.Topology)
		if old == nil || old.Stage != s.Stage {
			e := n.add(string(s.Stage), s.ActionID, s.Name, s.Since, s.Reason)
			e.TopologyID, e.ActionID = s.Topology, s.ActionID
		}
	}
}

func (n *news) ofHosts() {
	add := func(event, host, actionID string, opens bool, at time.Time, reason string) {
		e := n.add(event, host, "", at, reason)
		e.ActionID, e.From = actionID, []string{host}
		if opens {
			e.From, e.To = nil, e.From
		}
	}
	for _, d := range n.stored.Drains {
		old := n.before.Drain(d.Host)
		if old == nil {
			add("drained", d.Host, d.ActionID, false, d.Since, "The admin drained the host.")
		}
		if d.Stage != cmp.Or(old, &state.Drain{}).Stage && d.Stage != "" {
			add(string(d.Stage), d.Host, d.ActionID, false, d.Changed, describeStage(d))
		}
	}
	for _, d := range n.before.Drains {
		if n.stored.Drain(d.Host) == nil {
			add("undrained", d.Host, d.ActionID, true, n.now, "The admin opened the host again.")
		}
	}
	for _, h := range n.stored.Hosts {
		old := n.before.Host(h.Host)
		if old == nil || !old.Since.Equal(h.Since) {
			add(string(h.Stage), h.Host, h.ActionID, h.Stage == state.Waking || h.Stage == state.InUse, h.Since, h.Reason)
		}
	}
}

func describeStage(d state.Drain) string {
	switch d.Stage {
	case state.Blocked:
		return "Workers still run there: " + d.Cause + "."
	case state.Empty:
		return "Nimbus shows no worker there."
	default:
		return "Its workers are moving."
	}
}

func (n *news) ofOrders() {
	for _, p := range n.stored.Pauses {
		if n.before.Pause(p.Topology) == nil {
			n.add("paused", p.Topology, p.Topology, p.Since, "The admin paused all moves.")
		}
	}
	for _, p := range n.before.Pauses {
		if n.stored.Pause(p.Topology) == nil {
			n.add("resumed", p.Topology, p.Topology, n.now, "The admin ended the pause.")
		}
	}
	for _, s := range n.stored.Scalings {
		old := cmp.Or(n.before.Scaling(s.Name), &state.Scaling{})
		if !s.Goal.Since.IsZero() && !s.Goal.Since.Equal(old.Goal.Since) {
			reason := "The admin had the autoscaler keep it up with its input."
			if s.Goal.Target > 0 {
				reason = fmt.Sprintf("The admin gave it a target of %g tuples a second.", s.Goal.Target)
			}
			n.add("goal", s.Name, s.Name, s.Goal.Since, reason)
		}
		if !s.Held.IsZero() && !s.Held.Equal(old.Held) {
			n.add("held", s.Name, s.Name, s.Held, "Somebody else set its size, so the autoscaler only advises.")
		}
	}
	for _, d := range n.stored.Dismissals {
		if n.before.Dismissal(d.Policy, d.Topology) == nil {
			n.add("dismissed", d.Policy+"/"+d.Topology, d.Topology, d.Since,
				fmt.Sprintf("The admin dismissed the advice to %s until %s.", d.Policy, d.Until.Format(time.RFC3339)))
		}
	}
	chosen := n.stored.Strategy
	switch chosen.Name {
	case n.before.Strategy.Name:
	case "":
		n.add("strategy", "", "", n.now, "The admin went back to the strategy in storm.yaml.")
	default:
		n.add("strategy", chosen.Name, "", chosen.Since, "The admin made "+chosen.Name+" the default strategy.")
	}
}

func (n *news) ofTunings() {
	for i := range n.stored.Tunings {
		t := &n.stored.Tunings[i]
		old := cmp.Or(n.before.Tuning(t.Topology), &state.Tuning{})
		add := func(event string, at, known time.Time, reason string) {
			if !at.IsZero() && !at.Equal(known) {
				n.add(event, t.Name, t.Name, at, reason)
			}
		}
		add("tuning", t.Allowed, old.Allowed, "The admin let tuning act on it.")
		add("restored", t.Restored, old.Restored, "The admin had its owner's values put back.")
		add("tuned", t.Search.Ended, old.Search.Ended, t.Search.Result())
	}
}
