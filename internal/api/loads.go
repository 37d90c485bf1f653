package api

import (
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Load is what a topology was measured to do.
type Load struct {
	Source scheduler.Source `json:"source"`
	scheduler.Quality
	Rate     float64 `json:"rate"`
	FailRate float64 `json:"fail_rate"`
	// Latency is absent without the metrics plugin, or without ackers.
	Latency *scheduler.Percentiles `json:"latency,omitempty"`
	// Bottleneck names what is busiest, or is empty if nothing is busy enough to tell. Utilization is its share of busy time.
	Bottleneck  string  `json:"bottleneck,omitempty"`
	Utilization float64 `json:"utilization"`
	Saturated   bool    `json:"saturated"`
	// Headroom is how much more input it could take, as a share of the present rate.
	Headroom *float64 `json:"headroom,omitempty"`
	// Notes say how the figures fall short.
	Notes []string `json:"notes,omitempty"`
}

// Advice is what a policy last made of a topology.
type Advice struct {
	Policy string         `json:"policy"`
	Mode   scheduler.Mode `json:"mode"`
	Time   time.Time      `json:"time"`
	// From and To are empty where it proposes no change.
	From []Worker `json:"from,omitempty"`
	To   []Worker `json:"to,omitempty"`
	// Gain is what the change is expected to bring, as a fraction.
	Gain float64 `json:"gain,omitempty"`
	// Reasons end with why it is not carried out, if it is not.
	Reasons []string `json:"reasons"`
}

// Action is a change that a policy made, while it is open or its topology cools down.
type Action struct {
	ID       string `json:"id"`
	Topology string `json:"topology"`
	Stage    string `json:"stage"`
	// Began is when it was ordered, and Since when it entered the stage.
	Began   time.Time `json:"began,omitzero"`
	Since   time.Time `json:"since"`
	Reasons []string  `json:"reasons"`
	// Pending means that no round has shown it in the record yet.
	Pending bool `json:"pending,omitempty"`
	// CooldownUntil is set once it has ended.
	CooldownUntil time.Time `json:"cooldown_until,omitzero"`
}

// Reports counts what workers sent since the optimizer started.
type Reports struct {
	Accepted int64 `json:"accepted"`
	// Rejected is by cause: absurd, unknown_topology, unassigned, foreign for one on another's topology,
	// or refused for a connection or request that was turned away.
	Rejected map[string]int64 `json:"rejected,omitempty"`
	// OnStandby counts those that came while this Nimbus did not lead.
	OnStandby     int64  `json:"on_standby,omitempty"`
	LastRejection string `json:"last_rejection,omitempty"`
	// SharedToken names the topologies that report with no secret of their own.
	SharedToken []string `json:"shared_token,omitempty"`
}
