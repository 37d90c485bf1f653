package actions

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/record"
	"github.com/stormvane/stormvane/scheduler"
)

// track puts the admin's goals into the snapshot, and notes the size of each topology that the autoscaler may act on.
// That shows another's rebalance even if it happened while no optimizer ran.
func (r Round) track(rec *record.Record) {
	rec.Scalings = slices.DeleteFunc(rec.Scalings, func(s record.Scaling) bool {
		a := rec.Change(s.Name)
		return r.topology(s.Topology) == nil && (a == nil || !a.Open() || a.Resize == nil)
	})
	latest := map[string]*scheduler.Topology{}
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		if s := rec.Scaling(t.Name); s != nil && r.covers(s, t) {
			s.Goal.ApplyTo(&t.Settings.Scaling)
		}
		other := latest[t.FirstName()]
		if t.Settings.Scaling.Mode == scheduler.Act && (other == nil || t.LaunchTimeSecs > other.LaunchTimeSecs) {
			latest[t.FirstName()] = t
		}
	}
	rec.Scalings = slices.DeleteFunc(rec.Scalings, func(s record.Scaling) bool { return latest[s.Name] == nil && s.Goal.Since.IsZero() })
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		if latest[t.FirstName()] != t || r.Snapshot.Rival(t) != nil {
			continue
		}
		switch s, a := rec.EnsureScaling(t.Name), rec.Change(t.Name); {
		case a != nil && a.Open() && a.Resize != nil:
			if a.Topology == t.ID {
				s.Topology, s.Size = t.ID, t.Size()
			}
		case s.Topology != t.ID:
			*s = record.Scaling{Name: s.Name, Topology: t.ID, Size: t.Size()}
		case !sameParallelism(s.Size, t.Size()):
			r.hold(rec, t)
		}
	}
}

// covers says whether the entry was made for this very topology, or for the one that it replaces or is replaced by.
func (r Round) covers(s *record.Scaling, t *scheduler.Topology) bool {
	own := r.topology(s.Topology)
	return t.Replaces != "" && t.Replaces == s.Topology || own != nil && own.IsKin(t)
}

// sameParallelism leaves out the pending limit, which an earlier shim does not send.
func sameParallelism(a, b scheduler.Size) bool {
	a.MaxSpoutPending = b.MaxSpoutPending
	return a.Equal(b)
}

func (r Round) hold(rec *record.Record, t *scheduler.Topology) {
	if s := rec.Scaling(t.Name); s != nil {
		s.Size, s.Held, s.Climb, s.Limit = t.Size(), r.Now.UTC().Truncate(time.Second), record.Climb{}, record.Limit{}
	}
}
