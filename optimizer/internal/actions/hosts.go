package actions

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// pardon outlasts the ban that Storm's default settings give a host for having been away: 30 minutes, renewable for five more.
	pardon = time.Hour
	// leaving is how long Nimbus may go on listing a supervisor that was stopped.
	leaving = 5 * time.Minute
	// longestEmptying ends an attempt that something keeps holding up.
	longestEmptying = 2 * time.Hour
)

// presence is what a round shows of a host.
type presence struct {
	supervisors []scheduler.Supervisor
	workers     int
	// awaited means that an action which took workers from it may yet bring them back, and wanted that one is doing so.
	awaited, wanted bool
}

// AdvanceHosts takes each host a stage further in wanted, if the stored record shows the one that it is at, and closes those out of use.
func (r Round) AdvanceHosts(stored, wanted *record.Record) {
	wanted.Restarts = slices.DeleteFunc(wanted.Restarts, func(one record.Restarts) bool { return r.Now.Sub(one.Time) >= time.Hour })
	if len(stored.Hosts)+len(wanted.Hosts) == 0 {
		wanted.KnownHosts = 0
		return
	}
	hosts := r.presences(wanted)
	r.noteSuccessor(wanted, hosts)
	for i := range wanted.Hosts {
		h := &wanted.Hosts[i]
		if known := stored.Host(h.Host); known != nil && known.Stage == h.Stage && known.Since.Equal(h.Since) {
			r.advanceHost(h, hosts[h.Host], wanted)
		}
	}
	wanted.Hosts = slices.DeleteFunc(wanted.Hosts, func(h record.Host) bool {
		known := stored.Host(h.Host)
		over := r.Now.After(h.Until) && !h.Pardoned && (h.Failures == 0 || r.Now.Sub(h.Until) > setbacksKeep)
		return h.Stage == record.InUse && known != nil && known.Stage == record.InUse && over || h.Stage == record.Released && wanted.Drain(h.Host) != nil
	})
	for i := range r.Snapshot.Supervisors {
		s := &r.Snapshot.Supervisors[i]
		// A host that is opened takes workers at once, but one that is closed must be so in ZooKeeper before it counts as empty.
		if h := wanted.Host(s.Host); h != nil && h.Closed {
			s.Drained = true
		}
	}
	r.holdNewTopologies(wanted)
}

func (r Round) presences(rec *record.Record) map[string]presence {
	hosts, hostOf := map[string]presence{}, map[string]string{}
	change := func(supervisor string, do func(*presence)) {
		if host, listed := hostOf[supervisor]; listed {
			p := hosts[host]
			do(&p)
			hosts[host] = p
		}
	}
	for _, s := range r.Snapshot.Supervisors {
		hostOf[s.ID] = s.Host
		change(s.ID, func(p *presence) { p.supervisors = append(p.supervisors, s) })
	}
	for i := range r.Snapshot.Topologies {
		for _, w := range r.Snapshot.Topologies[i].Running() {
			change(w.Supervisor, func(p *presence) { p.workers++ })
		}
	}
	for i := range rec.Changes {
		if a := &rec.Changes[i]; a.Open() {
			for _, w := range a.From {
				change(w.Supervisor, func(p *presence) { p.awaited = true })
			}
			for _, w := range a.To {
				change(w.Supervisor, func(p *presence) { p.wanted = p.wanted || a.Last().Stage == record.Reverting })
			}
		}
	}
	return hosts
}

// noteSuccessor takes a further host for the one that was being woken, since a cloud gives a new machine a new name.
func (r Round) noteSuccessor(rec *record.Record, hosts map[string]presence) {
	known := len(hosts)
	var awaited *record.Host
	for _, h := range rec.HostsAt(record.Releasing, record.Released, record.Waking) {
		if hosts[h.Host].supervisors == nil {
			if known++; h.Stage == record.Waking && (awaited == nil || h.Since.Before(awaited.Since)) {
				awaited = h
			}
		}
	}
	switch {
	case awaited == nil:
		rec.KnownHosts = 0
	case rec.KnownHosts > 0 && known > rec.KnownHosts:
		r.Reopen(awaited, "A host of another name has joined in its place.")
	default:
		rec.KnownHosts = max(rec.KnownHosts, known)
	}
}

func (r Round) advanceHost(h *record.Host, p presence, rec *record.Record) {
	c, listed, waited := &r.Control.Consolidation, p.supervisors != nil, r.Now.Sub(h.Since)
	progress := r.Progress[h.ActionID]
	ran, failed := progress.From == h.Stage, progress.From == h.Stage && progress.To == record.Abandoned
	switch {
	case h.Stage == record.Emptying:
		r.advanceEmptying(h, p, rec)
	case h.Stage == record.Releasing && p.workers > 0 && !ran:
		r.Reopen(h, "It got a worker before it was released.")
		h.Failed = true
	case h.Stage == record.Releasing && failed:
		r.fail(h, record.InUse, "The release command failed: "+progress.Reason+". It is woken should it go away all the same.")
	case h.Stage == record.Releasing && ran && !listed:
		r.EnterHost(h, record.Released, "The release command succeeded, and Nimbus no longer lists it.")
		h.Failures = 0
	case h.Stage == record.Releasing && ran && waited > c.Timeout+leaving:
		r.fail(h, record.InUse, "The release command succeeded, but Nimbus still lists it. It is woken should it go away after all.")
	case h.Stage == record.Released && listed:
		r.Reopen(h, "Nimbus lists it again.")
	case h.Stage == record.Released && c.Mode != scheduler.Act && len(c.Wake) > 0 && !r.Now.Before(h.Until):
		r.Wake(rec, h, "The mode of consolidation is no longer act.")
	case h.Stage == record.Waking && listed:
		r.Reopen(h, fmt.Sprintf("Nimbus lists it again, after %s.", waited.Round(time.Second)))
	case h.Stage == record.Waking && failed:
		r.fail(h, record.Released, "The wake command failed: "+progress.Reason+". Its capacity is missing.")
	case h.Stage == record.Waking && ran && waited > c.WakePatience():
		r.fail(h, record.Released,
			fmt.Sprintf("The wake command succeeded, but Nimbus does not list it after %s. Its capacity is missing.", c.WakePatience()))
	case h.Stage == record.InUse && !listed && h.Failed && r.Now.Before(h.Until):
		r.Wake(rec, h, "It went away after its release was taken to have failed.")
	case h.Stage == record.InUse && (!listed || waited > pardon):
		h.Pardoned = false
	}
}

func (r Round) advanceEmptying(h *record.Host, p presence, rec *record.Record) {
	switch c := &r.Control.Consolidation; {
	case c.Mode != scheduler.Act || !c.CanRelease():
		r.Reopen(h, "The settings no longer allow its release.")
	case p.supervisors == nil:
		r.Reopen(h, "Nimbus no longer lists it, though it was not released.")
	case rec.Drain(h.Host) != nil || rec.Pause("") != nil:
		r.Reopen(h, "The admin drained it, or paused all moves.")
	case p.wanted:
		r.Reopen(h, "Its workers go back to it.")
		h.Until = r.Now.Add(lengthened(r.Control.Cooldown, 1)).UTC().Truncate(time.Second)
	case p.workers == 0 && !p.awaited:
		r.EnterHost(h, record.Releasing, "Nimbus shows no worker there.")
		h.Supervisors = offers(p.supervisors)
	case r.Now.Sub(h.Since) > longestEmptying:
		r.Reopen(h, fmt.Sprintf("It has not become empty in %s.", longestEmptying))
	}
}

// offers leaves out what holds for one round only.
func offers(supervisors []scheduler.Supervisor) (plain []scheduler.Supervisor) {
	for _, s := range supervisors {
		if s.Measured != nil {
			s.Measured = &scheduler.MeasuredCPU{CapacityPercent: s.Measured.CapacityPercent}
		}
		s.Drained, s.Unsteady, s.Blacklisted, s.Greylisted = false, false, false, false
		plain = append(plain, s)
	}
	return plain
}

// EnterHost puts a host into a stage.
func (r Round) EnterHost(h *record.Host, stage record.Stage, reason string) {
	h.Stage, h.Since, h.Reason, h.Failed, h.Until = stage, r.Now.UTC(), reason, false, time.Time{}
	// A waking host is pardoned beforehand, so that it can take workers in the first round that lists it.
	h.Closed, h.Pardoned = stage == record.Emptying || stage == record.Releasing, h.Pardoned || stage != record.Emptying && stage != record.InUse
}

// Wake starts an attempt, under an id of its own.
func (r Round) Wake(rec *record.Record, h *record.Host, reason string) {
	r.EnterHost(h, record.Waking, reason)
	h.ActionID = rec.NewActionID("wake")
}

// Reopen lets the host take workers, and leaves it alone for the cooldown, or longer if its commands have failed.
func (r Round) Reopen(h *record.Host, reason string) {
	r.EnterHost(h, record.InUse, reason)
	h.Supervisors, h.Until = nil, r.Now.Add(lengthened(r.Control.Cooldown, h.Failures)).UTC().Truncate(time.Second)
}

// fail leaves the host alone for ever longer. One that cannot be woken is tried again soon, since capacity is missing meanwhile.
func (r Round) fail(h *record.Host, stage record.Stage, reason string) {
	wait := lengthened(r.Control.Cooldown, h.Failures+1)
	if stage == record.Released {
		wait = lengthened(r.Control.Consolidation.Timeout, h.Failures) / 2
	}
	r.EnterHost(h, stage, reason)
	h.Failures, h.Failed, h.Until = min(h.Failures+1, mostSetbacks), true, r.Now.Add(wait).UTC().Truncate(time.Second)
}

// holdNewTopologies lets one that lacks slots wait for hosts to be woken, because it would keep the few workers that it starts with.
func (r Round) holdNewTopologies(rec *record.Record) {
	s, c := r.Snapshot, &r.Control.Consolidation
	coming := rec.HostsAt(record.Emptying, record.Releasing, record.Released, record.Waking)
	coming = slices.DeleteFunc(coming, func(h *record.Host) bool { return h.Failed })
	if len(coming) == 0 || c.Mode != scheduler.Act || s.Settings.Packing == scheduler.PackResources {
		return
	}
	free := FreeSlots(s)
	for i := range s.Topologies {
		t := &s.Topologies[i]
		if len(t.Workers)+len(t.Previous) > 0 || t.Rebalancing {
			continue
		}
		wanted := min(t.RequestedWorkers, t.ExecutorCount())
		if wanted > free && free > 0 && r.Now.Sub(time.Unix(t.LaunchTimeSecs, 0)) < c.WakePatience() && !t.IsTrial() {
			s.Holds = append(s.Holds, scheduler.Hold{Topology: t.ID, Cause: "released nodes are woken for its workers"})
		} else {
			free = max(0, free-wanted)
		}
	}
}

// FreeSlots counts those that could take a worker now.
func FreeSlots(s *scheduler.Snapshot) (free int) {
	open := map[string]bool{}
	for i := range s.Supervisors {
		if sup := &s.Supervisors[i]; !sup.Drained && !sup.Blacklisted {
			open[sup.ID], free = true, free+len(sup.Ports)
		}
	}
	for i := range s.Topologies {
		for _, w := range s.Topologies[i].Running() {
			if open[w.Supervisor] {
				free--
			}
		}
	}
	return max(0, free)
}
