package api

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Proposals is the advice that waits for the admin, because its policy's mode is advise.
type Proposals struct {
	Proposals []Proposal `json:"proposals"`
	// Stale says why no advice is known, as in the status.
	Stale string `json:"stale,omitempty"`
}

// Proposal is one change that a policy has called for in several reviews.
type Proposal struct {
	// ID changes with the change, so that nothing is approved unseen.
	ID string `json:"id"`
	// Policy is relocate, autoscale, tune or consolidate.
	Policy string `json:"policy"`
	// Topology is a name. It is absent for hosts that would be released.
	Topology string    `json:"topology,omitempty"`
	Time     time.Time `json:"time"`
	Change   string    `json:"change"`
	// Benefit is in words. Gain is the rise in the rate that the topology can sustain, as a fraction, where the model knows.
	// That of a resize goes no further than the input, and is absent if the input is unknown.
	Benefit string  `json:"benefit"`
	Gain    float64 `json:"gain,omitempty"`
	// Cost is in words. Restarts counts the workers that would restart at the most, and Workers all of the topology's.
	Cost     string   `json:"cost"`
	Restarts int      `json:"restarts"`
	Workers  int      `json:"workers,omitempty"`
	Reasons  []string `json:"reasons"`
	// Command is the one of Storm's own that makes the same change, where there is one. Nothing then judges it.
	Command string `json:"command,omitempty"`
	// Obstacle says why it cannot be approved now.
	Obstacle       string    `json:"obstacle,omitempty"`
	DismissedUntil time.Time `json:"dismissed_until,omitzero"`
}

// Advice lists what waits for the admin, dismissed or not.
func (c *Client) Advice(ctx context.Context) (Proposals, error) {
	return callJSON[Proposals](ctx, c, http.MethodGet, "/api/v1/advice", nil)
}

// Approve orders the advice. The action has no id where that only lets tuning begin.
func (c *Client) Approve(ctx context.Context, id string) (Action, error) {
	return callJSON[Action](ctx, c, http.MethodPost, "/api/v1/advice/"+url.PathEscape(id)+"/approve", nil)
}

// Dismiss sets that policy's advice on that topology aside for a day.
func (c *Client) Dismiss(ctx context.Context, id string) (Proposal, error) {
	return callJSON[Proposal](ctx, c, http.MethodPost, "/api/v1/advice/"+url.PathEscape(id)+"/dismiss", nil)
}
