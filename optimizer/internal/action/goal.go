package action

import (
	"cmp"
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/scheduler"
)

// Goal sets a topology's or, if it has no time, ends it. Either way the autoscaler starts afresh.
type Goal struct {
	state.Goal
	// Jump, if set, goes into the same write, so that the autoscaler cannot come between the two.
	Jump *Resize
}

func (c Goal) refusal(r request) *Refusal {
	if c.Since.IsZero() {
		none := cmp.Or(r.rec.Scaling(r.t.Name), &state.Scaling{}).Goal.Since.IsZero()
		return refuseIf(none, NotFound, "%q has no goal from `stormvane scale`.", r.t.Name)
	}
	refusal := cmp.Or(r.Duplicate(r.t),
		refuseIf(r.t.Settings.Pinned, Forbidden, "It is pinned, so its workers are never restarted."))
	if refusal != nil || c.Jump == nil {
		return refusal
	}
	return c.Jump.refusal(r)
}

func (c Goal) apply(r request) {
	*r.rec.EnsureScaling(r.t.Name) = state.Scaling{
		Name: r.t.FirstName(), Goal: c.Goal, Topology: r.t.ID, Size: r.t.Size(),
	}
	if c.Jump != nil {
		c.Jump.apply(r)
	}
}

// trackSizes puts the admin's goals into the snapshot, and notes the size of each topology that the autoscaler may act
// on.
// That shows another's rebalance even if it happened while no optimizer ran.
func (r round) trackSizes() {
	r.rec.Scalings = slices.DeleteFunc(r.rec.Scalings, func(s state.Scaling) bool {
		a := r.rec.LastAction(s.Name)
		uninstalled := !s.Goal.Since.IsZero() && s.Goal.Since.Before(r.path.options.Uninstalled)
		return uninstalled || r.topology(s.Topology) == nil && (a == nil || !a.Open() || a.Resize == nil)
	})
	latest := map[string]*scheduler.Topology{}
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		s := r.rec.Scaling(t.Name)
		if s != nil && r.covers(s, t) {
			s.Goal.ApplyTo(&t.Settings.Scaling)
		}
		other := latest[t.FirstName()]
		if t.Settings.Scaling.Mode == scheduler.Act && (other == nil || t.LaunchTimeSecs > other.LaunchTimeSecs) {
			latest[t.FirstName()] = t
		}
	}
	r.rec.Scalings = slices.DeleteFunc(r.rec.Scalings,
		func(s state.Scaling) bool { return latest[s.Name] == nil && s.Goal.Since.IsZero() })
	for i := range r.Snapshot.Topologies {
		t := &r.Snapshot.Topologies[i]
		if latest[t.FirstName()] != t || r.Snapshot.Rival(t) != nil {
			continue
		}
		s, a := r.rec.EnsureScaling(t.Name), r.rec.LastAction(t.Name)
		switch {
		case a != nil && a.Open() && (a.Resize != nil || a.Retune != nil):
			if a.Topology == t.ID {
				s.Topology, s.Size = t.ID, t.Size()
			}
		case s.Topology != t.ID:
			*s = state.Scaling{Name: s.Name, Topology: t.ID, Size: t.Size()}
		case !sameParallelism(s.Size, t.Size()):
			r.hold(t)
		}
	}
}

// covers says whether the entry was made for this very topology, or for the one that it replaces or is replaced by.
func (r round) covers(s *state.Scaling, t *scheduler.Topology) bool {
	own := r.topology(s.Topology)
	return t.Replaces != "" && t.Replaces == s.Topology || own != nil && own.IsKin(t)
}

// sameParallelism leaves out the pending limit.
func sameParallelism(a, b scheduler.Size) bool {
	a.MaxSpoutPending = b.MaxSpoutPending
	return a.Equal(b)
}

func (r round) hold(t *scheduler.Topology) {
	s := r.rec.Scaling(t.Name)
	if s != nil {
		s.Size, s.Held, s.Climb, s.Limit = t.Size(), r.after(0), state.Climb{}, state.Limit{}
	}
}
