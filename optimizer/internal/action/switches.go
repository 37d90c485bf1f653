package action

// These changes have no stages. Each holds from the next round on, whether or not ZooKeeper has it by then.

import (
	"slices"

	"github.com/stormvane/stormvane/optimizer/internal/state"
)

// Pause holds back the moves of all topologies or, by its first name, of one. So it outlives a resubmission.
type Pause struct{ Name string }

func (Pause) refusal(request) *Refusal { return nil }

func (c Pause) apply(r request) {
	if r.rec.Pause(c.Name) == nil {
		r.rec.Pauses = append(r.rec.Pauses, state.Pause{Topology: c.Name, Since: r.Now.UTC()})
	}
}

// Resume ends the pause with that name.
type Resume struct{ Name string }

func (c Resume) refusal(r request) *Refusal {
	switch {
	case r.rec.Pause(c.Name) != nil:
		return nil
	case c.Name == "" && len(r.rec.Pauses) > 0:
		return Refuse(NotFound, "Only single topologies are paused, such as %s: name one.", r.rec.Pauses[0].Topology)
	case c.Name == "":
		return Refuse(NotFound, "Nothing is paused.")
	case r.rec.Paused(c.Name):
		return Refuse(NotFound, "%s has no pause of its own, and the one of all topologies ends only as a whole.",
			c.Name)
	default:
		return Refuse(NotFound, "%q is not paused.", c.Name)
	}
}

func (c Resume) apply(r request) {
	r.rec.Pauses = slices.DeleteFunc(r.rec.Pauses, func(p state.Pause) bool { return p.Topology == c.Name })
}

// Strategy sets the default one or, if it is empty, leaves that to storm.yaml again.
type Strategy state.Choice

func (Strategy) refusal(request) *Refusal { return nil }

func (c Strategy) apply(r request) { r.rec.Strategy = state.Choice(c) }

// Dismissal hides advice.
type Dismissal state.Dismissal

func (Dismissal) refusal(request) *Refusal { return nil }

func (c Dismissal) apply(r request) {
	if r.rec.Dismissal(c.Policy, c.Topology) == nil {
		r.rec.Dismissals = append(r.rec.Dismissals, state.Dismissal(c))
	}
}
