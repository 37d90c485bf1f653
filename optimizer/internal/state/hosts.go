package state

import (
	"slices"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// The stages of a host, which go round in this order.
const (
	Emptying  Stage = "emptying"
	Releasing Stage = "releasing"
	Released  Stage = "released"
	Waking    Stage = "waking"
	InUse     Stage = "in use"
)

// Host is one that consolidation has taken out of use, or did so of late.
type Host struct {
	Host     string    `json:"host"`
	ActionID string    `json:"action_id"`
	Stage    Stage     `json:"stage"`
	Since    time.Time `json:"since"`
	Reason   string    `json:"reason"`
	// The shim reads these two. A closed host gets no new worker, and the other flag takes it off Storm's blacklist.
	Closed       bool `json:"closed,omitempty"`
	OffBlacklist bool `json:"pardoned,omitempty"`
	// Supervisors are what it offered, so that it is known what waking it brings.
	Supervisors []scheduler.Supervisor `json:"supervisors,omitempty"`
	// Failures counts the commands in a row that failed, and Failed means that the last did.
	// Until then it is left alone.
	Failures int       `json:"failures,omitempty"`
	Failed   bool      `json:"failed,omitempty"`
	Until    time.Time `json:"until,omitzero"`
}

// Restarts counts the workers that one of consolidation's actions moved.
type Restarts struct {
	Time    time.Time `json:"time"`
	Workers int       `json:"workers"`
}

// Host returns the host's entry, or nil.
func (r *Record) Host(name string) *Host {
	i := slices.IndexFunc(r.Hosts, func(h Host) bool { return h.Host == name })
	if i >= 0 {
		return &r.Hosts[i]
	}
	return nil
}

// HostsAt lists those at one of the stages.
func (r *Record) HostsAt(stages ...Stage) (hosts []*Host) {
	for i := range r.Hosts {
		if slices.Contains(stages, r.Hosts[i].Stage) {
			hosts = append(hosts, &r.Hosts[i])
		}
	}
	return hosts
}

// RestartsInHour is what has been used of the disruption budget.
func (r *Record) RestartsInHour(now time.Time) (workers int) {
	for _, one := range r.Restarts {
		if now.Sub(one.Time) < time.Hour {
			workers += one.Workers
		}
	}
	return workers
}

// SlowHost is one that a topology has left because its tuples took long there. No model knows that, so it is used last.
type SlowHost struct {
	// Topology is an id, and covers its copy.
	Topology string    `json:"topology"`
	Host     string    `json:"host"`
	Until    time.Time `json:"until"`
}
