package state

import (
	"slices"
	"time"
)

// Dismissal hides a policy's advice on a topology or, without one, on the hosts.
type Dismissal struct {
	Policy   string    `json:"policy"`
	Topology string    `json:"topology,omitempty"`
	Since    time.Time `json:"since"`
	Until    time.Time `json:"until"`
}

// Dismissal returns the one on that subject, or nil.
func (r *Record) Dismissal(policy, topology string) *Dismissal {
	i := slices.IndexFunc(r.Dismissals, func(d Dismissal) bool { return d.Policy == policy && d.Topology == topology })
	if i >= 0 {
		return &r.Dismissals[i]
	}
	return nil
}
