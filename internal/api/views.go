// Package api holds the replies of the optimizer's HTTP API, and the client that the CLI reads them with.
package api

import (
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Status is the optimizer, and the cluster as Nimbus last reported it.
type Status struct {
	Version     string            `json:"version"`
	ShimVersion string            `json:"shim_version,omitempty"`
	Started     time.Time         `json:"started"`
	Strategy    string            `json:"strategy,omitempty"`
	Packing     scheduler.Packing `json:"packing,omitempty"`
	ShadowOf    string            `json:"shadow_of,omitempty"`
	// PlacedBy is the admin's own scheduler, where only placement is left to that.
	PlacedBy string `json:"placed_by,omitempty"`
	// Leading means that this Nimbus has run a round of late.
	Leading bool `json:"leading"`
	// Stale is set while it does not. It says why the rest is not of the present, and what to do.
	Stale string `json:"stale,omitempty"`
	// Nimbus is the Thrift address of this one, while it leads.
	Nimbus string `json:"nimbus,omitempty"`
	// Relayed means that it demands a sign-in, so that its shim carries the calls to it.
	Relayed bool `json:"relayed,omitempty"`
	// LastRound is absent until Nimbus has called. A standby never does.
	LastRound   *Round `json:"last_round,omitempty"`
	Fallbacks   int64  `json:"fallbacks"`
	Supervisors int    `json:"supervisors"`
	Slots       int    `json:"slots"`
	UsedSlots   int    `json:"used_slots"`
	// DefaultCPUHosts lists the hosts that declare Storm's default CPU, which may be untrue.
	DefaultCPUHosts []string    `json:"default_cpu_hosts,omitempty"`
	Topologies      []Topology  `json:"topologies"`
	Drains          []Drain     `json:"drains,omitempty"`
	Pauses          []Pause     `json:"pauses,omitempty"`
	Actions         []Action    `json:"actions,omitempty"`
	Reports         Reports     `json:"reports"`
	Goals           []Goal      `json:"goals,omitempty"`
	Hosts           []HostPower `json:"hosts,omitempty"`
	// ConsolidationAdvised means that workers would be moved, or hosts released, if its mode were act.
	ConsolidationAdvised bool `json:"consolidation_advised,omitempty"`
	// Choice says how Strategy came about.
	Choice  Choice   `json:"strategy_choice,omitzero"`
	Plugins []Plugin `json:"plugins,omitempty"`
	// Nodes holds those that a worker with the metrics plugin runs on.
	Nodes    []scheduler.NodeLoad `json:"nodes,omitempty"`
	Warnings []string             `json:"warnings,omitempty"`
}

// Round identifies a round. Numbers start at 1 with each optimizer process.
type Round struct {
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	Millis float64   `json:"millis"`
	// AgeSecs is by the optimizer's clock.
	AgeSecs float64 `json:"age_secs"`
}

// Topology is one topology's state in the last round.
type Topology struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Owner     string `json:"owner,omitempty"`
	Executors int    `json:"executors"`
	// Waiting counts the executors without a worker.
	Waiting          int    `json:"waiting"`
	WorkerCount      int    `json:"worker_count"`
	RequestedWorkers int    `json:"requested_workers"`
	Status           string `json:"status"`
	Health           Health `json:"health"`
	// Goal is absent unless the admin has set one.
	Goal       *Goal       `json:"goal,omitempty"`
	Dismissals []Dismissal `json:"dismissals,omitempty"`
	// Prediction is what the performance model expects, where every executor has a worker or is about to.
	Prediction *scheduler.Prediction `json:"prediction,omitempty"`
	// Load is absent while it is unknown.
	Load *Load `json:"load,omitempty"`
	// Restarts counts, by host, the workers that started again unbidden since the optimizer did. CrashLoops lists hosts.
	Restarts   map[string]int `json:"restarts,omitempty"`
	CrashLoops []string       `json:"crash_loops,omitempty"`
	Advice     *Advice        `json:"advice,omitempty"`
	Scaling    *Scaling       `json:"scaling,omitempty"`
	Tuning     *Tuning        `json:"tuning,omitempty"`
}

// Explanation says where a topology runs and why.
type Explanation struct {
	Topology
	// Workers are as Nimbus reported them, not as planned.
	Workers []Worker `json:"workers"`
	// Reasons say why the last round changed nothing. A change has its reasons in History.
	Reasons []string `json:"reasons,omitempty"`
	// History holds the latest changes since the optimizer started, oldest first.
	History []Event `json:"history"`
	// Observation is the latest measurements in full, and Costs what the performance model goes by.
	Observation *scheduler.Observation `json:"observation,omitempty"`
	Costs       *scheduler.Costs       `json:"costs,omitempty"`
	Action      *Action                `json:"action,omitempty"`
	Forecast    *Forecast              `json:"forecast,omitempty"`
	// SpareTasks says which bolts got some at submission, and why not the others.
	SpareTasks []string `json:"spare_tasks,omitempty"`
}

// Worker is a worker with the names that an admin knows.
type Worker struct {
	Supervisor string                          `json:"supervisor"`
	Host       string                          `json:"host"`
	Port       int                             `json:"port"`
	Executors  map[string][]scheduler.Executor `json:"executors"`
}

// State is how far a change got.
type State string

// The states of an event.
const (
	// Proposed: Nimbus has the plan, and the next round will show what came of it.
	Proposed   State = "proposed"
	Applied    State = "applied"
	NotApplied State = "not applied"
	// Shadowed: the plan was only recorded.
	Shadowed State = "shadow"
	// ByShim: the shim acted without the optimizer.
	ByShim State = "shim"
)

// Event is one change to a topology.
type Event struct {
	Time     time.Time         `json:"time"`
	Round    int               `json:"round,omitempty"`
	State    State             `json:"state"`
	Outcome  scheduler.Outcome `json:"outcome,omitempty"`
	Strategy string            `json:"strategy,omitempty"`
	Reasons  []string          `json:"reasons"`
	// Stopped holds the live workers that the change ends, with the action that allows each.
	Stopped []scheduler.Stop `json:"stopped,omitempty"`
	Started []Worker         `json:"started,omitempty"`
	// Theirs is what the shadowed scheduler made of the same round.
	Theirs []Worker `json:"theirs,omitempty"`
}

// Failure is the body of every reply that is not 200.
type Failure struct {
	Error string `json:"error"`
	// Code is the kind of a refusal, such as not_leading, busy or no_room.
	Code string `json:"code,omitempty"`
}
