package action

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// So long, and for so many topologies that are gone, the record keeps what tuning found.
const rememberedFor, mostRemembered = 90 * 24 * time.Hour, 100

// trackTunings passes each entry on to a copy or to the next submission, and puts the admin's word into the snapshot.
func (r round) trackTunings() {
	for i := range r.rec.Tunings {
		tuning := &r.rec.Tunings[i]
		t := r.topology(tuning.Topology)
		if t == nil {
			t = r.successor(tuning)
		}
		if t == nil {
			tuning.Gone = cmp.Or(tuning.Gone, r.after(0))
			continue
		}
		if t.ID != tuning.Topology && t.Replaces != tuning.Topology {
			*tuning = r.resubmitted(tuning, t)
		}
		if tuning.Allowed.Before(r.path.options.Uninstalled) {
			tuning.Allowed, tuning.Override = time.Time{}, false
		}
		tuning.Topology, tuning.Gone = t.ID, time.Time{}
		tuning.ApplyTo(&t.Settings)
	}
	var gone []time.Time
	for i := range r.rec.Tunings {
		gone = append(gone, r.rec.Tunings[i].Gone)
	}
	slices.SortFunc(gone, func(a, b time.Time) int { return b.Compare(a) })
	r.rec.Tunings = slices.DeleteFunc(r.rec.Tunings, func(t state.Tuning) bool {
		crowded := len(gone) > mostRemembered && !t.Gone.After(gone[mostRemembered])
		return !t.Gone.IsZero() && (crowded || r.Now.Sub(t.Gone) > rememberedFor)
	})
}

// successor is a topology of the same owner and first name that has no entry yet, or nil.
func (r round) successor(tuning *state.Tuning) *scheduler.Topology {
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		if t.FirstName() == tuning.Name && t.Owner == tuning.Owner && r.rec.Tuning(t.ID) == nil {
			return t
		}
	}
	return nil
}

// resubmitted keeps what was found, and nothing that the admin allowed.
func (r round) resubmitted(was *state.Tuning, t *scheduler.Topology) state.Tuning {
	next := state.Tuning{Name: was.Name, Owner: was.Owner, Components: submittedComponents(t)}
	conf, found := r.Conf(t), was.Best.Only(noRequest)
	switch {
	case conf == nil || !slices.Equal(next.Components, was.Components):
	case len(was.Best)+len(was.Requests) == 0:
		next.Earlier = was.Earlier
	case len(found.Beyond(conf.Stored)) > 0:
		next.Earlier = found
	default:
		next.Requests = was.Requests
		next.KeepAsBest(conf.Changed(nil), conf)
		next.Searched = was.Searched
		if !was.Search.Open() {
			next.Search = was.Search
		}
	}
	return next
}

func noRequest(key string) bool { return !knob.IsRequest(key) }

// submittedComponents leaves out what Storm adds only once it has the topology.
func submittedComponents(t *scheduler.Topology) (ids []string) {
	for i := range t.Components {
		if !strings.HasPrefix(t.Components[i].ID, "__") {
			ids = append(ids, t.Components[i].ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// Presets is what the validator is to do to submissions, by the record that the last round showed.
func (p *Path) Presets(v View) exchange.Presets {
	presets := exchange.Presets{
		ActsUnasked:   v.Config.TunesWhereAsked("") == scheduler.Act,
		ActsIfAsked:   v.Config.TunesWhereAsked(scheduler.Act) == scheduler.Act,
		ScalesUnasked: v.Config.ScalesWhereAsked("") == scheduler.Act,
		ScalesIfAsked: v.Config.ScalesWhereAsked(scheduler.Act) == scheduler.Act,
		Equipped:      v.Measurements.Equips(v.Snapshot),
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.readOnly != nil {
		return exchange.Presets{}
	}
	for i := range p.stored.Tunings {
		t := &p.stored.Tunings[i]
		if len(t.Best)+len(t.Requests) > 0 {
			presets.Known = append(presets.Known, exchange.Preset{
				Owner: t.Owner, Name: t.Name, Components: t.Components,
				Owners: knob.Setting(v.NimbusTunables).With(t.Owners), Values: t.Requests.With(t.Best.Only(noRequest)),
			})
		}
	}
	return presets
}
