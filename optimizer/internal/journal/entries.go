package journal

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// Key names an entry by what it is about and when that happened, so that one which is written twice stands once.
func Key(event, subject string, at time.Time) string {
	return fmt.Sprintf("%s/%s/%d", event, subject, at.UnixNano())
}

func entryFor(t *scheduler.Topology, what string, view api.Event) api.Entry {
	return api.Entry{
		Key: Key(what, t.ID, view.Time), Time: view.Time, Topology: t.Name, TopologyID: t.ID, Event: what, State: view.State, Reasons: view.Reasons,
	}
}

// entryFor names the workers that end, lost ones included, and those that start. One that a rebalance keeps is neither.
func (r *Round) entryFor(topology int, view api.Event, hosts map[string]string) api.Entry {
	t, d := &r.Snapshot.Topologies[topology], &r.Plan.Decisions[topology]
	entry := entryFor(t, string(d.Outcome), view)
	from, to := without(without(t.Previous, t.Workers), d.Start), d.Start
	if t.Rebalancing {
		to = without(to, t.Previous)
	}
	for _, stop := range d.Stop {
		from, entry.ActionID = append(from, scheduler.Worker{Slot: stop.Slot}), stop.ActionID
	}
	addresses := func(workers []scheduler.Worker) (all []string) {
		for _, w := range workers {
			all = append(all, api.Worker{Host: cmp.Or(hosts[w.Supervisor], w.Supervisor), Port: w.Port}.Address())
		}
		return all
	}
	entry.From, entry.To = addresses(from), addresses(to)
	return entry
}

func (j *Journal) noteHosts(supervisors []scheduler.Supervisor) {
	const mostGone = 10_000
	if j.hosts == nil || len(j.hosts) > len(supervisors)+mostGone {
		j.hosts = make(map[string]string, len(supervisors))
	}
	for i := range supervisors {
		j.hosts[supervisors[i].ID] = supervisors[i].Host
	}
}

func without(workers, others []scheduler.Worker) []scheduler.Worker {
	if len(workers) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(workers), among(others))
}

// NewIn words what the stored record has and the one before had not. To a new process all of it is new, and the keys keep it single.
func NewIn(stored, before *record.Record, now time.Time) (entries []api.Entry) {
	add := func(what, subject string, at time.Time, e api.Entry) {
		e.Key, e.Time, e.Event = Key(what, subject, at), at, what
		entries = append(entries, e)
	}
	for _, a := range stored.Changes {
		known := 0
		if old := before.Change(a.Name); old != nil && old.ActionID == a.ActionID {
			known = min(len(old.Steps), len(a.Steps))
		}
		for _, s := range a.Steps[known:] {
			add(string(s.Stage), a.ActionID, s.Time,
				api.Entry{Topology: a.Name, TopologyID: a.Topology, ActionID: a.ActionID, From: s.From, To: s.To, Reasons: s.Reasons})
		}
	}
	for _, s := range stored.SpoutStops {
		old := before.SpoutStop(s.Topology)
		if old == nil || old.Stage != s.Stage {
			e := api.Entry{Topology: s.Name, TopologyID: s.Topology, ActionID: s.ActionID, Reasons: []string{s.Reason}}
			add(string(s.Stage), s.ActionID, s.Since, e)
		}
	}
	for _, d := range stored.Drains {
		if before.Drain(d.Host) == nil {
			add("drained", d.Host, d.Since, api.Entry{ActionID: d.ActionID, From: []string{d.Host}, Reasons: []string{"The admin drained the host."}})
		}
	}
	for _, d := range before.Drains {
		if stored.Drain(d.Host) == nil {
			add("undrained", d.Host, now, api.Entry{ActionID: d.ActionID, To: []string{d.Host}, Reasons: []string{"The admin opened the host again."}})
		}
	}
	for _, h := range stored.Hosts {
		if old := before.Host(h.Host); old == nil || !old.Since.Equal(h.Since) {
			e := api.Entry{ActionID: h.ActionID, From: []string{h.Host}, Reasons: []string{h.Reason}}
			if h.Stage == record.Waking || h.Stage == record.InUse {
				e.From, e.To = nil, e.From
			}
			add(string(h.Stage), h.Host, h.Since, e)
		}
	}
	for _, p := range stored.Pauses {
		if before.Pause(p.Topology) == nil {
			add("paused", p.Topology, p.Since, api.Entry{Topology: p.Topology, Reasons: []string{"The admin paused all moves."}})
		}
	}
	for _, p := range before.Pauses {
		if stored.Pause(p.Topology) == nil {
			add("resumed", p.Topology, now, api.Entry{Topology: p.Topology, Reasons: []string{"The admin ended the pause."}})
		}
	}
	for _, s := range stored.Scalings {
		old := cmp.Or(before.Scaling(s.Name), &record.Scaling{})
		if !s.Goal.Since.IsZero() && !s.Goal.Since.Equal(old.Goal.Since) {
			reason := "The admin had the autoscaler keep it up with its input."
			if s.Goal.Target > 0 {
				reason = fmt.Sprintf("The admin gave it a target of %g tuples a second.", s.Goal.Target)
			}
			add("goal", s.Name, s.Goal.Since, api.Entry{Topology: s.Name, Reasons: []string{reason}})
		}
		if !s.Held.IsZero() && !s.Held.Equal(old.Held) {
			add("held", s.Name, s.Held, api.Entry{Topology: s.Name, Reasons: []string{"Somebody else set its size, so the autoscaler only advises."}})
		}
	}
	for _, d := range stored.Dismissals {
		if before.Dismissal(d.Policy, d.Topology) == nil {
			reason := fmt.Sprintf("The admin dismissed the advice to %s until %s.", d.Policy, d.Until.Format(time.RFC3339))
			add("dismissed", d.Policy+"/"+d.Topology, d.Since, api.Entry{Topology: d.Topology, Reasons: []string{reason}})
		}
	}
	switch c := stored.Strategy; c.Name {
	case before.Strategy.Name:
	case "":
		add("strategy", "", now, api.Entry{Reasons: []string{"The admin went back to the strategy in storm.yaml."}})
	default:
		add("strategy", c.Name, c.Since, api.Entry{Reasons: []string{fmt.Sprintf("The admin made %s the default strategy.", c.Name)}})
	}
	return entries
}
