package api

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Pause holds back every move of a live worker that a policy or a drain would make.
type Pause struct {
	// Topology is a name. Empty means all.
	Topology string    `json:"topology,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	// Pending means that the pause, or its end, is in force, but that no round has shown it in the record yet.
	Pending bool `json:"pending,omitempty"`
}

// Pause orders a pause of the topology or, given no name, of all.
func (c *Client) Pause(ctx context.Context, topology string) (Pause, error) {
	return callJSON[Pause](ctx, c, http.MethodPost, "/api/v1/pause?topology="+url.QueryEscape(topology), nil)
}

// Resume ends that pause.
func (c *Client) Resume(ctx context.Context, topology string) (Pause, error) {
	return callJSON[Pause](ctx, c, http.MethodDelete, "/api/v1/pause?topology="+url.QueryEscape(topology), nil)
}
