package history

import (
	"cmp"
	"fmt"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// Entry is one thing that happened, as the store keeps it.
type Entry struct {
	// A later entry with the same Key replaces the earlier.
	Key        string    `json:"key"`
	Time       time.Time `json:"time"`
	Topology   string    `json:"topology,omitempty"`
	TopologyID string    `json:"topology_id,omitempty"`
	CopyOf     string    `json:"copy_of,omitempty"`
	Event      string    `json:"event"`
	State      State     `json:"state,omitempty"`
	ActionID   string    `json:"action_id,omitempty"`
	From       []string  `json:"from,omitempty"`
	To         []string  `json:"to,omitempty"`
	Reasons    []string  `json:"reasons,omitempty"`
}

// About starts an entry on a topology, which may be nil. It is known by its event, subject and time,
// so that one which is written twice stands once.
func About(t *scheduler.Topology, event, subject string, at time.Time, reasons ...string) Entry {
	e := Entry{Key: fmt.Sprintf("%s/%s/%d", event, subject, at.UnixNano()), Time: at, Event: event, Reasons: reasons}
	if t != nil {
		e.Topology, e.TopologyID, e.CopyOf = t.Name, t.ID, t.CopyOf
	}
	return e
}

// NewIn words what the stored record has and the one before had not. To a new process all of it is new, and the keys keep it single.
func NewIn(stored, before *state.Record, now time.Time) (entries []Entry) {
	add := func(what, subject string, at time.Time, e Entry) {
		e.Key, e.Time, e.Event = About(nil, what, subject, at).Key, at, what
		if stored.FirstName(e.Topology) != e.Topology {
			e.CopyOf = stored.FirstName(e.Topology)
		}
		entries = append(entries, e)
	}
	for _, a := range stored.Actions {
		known := 0
		if old := before.LastAction(a.Name); old != nil && old.ActionID == a.ActionID {
			known = min(len(old.Steps), len(a.Steps))
		}
		for _, s := range a.Steps[known:] {
			add(string(s.Stage), a.ActionID, s.Time,
				Entry{Topology: a.Name, TopologyID: a.Topology, ActionID: a.ActionID, From: s.From, To: s.To, Reasons: s.Reasons})
		}
	}
	for _, s := range stored.SpoutStops {
		old := before.SpoutStop(s.Topology)
		if old == nil || old.Stage != s.Stage {
			e := Entry{Topology: s.Name, TopologyID: s.Topology, ActionID: s.ActionID, Reasons: []string{s.Reason}}
			add(string(s.Stage), s.ActionID, s.Since, e)
		}
	}
	for _, d := range stored.Drains {
		if before.Drain(d.Host) == nil {
			add("drained", d.Host, d.Since, Entry{ActionID: d.ActionID, From: []string{d.Host}, Reasons: []string{"The admin drained the host."}})
		}
	}
	for _, d := range before.Drains {
		if stored.Drain(d.Host) == nil {
			add("undrained", d.Host, now, Entry{ActionID: d.ActionID, To: []string{d.Host}, Reasons: []string{"The admin opened the host again."}})
		}
	}
	for _, h := range stored.Hosts {
		if old := before.Host(h.Host); old == nil || !old.Since.Equal(h.Since) {
			e := Entry{ActionID: h.ActionID, From: []string{h.Host}, Reasons: []string{h.Reason}}
			if h.Stage == state.Waking || h.Stage == state.InUse {
				e.From, e.To = nil, e.From
			}
			add(string(h.Stage), h.Host, h.Since, e)
		}
	}
	for _, p := range stored.Pauses {
		if before.Pause(p.Topology) == nil {
			add("paused", p.Topology, p.Since, Entry{Topology: p.Topology, Reasons: []string{"The admin paused all moves."}})
		}
	}
	for _, p := range before.Pauses {
		if stored.Pause(p.Topology) == nil {
			add("resumed", p.Topology, now, Entry{Topology: p.Topology, Reasons: []string{"The admin ended the pause."}})
		}
	}
	for _, s := range stored.Scalings {
		old := cmp.Or(before.Scaling(s.Name), &state.Scaling{})
		if !s.Goal.Since.IsZero() && !s.Goal.Since.Equal(old.Goal.Since) {
			reason := "The admin had the autoscaler keep it up with its input."
			if s.Goal.Target > 0 {
				reason = fmt.Sprintf("The admin gave it a target of %g tuples a second.", s.Goal.Target)
			}
			add("goal", s.Name, s.Goal.Since, Entry{Topology: s.Name, Reasons: []string{reason}})
		}
		if !s.Held.IsZero() && !s.Held.Equal(old.Held) {
			add("held", s.Name, s.Held, Entry{Topology: s.Name, Reasons: []string{"Somebody else set its size, so the autoscaler only advises."}})
		}
	}
	for _, d := range stored.Dismissals {
		if before.Dismissal(d.Policy, d.Topology) == nil {
			reason := fmt.Sprintf("The admin dismissed the advice to %s until %s.", d.Policy, d.Until.Format(time.RFC3339))
			add("dismissed", d.Policy+"/"+d.Topology, d.Since, Entry{Topology: d.Topology, Reasons: []string{reason}})
		}
	}
	switch c := stored.Strategy; c.Name {
	case before.Strategy.Name:
	case "":
		add("strategy", "", now, Entry{Reasons: []string{"The admin went back to the strategy in storm.yaml."}})
	default:
		add("strategy", c.Name, c.Since, Entry{Reasons: []string{fmt.Sprintf("The admin made %s the default strategy.", c.Name)}})
	}
	return entries
}
