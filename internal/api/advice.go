package api

import "time"

// Proposals is the advice that waits for the admin, because its policy's mode is advise.
type Proposals struct {
	Proposals []Proposal `json:"proposals"`
}

// Proposal is one change that a policy has called for in several reviews.
type Proposal struct {
	// ID changes with the change, so that nothing is approved unseen.
	ID string `json:"id"`
	// Policy is relocate, autoscale or consolidate.
	Policy string `json:"policy"`
	// Topology is a name. It is absent for hosts that would be released.
	Topology string    `json:"topology,omitempty"`
	Time     time.Time `json:"time"`
	Change   string    `json:"change"`
	// Benefit is in words. Gain is the rise in the rate that the topology can sustain, as a fraction, where the model knows.
	Benefit string  `json:"benefit"`
	Gain    float64 `json:"gain,omitempty"`
	// Restarts counts the workers that would restart at the most, and Workers all of the topology's.
	Restarts int      `json:"restarts"`
	Workers  int      `json:"workers,omitempty"`
	Reasons  []string `json:"reasons"`
	// Obstacle says why it cannot be approved now.
	Obstacle       string    `json:"obstacle,omitempty"`
	DismissedUntil time.Time `json:"dismissed_until,omitzero"`
}
