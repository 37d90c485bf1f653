package action

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// Drain closes a host, and moves its workers a few at a time. A worker moves only once the record holds its move.
type Drain struct {
	Host             string
	Batch, PauseSecs int
	Force            bool
}

func (c Drain) refusal(r request) *Refusal {
	supervisors := r.Snapshot.Supervisors
	if r.PlacedBy != "" || c.Force || r.rec.Drain(c.Host) != nil {
		return r.placedByAnother()
	}
	if !slices.ContainsFunc(supervisors, func(s scheduler.Supervisor) bool { return s.Host == c.Host }) {
		hint := ""
		if len(supervisors) > 0 {
			i := slices.IndexFunc(supervisors, func(s scheduler.Supervisor) bool { return s.ID == c.Host })
			hint = fmt.Sprintf(" (one reports %q)", supervisors[max(0, i)].Host)
		}
		return Refuse(NotFound, "No supervisor reports the host name %q%s. With --force, it is drained should it "+
			"appear.",
			c.Host, hint)
	}
	// Earlier drains count too, as this host may be where their workers were to go.
	before := r.Survey(r.rec)
	c.apply(r)
	after := r.Survey(r.rec)
	short := len(after.Stuck) - len(before.Stuck)
	return cmp.Or(
		refuseIf(short == 1, NoRoom, "The other hosts are 1 slot short."),
		refuseIf(short > 1, NoRoom, "The other hosts are %d slots short.", short),
		refuseIf(len(after.Pinned) > len(before.Pinned), Forbidden, "A pinned topology has a worker there."),
	)
}

func (c Drain) apply(r request) {
	if r.rec.Drain(c.Host) == nil {
		added := state.Drain{Host: c.Host, Since: r.Now.UTC(), ActionID: r.rec.NewActionID("drain")}
		r.rec.Drains = append(r.rec.Drains, added)
		r.rec.Returns = slices.DeleteFunc(r.rec.Returns, func(back state.Return) bool { return back.Host == c.Host })
	}
	d := r.rec.Drain(c.Host)
	d.Batch, d.PauseSecs, d.Force = c.Batch, c.PauseSecs, c.Force
}

// Undrain opens a host again.
type Undrain struct{ Host string }

func (c Undrain) refusal(r request) *Refusal {
	return refuseIf(r.rec.Drain(c.Host) == nil, NotFound, "%q is not drained.", c.Host)
}

func (c Undrain) apply(r request) {
	r.rec.Drains = slices.DeleteFunc(r.rec.Drains, func(d state.Drain) bool { return d.Host == c.Host })
	r.rec.Returns = append(r.rec.Returns, state.Return{Host: c.Host, Since: r.Now.UTC(), OffBlacklist: true})
}

// Survey says where the workers on the drained hosts would go. The earliest drain chooses first.
func (v View) Survey(rec *state.Record) scheduler.Evacuation {
	asOrdered := *v.Snapshot
	asOrdered.ForcedHosts = forcedHosts(rec)
	var hosts []string
	for _, d := range rec.Drains {
		hosts = append(hosts, d.Host)
	}
	return scheduler.Evacuate(&asOrdered, hosts...)
}

func forcedHosts(rec *state.Record) (hosts []string) {
	for _, d := range rec.Drains {
		if d.Force {
			hosts = append(hosts, d.Host)
		}
	}
	return hosts
}

// Unpaused leaves out the moves that a pause holds back.
func (v View) Unpaused(rec *state.Record, moves []scheduler.PlannedMove) []scheduler.PlannedMove {
	return slices.DeleteFunc(slices.Clone(moves), func(m scheduler.PlannedMove) bool {
		return len(rec.Pauses) > 0 && rec.Paused(v.topology(m.Topology).Name)
	})
}

func (r round) advanceDrains() {
	s := r.Snapshot
	if len(r.stored.Drains)+len(r.rec.Drains) == 0 {
		return
	}
	for i := range s.Supervisors {
		host := s.Supervisors[i].Host
		s.Supervisors[i].Drained = r.stored.Drain(host) != nil || r.rec.Drain(host) != nil
	}
	s.ForcedHosts = forcedHosts(r.rec)
	if s.Validate() != nil {
		return
	}
	survey := r.Survey(r.rec)
	movable, busy := r.Unpaused(r.rec, survey.Moves), false
	for i := range r.rec.Drains {
		r.noteProgress(&r.rec.Drains[i], survey)
		busy = r.carryOutDrain(&r.rec.Drains[i], movable) || busy
	}
	// One batch at a time in the whole cluster, however many hosts are drained.
	for i := 0; i < len(r.rec.Drains) && !busy; i++ {
		busy = r.orderBatch(&r.rec.Drains[i], movable)
	}
}

// carryOutDrain sees only moves that came from the stored record. It says whether any is left.
func (r round) carryOutDrain(d *state.Drain, movable []scheduler.PlannedMove) bool {
	var left []scheduler.Move
	for _, m := range d.Moves {
		t := r.topology(m.Topology)
		switch {
		case t == nil || !slices.ContainsFunc(t.Workers, func(w scheduler.Worker) bool { return w.Slot == m.From }):
			r.rec.LastMoved = r.Now.UTC()
		case slices.ContainsFunc(movable, func(p scheduler.PlannedMove) bool { return p.From == m.From }):
			left = append(left, m)
			if r.mayStopWorkers(t) {
				r.Snapshot.Moves = append(r.Snapshot.Moves, m)
			}
		}
	}
	d.Moves = left
	return len(left) > 0
}

// orderBatch adds the next one if the pause is over. It says whether the drain has workers to move, now or later.
func (r round) orderBatch(d *state.Drain, movable []scheduler.PlannedMove) (busy bool) {
	rested := r.Now.Sub(r.rec.LastMoved) >= time.Duration(d.PauseSecs)*time.Second
	for _, m := range movable {
		busy = busy || m.Host == d.Host
		if m.Host == d.Host && rested && len(d.Moves) < d.Batch {
			d.Ordered++
			id := fmt.Sprintf("%s.%d", d.ActionID, d.Ordered)
			d.Moves = append(d.Moves, scheduler.Move{ActionID: id, Topology: m.Topology, From: m.From})
		}
	}
	return busy
}
