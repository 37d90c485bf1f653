package state

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Pause holds back the moves of the topologies with this name or, without one, of all.
type Pause struct {
	Topology string    `json:"topology,omitempty"`
	Since    time.Time `json:"since"`
}

// Pause returns the pause that has just this name, or nil.
func (r *Record) Pause(name string) *Pause {
	i := slices.IndexFunc(r.Pauses, func(p Pause) bool { return p.Topology == name })
	if i >= 0 {
		return &r.Pauses[i]
	}
	return nil
}

// Paused says whether any pause covers the topology.
func (r *Record) Paused(name string) bool {
	return r.Pause("") != nil || r.Pause(name) != nil || r.Pause(r.FirstName(name)) != nil
}

// Stage is how far an action is.
type Stage string

// The last three stages end an action. Those from Starting to Withdrawing belong to a replacement.
const (
	Ordered     Stage = "ordered"
	Starting    Stage = "starting"
	Switching   Stage = "switching"
	Proving     Stage = "proving"
	Retiring    Stage = "retiring"
	Withdrawing Stage = "withdrawing"
	Checking    Stage = "checking"
	Reverting   Stage = "reverting"
	Kept        Stage = "kept"
	Reverted    Stage = "reverted"
	Abandoned   Stage = "abandoned"
)

// Action is a change that a policy proposed, and the guards let through.
type Action struct {
	// Rearrangement has no workers once the action has ended.
	scheduler.Rearrangement
	// Resize is set where the action changes the topology's size, and not just its workers' places.
	Resize *Resize `json:"resize,omitempty"`
	// Retune is set where it changes the topology's settings.
	Retune *Retune `json:"retune,omitempty"`
	// Policy names the one whose mode lets it go on.
	Policy string `json:"policy,omitempty"`
	// Consolidation stood for that name before version 4.
	Consolidation bool `json:"consolidation,omitempty"`
	// Regain means that it gives the topology workers that it asks for and lacks. RegainsUndone counts such actions
	// that went back, and passes from each action on the topology to the next.
	Regain        bool `json:"regain,omitempty"`
	RegainsUndone int  `json:"regains_undone,omitempty"`
	// Approved means that the admin ordered this one, or let it go ahead, whatever its policy's mode.
	Approved bool `json:"approved,omitempty"`
	// Name is the topology's.
	Name string  `json:"name"`
	Gain float64 `json:"gain"`
	// RateBefore is the tuples a second that did not fail. BusyBefore means that the topology could do no more.
	RateBefore float64 `json:"rate_before"`
	BusyBefore bool    `json:"pressed_before,omitempty"`
	// Steps is the whole trail, so that whichever optimizer leads next can journal what this one could not.
	Steps []Step `json:"steps"`
	// Setbacks counts the actions in a row on this topology that brought nothing. Until ends the cooldown.
	Setbacks int       `json:"setbacks,omitempty"`
	Until    time.Time `json:"until,omitzero"`
}

// Step is an action's entry into a stage. From and To are workers as HOST:PORT.
type Step struct {
	Stage   Stage     `json:"stage"`
	Time    time.Time `json:"time"`
	From    []string  `json:"from,omitempty"`
	To      []string  `json:"to,omitempty"`
	Reasons []string  `json:"reasons"`
}

// Last is the step that the action is at. One that has none is as good as abandoned.
func (a *Action) Last() Step {
	if len(a.Steps) == 0 {
		return Step{Stage: Abandoned}
	}
	return a.Steps[len(a.Steps)-1]
}

// Open says whether the action has yet to end.
func (a *Action) Open() bool {
	return slices.Contains([]Stage{Ordered, Starting, Switching, Proving, Retiring, Withdrawing, Checking, Reverting},
		a.Last().Stage)
}

// LastAction returns the last action on the topologies of that name and their copies, or nil.
func (r *Record) LastAction(name string) *Action {
	i := slices.IndexFunc(r.Actions, func(a Action) bool { return r.FirstName(a.Name) == r.FirstName(name) })
	if i >= 0 {
		return &r.Actions[i]
	}
	return nil
}

// ChangedSince says whether an action on the topology is open, or began at that time or later.
func (r *Record) ChangedSince(name string, since time.Time) bool {
	a := r.LastAction(name)
	return a != nil && (a.Open() || len(a.Steps) > 0 && !a.Steps[0].Time.Before(since))
}
