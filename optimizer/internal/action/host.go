package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/command"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

const (
	// offBlacklist outlasts the ban that Storm's default settings give a host for having been away: 30 minutes,
	// renewable for five more.
	offBlacklist = time.Hour
	// leaving is how long Nimbus may go on listing a supervisor that was stopped.
	leaving = 5 * time.Minute
	// longestEmptying ends an attempt that something keeps holding up.
	longestEmptying = 2 * time.Hour
)

// Host takes one to a stage: emptying, waking, or back into use. From there it goes round by itself, through
// releasing and released.
type Host struct {
	Name   string
	Stage  state.Stage
	Reason string
	// Seen is when it entered the stage that it was found at, and zero if it had no entry.
	Seen time.Time
}

func (c Host) outdated(r request) bool {
	return !cmp.Or(r.rec.Host(c.Name), &state.Host{}).Since.Equal(c.Seen)
}

// refusal asks only for the mode to bring a host back, since that restarts nothing.
func (c Host) refusal(r request) *Refusal {
	refusal := cmp.Or(refuseIf(c.outdated(r), Outdated, "The host has changed since."), r.onlyAdvice(""))
	if refusal != nil || c.Stage != state.Emptying {
		return refusal
	}
	frozen := r.Config.Freeze.Refusal(r.Now)
	switch {
	case !r.Config.Consolidation.CanRelease():
		return Refuse(Forbidden, "No host is emptied, because there are no commands to release and wake one: "+
			"see stormvane.node.release.command.")
	case r.rec.Pause("") != nil:
		return waitsForResume
	default:
		return refuseIf(frozen != "", Waiting, "%s", frozen)
	}
}

func (c Host) apply(r request) {
	if c.outdated(r) {
		return
	}
	if r.rec.Host(c.Name) == nil {
		r.rec.Hosts = append(r.rec.Hosts, state.Host{Host: c.Name})
	}
	h := r.rec.Host(c.Name)
	switch c.Stage {
	case state.Emptying:
		r.enterHost(h, c.Stage, c.Reason)
		h.ActionID = r.rec.NewActionID("release")
	case state.Waking:
		r.wake(r.rec, h, c.Reason)
	default:
		r.reopen(h, c.Reason)
	}
}

// presence is what a round shows of a host.
type presence struct {
	supervisors []scheduler.Supervisor
	workers     int
	// awaited means that an action which took workers from it may yet bring them back, and wanted that one is doing so.
	awaited, wanted bool
}

// advanceHosts also closes those that are out of use.
func (r round) advanceHosts() {
	r.rec.Restarts = slices.DeleteFunc(r.rec.Restarts,
		func(one state.Restarts) bool { return r.Now.Sub(one.Time) >= time.Hour })
	if len(r.stored.Hosts)+len(r.rec.Hosts) == 0 {
		r.rec.KnownHosts = 0
		return
	}
	hosts := r.presences()
	r.noteSuccessor(hosts)
	for i := range r.rec.Hosts {
		h := &r.rec.Hosts[i]
		known := r.stored.Host(h.Host)
		if known != nil && known.Stage == h.Stage && known.Since.Equal(h.Since) {
			r.advanceHost(h, hosts[h.Host])
		}
	}
	r.rec.Hosts = slices.DeleteFunc(r.rec.Hosts, func(h state.Host) bool {
		known := r.stored.Host(h.Host)
		over := r.Now.After(h.Until) && !h.OffBlacklist && (h.Failures == 0 || r.Now.Sub(h.Until) > setbacksKeep)
		return h.Stage == state.InUse && known != nil && known.Stage == state.InUse && over ||
			h.Stage == state.Released && r.rec.Drain(h.Host) != nil
	})
	for _, h := range r.rec.HostsAt(state.Releasing, state.Released, state.Waking) {
		r.path.flapping.excuse(h.Host)
	}
	for i := range r.Snapshot.Supervisors {
		s := &r.Snapshot.Supervisors[i]
		// A host that is opened takes workers at once, but one that is closed must be so in ZooKeeper before it counts
		// as empty.
		h := r.rec.Host(s.Host)
		if h != nil && h.Closed {
			s.Drained = true
		}
	}
	r.holdNewTopologies()
}

func (r round) presences() map[string]presence {
	hosts, hostOf := map[string]presence{}, map[string]string{}
	change := func(supervisor string, do func(*presence)) {
		host, listed := hostOf[supervisor]
		if listed {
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
	for i := range r.rec.Actions {
		a := &r.rec.Actions[i]
		if a.Open() {
			for _, w := range a.From {
				change(w.Supervisor, func(p *presence) { p.awaited = true })
			}
			for _, w := range a.To {
				change(w.Supervisor, func(p *presence) { p.wanted = p.wanted || a.Last().Stage == state.Reverting })
			}
		}
	}
	return hosts
}

// noteSuccessor takes a further host for the one that was being woken, since a cloud gives a new machine a new name.
func (r round) noteSuccessor(hosts map[string]presence) {
	known := len(hosts)
	var awaited *state.Host
	for _, h := range r.rec.HostsAt(state.Releasing, state.Released, state.Waking) {
		if hosts[h.Host].supervisors == nil {
			known++
			if h.Stage == state.Waking && (awaited == nil || h.Since.Before(awaited.Since)) {
				awaited = h
			}
		}
	}
	switch {
	case awaited == nil:
		r.rec.KnownHosts = 0
	case r.rec.KnownHosts > 0 && known > r.rec.KnownHosts:
		r.reopen(awaited, "A host of another name has joined in its place.")
	default:
		r.rec.KnownHosts = max(r.rec.KnownHosts, known)
	}
}

func (r round) advanceHost(h *state.Host, p presence) {
	c, listed, waited := &r.Config.Consolidation, p.supervisors != nil, r.Now.Sub(h.Since)
	reported := r.reported(h.ActionID, h.Stage)
	ran, failed := reported != nil, reported != nil && reported.to == state.Abandoned
	switch {
	case h.Stage == state.Emptying:
		r.advanceEmptying(h, p)
	case h.Stage == state.Releasing && p.workers > 0 && !ran:
		r.reopen(h, "It got a worker before it was released.")
		h.Failed = true
	case h.Stage == state.Releasing && failed:
		r.fail(h, state.InUse, "The release command failed: "+reported.reason+". It is woken should it go away all "+
			"the same.")
	case h.Stage == state.Releasing && ran && !listed:
		r.enterHost(h, state.Released, "The release command succeeded, and Nimbus no longer lists it.")
		h.Failures = 0
	case h.Stage == state.Releasing && ran && waited > c.Timeout+leaving:
		r.fail(h, state.InUse, "The release command succeeded, but Nimbus still lists it. It is woken should it go "+
			"away after all.")
	case h.Stage == state.Released && listed:
		r.reopen(h, "Nimbus lists it again.")
	case h.Stage == state.Released && c.Mode != scheduler.Act && len(c.Wake) > 0 && !r.Now.Before(h.Until):
		r.wake(r.rec, h, "The mode of consolidation is no longer act.")
	case h.Stage == state.Waking && listed:
		r.reopen(h, fmt.Sprintf("Nimbus lists it again, after %s.", waited.Round(time.Second)))
	case h.Stage == state.Waking && failed:
		r.fail(h, state.Released, "The wake command failed: "+reported.reason+". Its capacity is missing.")
	case h.Stage == state.Waking && ran && waited > c.WakeTimeout():
		r.fail(h, state.Released,
			fmt.Sprintf("The wake command succeeded, but Nimbus does not list it after %s. Its capacity is missing.",
				c.WakeTimeout()))
	case h.Stage == state.InUse && !listed && h.Failed && r.Now.Before(h.Until):
		r.wake(r.rec, h, "It went away after its release was taken to have failed.")
	case h.Stage == state.InUse && (!listed || waited > offBlacklist):
		h.OffBlacklist = false
	}
}

func (r round) advanceEmptying(h *state.Host, p presence) {
	c := &r.Config.Consolidation
	switch {
	case c.Mode != scheduler.Act || !c.CanRelease():
		r.reopen(h, "The settings no longer allow its release.")
	case p.supervisors == nil:
		r.reopen(h, "Nimbus no longer lists it, though it was not released.")
	case r.rec.Drain(h.Host) != nil || r.rec.Pause("") != nil:
		r.reopen(h, "The admin drained it, or paused all moves.")
	case p.wanted:
		r.reopen(h, "Its workers go back to it.")
		h.Until = r.after(lengthened(r.Config.Cooldown, 1))
	case p.workers == 0 && !p.awaited:
		r.enterHost(h, state.Releasing, "Nimbus shows no worker there.")
		h.Supervisors = offers(p.supervisors)
	case r.Now.Sub(h.Since) > longestEmptying:
		r.reopen(h, fmt.Sprintf("It has not become empty in %s.", longestEmptying))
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

func (v View) enterHost(h *state.Host, stage state.Stage, reason string) {
	h.Stage, h.Since, h.Reason, h.Failed, h.Until = stage, v.Now.UTC(), reason, false, time.Time{}
	// A waking host is taken off the blacklist beforehand, so that it can take workers in the first round that lists
	// it.
	h.OffBlacklist = h.OffBlacklist || stage != state.Emptying && stage != state.InUse
	h.Closed = stage == state.Emptying || stage == state.Releasing
}

// wake starts an attempt, under an id of its own.
func (v View) wake(rec *state.Record, h *state.Host, reason string) {
	v.enterHost(h, state.Waking, reason)
	h.ActionID = rec.NewActionID("wake")
}

// reopen lets the host take workers, and leaves it alone for the cooldown, or longer if its commands have failed.
func (v View) reopen(h *state.Host, reason string) {
	v.enterHost(h, state.InUse, reason)
	h.Supervisors, h.Until = nil, v.after(lengthened(v.Config.Cooldown, h.Failures))
}

// fail leaves the host alone for ever longer.
// One that cannot be woken is tried again soon, since capacity is missing meanwhile.
func (r round) fail(h *state.Host, stage state.Stage, reason string) {
	wait := lengthened(r.Config.Cooldown, h.Failures+1)
	if stage == state.Released {
		wait = lengthened(r.Config.Consolidation.Timeout, h.Failures) / 2
	}
	r.enterHost(h, stage, reason)
	h.Failures, h.Failed, h.Until = min(h.Failures+1, mostSetbacks), true, r.after(wait)
}

// hostTasks run the admin's commands. After a crash or a failover, one may run a second time.
func (p *Path) hostTasks() (tasks []task) {
	for _, h := range p.stored.HostsAt(state.Releasing, state.Waking) {
		run := func(ctx context.Context, j *job) error {
			if j.stillDue() {
				j.runCommand(ctx, h.Host)
			}
			return nil
		}
		tasks = append(tasks, task{id: h.ActionID, stage: h.Stage, run: run, local: true})
	}
	return tasks
}

func (j *job) runCommand(ctx context.Context, host string) {
	c, options := &j.Config.Consolidation, &j.path.options
	words, err := command.For(map[state.Stage][]string{state.Releasing: c.Release, state.Waking: c.Wake}[j.stage], host)
	if err == nil && options.Command != nil {
		err = options.Command(words)
	} else if err == nil {
		err = command.Run(ctx, words, c.Timeout)
	}
	var outcome progress
	if err != nil {
		outcome = progress{to: state.Abandoned, reason: err.Error()}
		options.Log.Warn("a command failed", "action", j.id, "host", host, "cause", err)
	}
	j.report(outcome)
}

// hostWarnings keep a failed command, or a host that nothing will wake, from going unnoticed.
func (r round) hostWarnings() (warnings []string) {
	for _, h := range r.stored.Hosts {
		switch {
		case h.Failed && (h.Stage == state.Released || r.Now.Before(h.Until)):
			warnings = append(warnings, fmt.Sprintf("Host %s: %s", h.Host, h.Reason))
		case h.Stage == state.Released && len(r.Config.Consolidation.Wake) == 0:
			warnings = append(warnings,
				fmt.Sprintf("Host %s is released, and there is no command to wake it: start it yourself.", h.Host))
		}
	}
	return warnings
}
