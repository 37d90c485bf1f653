package state

import (
	"fmt"
	"slices"
	"time"

	"github.com/stormvane/stormvane/optimizer/internal/knob"
	"github.com/stormvane/stormvane/scheduler"
)

// Tuning is what is known of one owner's topology of one name. It outlasts that, for the next submission.
// Each setting in it has only what differs from the owner's values.
type Tuning struct {
	// Name is the first name, and Components has the ids of the submitted spouts and bolts.
	Name       string   `json:"name"`
	Owner      string   `json:"owner"`
	Components []string `json:"components"`
	// Topology is the id of the one that runs, or last did. Gone is since when none does.
	Topology string    `json:"topology"`
	Gone     time.Time `json:"gone,omitzero"`
	// Allowed is when the admin let tuning act on it, whatever the settings say. Override includes what the owner set.
	// Restored is when the admin had the owner's values put back. All three end with the topology.
	Allowed  time.Time `json:"allowed,omitzero"`
	Override bool      `json:"override,omitempty"`
	Restored time.Time `json:"restored,omitzero"`
	// Live is what running workers are told, over their conf.
	Live knob.Setting `json:"live,omitempty"`
	// Best is the last setting that was judged good, and Owners has what the owner's values were then,
	// as far as they were not Nimbus's.
	Best   knob.Setting `json:"best,omitempty"`
	Owners knob.Setting `json:"owners,omitempty"`
	// Earlier is the best of a submission that this one did not start from. Requests wait for the next submission.
	Earlier  knob.Setting `json:"earlier,omitempty"`
	Requests knob.Setting `json:"requests,omitempty"`
	// Search is the latest, and Searched has the loads for which one has ended.
	Search   Search `json:"search,omitzero"`
	Searched []Load `json:"searched,omitempty"`
}

// KeepAsBest notes the owner's values too, for a later submission to be compared with.
func (t *Tuning) KeepAsBest(best knob.Setting, conf *knob.Conf) {
	t.Best, t.Owners = best, conf.Owners.Only(func(key string) bool {
		return best[key]+t.Requests[key] != "" || !knob.OfComponent(key) && conf.IsExplicit(key)
	})
}

// ApplyTo puts the admin's word in place of the settings.
func (t *Tuning) ApplyTo(s *scheduler.TopologySettings) {
	switch {
	case !t.Allowed.IsZero():
		s.Tune, s.TuneOverride = scheduler.Act, s.TuneOverride || t.Override
	case !t.Restored.IsZero() && s.Tune == scheduler.Act:
		s.Tune = scheduler.Advise
	}
}

// Load decides what a search is after.
type Load string

// A saturated topology is to do more, and one that keeps up is to use less CPU.
const (
	Saturated Load = "saturated"
	KeepsUp   Load = "keeps up"
)

// Search is a run of trials under one kind of load.
type Search struct {
	Load  Load      `json:"load"`
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended,omitzero"`
	// After is of the best setting so far, and Gain how many times better than Before that is.
	Before Figures `json:"before"`
	After  Figures `json:"after"`
	Gain   float64 `json:"gain"`
	// Start is the setting that Before is of. It and the Trials are kept only while the search is open.
	Start    knob.Setting `json:"start,omitempty"`
	Trials   []Trial      `json:"trials,omitempty"`
	Tried    int          `json:"tried,omitempty"`
	Restarts int          `json:"restarts,omitempty"`
}

// Open says whether it has begun, and not ended.
func (s *Search) Open() bool { return !s.Began.IsZero() && s.Ended.IsZero() }

// Result is a sentence on one that has ended.
func (s *Search) Result() string {
	return fmt.Sprintf("It went from %.0f tuples a second on %.2f cores to %.0f on %.2f. Trials: %d. Restarts: %d.",
		s.Before.Rate, s.Before.Cores, s.After.Rate, s.After.Cores, s.Tried, s.Restarts)
}

// Trial is a setting with how many times better it did than that at the search's start.
type Trial struct {
	Setting knob.Setting `json:"setting"`
	Gain    float64      `json:"gain"`
}

// Figures are what settled workers did. A latency or the cores are zero if they are unknown.
type Figures struct {
	// Rate leaves out the tuples that fail. Noise is its standard error, as a share of it.
	Rate      float64 `json:"rate"`
	Noise     float64 `json:"noise,omitempty"`
	FailShare float64 `json:"fail_share,omitempty"`
	// LatencyMillis is the mean from emit to ack, and StormsMillis that which Storm shows, and a limit goes by.
	LatencyMillis float64 `json:"latency_millis,omitempty"`
	StormsMillis  float64 `json:"storms_millis,omitempty"`
	P99Millis     float64 `json:"p99_millis,omitempty"`
	// QueuedMillis stands in for the latency where there are no ackers. It takes each queue to have Storm's default size.
	QueuedMillis float64 `json:"queued_millis,omitempty"`
	Cores        float64 `json:"cores,omitempty"`
	Load         Load    `json:"load,omitempty"`
}

// Retune takes a topology to another setting. In reverting, To is the best one.
type Retune struct {
	To knob.Setting `json:"to,omitempty"`
	// Restarts means that it needs a rebalance, after which the conf and the workers show Stamp.
	Restarts bool   `json:"restarts,omitempty"`
	Stamp    string `json:"stamp,omitempty"`
	// Shown is since when the conf does.
	Shown time.Time `json:"shown,omitzero"`
	// Trial means that it is judged.
	Trial bool `json:"trial,omitempty"`
}

// Tuning returns the entry of the topology with the id, or nil.
func (r *Record) Tuning(topology string) *Tuning {
	i := slices.IndexFunc(r.Tunings, func(t Tuning) bool { return t.Topology == topology })
	if i < 0 {
		return nil
	}
	return &r.Tunings[i]
}
