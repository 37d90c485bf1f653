package state

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Resize takes a topology from one size to another, by a rebalance or by a copy.
// In reverting, From and To have changed places.
type Resize struct {
	From scheduler.Size `json:"from"`
	To   scheduler.Size `json:"to"`
	// ByAdmin means that the admin ordered just this copy. Its size is then not judged.
	ByAdmin bool `json:"by_admin,omitempty"`
	// LatencyKept means that the latency was within the owner's limit before.
	LatencyKept bool `json:"latency_kept,omitempty"`
	Copy        Copy `json:"copy,omitzero"`
	// Interim is the size of the copy that has a temporary name. Until that runs, it is set only if it is not To.
	Interim scheduler.Size `json:"interim,omitzero"`
	Rest    Rest           `json:"rest,omitzero"`
}

// Step is the sizes of the topology that the present copy replaces, and of that copy.
func (r *Resize) Step() (from, to scheduler.Size) {
	switch {
	case r.Interim.Executors == nil:
		return r.From, r.To
	case r.Copy.Temporary:
		return r.From, r.Interim
	default:
		return r.Interim, r.To
	}
}

// Rest keeps the spouts inactive while a rebalance restarts some workers beside others that run on.
type Rest struct {
	// Due holds until the spouts are known to need no activating.
	Due bool `json:"due,omitempty"`
	// By is the one process that may have deactivated them, or is empty once another has led.
	By string `json:"by,omitempty"`
}

// Copy is the topology that takes over. It has no name where a rebalance does.
type Copy struct {
	Name    string `json:"name"`
	Overlap bool   `json:"overlap,omitempty"`
	// Temporary means that it holds the topology's place until a second copy can have the first name.
	Temporary bool `json:"temporary,omitempty"`
	// Tasks is for the components that get fewer than the original has.
	Tasks map[string]int `json:"tasks,omitempty"`
	// Switcher is the one process that may have deactivated the original, or is empty once another has led.
	Switcher string `json:"switcher,omitempty"`
	// Reactivate means that withdrawing the copy includes activating the original.
	Reactivate bool `json:"reactivate,omitempty"`
}

// Scaling is what the autoscaler must remember of a topology and its copies.
type Scaling struct {
	// Name is the first name.
	Name string `json:"name"`
	// Goal ends with the topology that it was set for.
	// It has no time unless the admin set one, which lets the autoscaler act whatever the settings say.
	Goal Goal `json:"goal,omitzero"`
	// Topology and Size are the id and size as last seen. Held is when somebody else changed that size.
	Topology string         `json:"topology,omitempty"`
	Size     scheduler.Size `json:"size,omitzero"`
	Held     time.Time      `json:"held,omitzero"`
	// Obstacle says why the topology cannot be copied, once that was tried.
	Obstacle string `json:"obstacle,omitempty"`
	Climb    Climb  `json:"climb,omitzero"`
	Limit    Limit  `json:"limit,omitzero"`
	Churn    Churn  `json:"churn,omitzero"`
}

// Churn keeps count of the shrinks that had to be undone soon after.
type Churn struct {
	// Shrunk is when the topology last did, unless it has grown since. Regrown is when it last grew soon after.
	Shrunk  time.Time `json:"shrunk,omitzero"`
	Regrown time.Time `json:"regrown,omitzero"`
	// Undone holds until Until.
	Undone int       `json:"undone,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

// UndoneAt is the count that holds at a time.
func (c Churn) UndoneAt(now time.Time) int {
	if now.Before(c.Until) {
		return c.Undone
	}
	return 0
}

// Goal is what the admin gave `stormvane scale`.
type Goal struct {
	Since time.Time `json:"since"`
	// Target is zero for keeping up with the input.
	Target        float64 `json:"target,omitempty"`
	LatencyMillis float64 `json:"latency_millis,omitempty"`
	Policy        string  `json:"policy,omitempty"`
	Consent       bool    `json:"consent,omitempty"`
}

// Climb is a run of steps up, after each of which the topology was still saturated and short of its goal.
type Climb struct {
	Trials []scheduler.Trial `json:"trials,omitempty"`
	// Best is the smallest size that has done about as well as any. Fruitless counts the steps since.
	Best      scheduler.Trial `json:"best,omitzero"`
	Fruitless int             `json:"fruitless,omitempty"`
}

// Limit keeps a topology from growing beyond a size that did best, or from shrinking again to one that did harm.
type Limit struct {
	Size   scheduler.Size `json:"size"`
	Floor  bool           `json:"floor,omitempty"`
	Until  time.Time      `json:"until"`
	Reason string         `json:"reason"`
	// SlowSinks names the components whose tuples only got slower beyond that size.
	SlowSinks []string `json:"slow_sinks,omitempty"`
}

// Scaling returns the entry of the topology's first name, or nil.
func (r *Record) Scaling(name string) *Scaling {
	i := slices.IndexFunc(r.Scalings, func(s Scaling) bool { return s.Name == r.FirstName(name) })
	if i >= 0 {
		return &r.Scalings[i]
	}
	return nil
}

// EnsureScaling adds the entry if there is none. The result is valid until the next is added.
func (r *Record) EnsureScaling(name string) *Scaling {
	if r.Scaling(name) == nil {
		r.Scalings = append(r.Scalings, Scaling{Name: r.FirstName(name)})
	}
	return r.Scaling(name)
}

// ApplyTo puts the goal in place of the owner's.
func (g Goal) ApplyTo(s *scheduler.ScalingSettings) {
	if g.Since.IsZero() {
		return
	}
	s.Mode, s.Target, s.Consent = scheduler.Act, g.Target, s.Consent || g.Consent
	if g.Policy != "" {
		s.Policy = g.Policy
	}
	if g.LatencyMillis > 0 {
		s.LatencyMillis = g.LatencyMillis
	}
}
