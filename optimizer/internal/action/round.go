package action

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// round takes what the stored record holds a step further in rec, and puts what is to happen now into the snapshot.
// A step has an effect only once a later round shows it as stored.
type round struct {
	View
	path        *Path
	stored, rec *state.Record
}

// Enter starts a round, whose snapshot it completes. It returns the record to store, if that differs, and warnings.
func (p *Path) Enter(v View, request *exchange.Request) (record string, warnings []string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.lease.refusal(v.Now) != nil {
		// Their profilers may have asked another leader meanwhile.
		p.trials = nil
	}
	p.lease.renew(v.Now)
	migrated := p.read(v, request)
	r := round{View: v, path: p, stored: &p.stored, rec: p.current()}
	r.describe()
	if v.PlacedBy == "" {
		r.advanceDrains()
	}
	r.advanceReturns()
	r.trackSizes()
	r.trackTunings()
	r.advanceActions()
	warnings = r.retryFirstNames()
	r.advanceSpoutStops()
	r.advanceHosts()
	r.noteTrials()
	r.rec.Dismissals = slices.DeleteFunc(r.rec.Dismissals, func(d state.Dismissal) bool { return v.Now.After(d.Until) })

	p.next, record = *r.rec, r.rec.Encode()
	if p.readOnly != nil || p.stale {
		v.Snapshot.Moves, v.Snapshot.Rearrangements, record = nil, nil, ""
	} else if !migrated && record == p.stored.Encode() {
		record = ""
	}
	if p.readOnly != nil && (request.Shadow == nil || v.PlacedBy != "") {
		warnings = append(warnings, p.readOnly.Text)
	}
	return record, slices.Concat(warnings, r.drainWarnings(), r.hostWarnings())
}

// Finish keeps the view of a round that has a plan, and is therefore valid.
func (p *Path) Finish(v View) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.last = &v
}

func (p *Path) read(v View, request *exchange.Request) (migrated bool) {
	before := p.stored
	stored, err := state.Decode(request.Record)
	p.stored, p.stale, p.readOnly, p.written = stored, request.RecordStale, nil, false
	migrated = request.Record != "" && err == nil && p.stored.Migrate(v.Snapshot)
	if err == nil && request.Shadow != nil && v.PlacedBy == "" {
		err = fmt.Errorf("in shadow mode %s decides, and it knows nothing of drains or actions", request.Shadow.Class)
	}
	if err == nil {
		p.options.Remember(history.NewIn(&p.stored, &before, v.Now)...)
	} else {
		p.readOnly = Refuse(ReadOnly, "No drain moves a worker, and no action starts, because %v.", err)
	}
	p.settleOrders(&before)
	stages := stagesIn(&p.stored)
	for id, reported := range p.progress {
		if stages[id] != reported.from {
			delete(p.progress, id)
		}
	}
	return migrated
}

// describe adds to the snapshot what only the record and the measurements know.
func (r round) describe() {
	s := r.Snapshot
	r.rec.Identify(s)
	r.Measurements.Inform(s, r.Now)
	r.avoidSlowHosts()
	for _, d := range r.stored.Drains {
		r.path.flapping.excuse(d.Host)
	}
	r.path.flapping.mark(s.Supervisors, r.Now)
	s.Settings.Strategy = cmp.Or(r.rec.Strategy.Name, s.Settings.Strategy)
	for i := range s.Topologies {
		if r.rec.Paused(s.Topologies[i].Name) {
			s.Paused = append(s.Paused, s.Topologies[i].ID)
		}
	}
}

// reported is what the calls for that stage have come to, or nil.
func (r round) reported(id string, stage state.Stage) *progress {
	p, known := r.path.progress[id]
	if !known || p.from != stage {
		return nil
	}
	return &p
}

// mayGoOn says whether the policy that ordered an action is still allowed to act.
func (r round) mayGoOn(a *state.Action, t *scheduler.Topology) bool {
	return a.Approved || r.path.options.Mode(a.Policy, &r.Config.Control, t) == scheduler.Act
}

// stagesIn holds, by action id, the stage of all that is under way.
func stagesIn(rec *state.Record) map[string]state.Stage {
	stages := map[string]state.Stage{}
	for i := range rec.Actions {
		if rec.Actions[i].Open() {
			stages[rec.Actions[i].ActionID] = rec.Actions[i].Last().Stage
		}
	}
	for _, h := range rec.Hosts {
		stages[h.ActionID] = h.Stage
	}
	for _, stop := range rec.SpoutStops {
		stages[stop.ActionID] = stop.Stage
	}
	return stages
}
