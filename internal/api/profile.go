package api

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Measurement is what a topology's tuples cost in the latest interval alone.
type Measurement struct {
	Topology scheduler.Topology `json:"topology"`
	// Waiting means that the last round found no room for all of it, and Status says why.
	Waiting bool   `json:"waiting,omitempty"`
	Status  string `json:"status"`
	// Time is the same for as long as the figures are.
	Time        time.Time              `json:"time,omitzero"`
	Observation *scheduler.Observation `json:"observation,omitempty"`
	// Costs is absent while the figures say nothing of them, and Unready then says why.
	Costs      *scheduler.Costs `json:"costs,omitempty"`
	Unready    string           `json:"unready,omitempty"`
	CrashLoops []string         `json:"crash_loops,omitempty"`
}

// Measurement reads a topology's. Asking for a trial's keeps that from being killed.
func (c *Client) Measurement(ctx context.Context, topology string) (Measurement, error) {
	return callJSON[Measurement](ctx, c, http.MethodGet, "/api/v1/topologies/"+url.PathEscape(topology)+"/measurement", nil)
}
