// Package drains empties hosts, a few workers at a time. A worker moves only once the record holds its move.
package drains

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// Advance marks the drained supervisors in the snapshot, adds the moves that are due, and brings wanted up to date.
// Stored is the record as Nimbus has it, and wanted the same with what the admin has ordered since.
func Advance(s *scheduler.Snapshot, stored, wanted *record.Record, now time.Time) {
	if len(stored.Drains)+len(wanted.Drains) == 0 {
		return
	}
	for i := range s.Supervisors {
		sup := &s.Supervisors[i]
		sup.Drained = stored.Drain(sup.Host) != nil || wanted.Drain(sup.Host) != nil
	}
	s.ForcedHosts = forcedHosts(wanted)
	if s.Validate() != nil {
		return
	}
	movable := slices.DeleteFunc(Survey(s, wanted).Moves, pausedIn(s, wanted))
	for i := range wanted.Drains {
		d := &wanted.Drains[i]
		d.Moves = slices.DeleteFunc(d.Moves, func(m scheduler.Move) bool {
			if !runs(s, m) {
				wanted.LastMoved = now.UTC()
			}
			return !slices.ContainsFunc(movable, func(p scheduler.PlannedMove) bool { return p.Topology == m.Topology && p.From == m.From })
		})
		// These came from the stored record. Those that are ordered below wait for a round that shows them there.
		s.Moves = append(s.Moves, d.Moves...)
	}
	// One batch at a time in the whole cluster, however many hosts are drained.
	for i, busy := 0, len(s.Moves) > 0; i < len(wanted.Drains) && !busy; i++ {
		busy = order(&wanted.Drains[i], movable, now.Sub(wanted.LastMoved))
	}
}

// Survey says where the workers on the drained hosts would go.
func Survey(s *scheduler.Snapshot, r *record.Record) scheduler.Evacuation {
	var hosts []string
	for _, d := range r.Drains {
		hosts = append(hosts, d.Host)
	}
	asOrdered := *s
	asOrdered.ForcedHosts = forcedHosts(r)
	return scheduler.Evacuate(&asOrdered, hosts...)
}

func forcedHosts(r *record.Record) (hosts []string) {
	for _, d := range r.Drains {
		if d.Force {
			hosts = append(hosts, d.Host)
		}
	}
	return hosts
}

func pausedIn(s *scheduler.Snapshot, r *record.Record) func(scheduler.PlannedMove) bool {
	return func(m scheduler.PlannedMove) bool {
		return len(r.Pauses) > 0 && slices.ContainsFunc(s.Topologies, func(t scheduler.Topology) bool { return t.ID == m.Topology && r.Paused(t.Name) })
	}
}

func runs(s *scheduler.Snapshot, m scheduler.Move) bool {
	return slices.ContainsFunc(s.Topologies, func(t scheduler.Topology) bool {
		return t.ID == m.Topology && slices.ContainsFunc(t.Workers, func(w scheduler.Worker) bool { return w.Slot == m.From })
	})
}

// order adds the drain's next batch if its pause is over. It says whether the drain has workers to move, now or later.
func order(d *record.Drain, movable []scheduler.PlannedMove, quiet time.Duration) (busy bool) {
	for _, m := range movable {
		if m.Host != d.Host {
			continue
		}
		if busy = true; len(d.Moves) >= d.Batch || quiet < time.Duration(d.PauseSecs)*time.Second {
			break
		}
		d.Ordered++
		d.Moves = append(d.Moves, scheduler.Move{ActionID: fmt.Sprintf("%s.%d", d.ActionID, d.Ordered), Topology: m.Topology, From: m.From})
	}
	return busy
}
