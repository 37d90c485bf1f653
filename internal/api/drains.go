package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// The pace of a drain that names none. A moved worker takes some seconds to start, and its peers up to twenty to find it.
const (
	DefaultDrainBatch     = 2
	DefaultDrainPauseSecs = 30
)

// DrainRequest asks what draining a host would do or, with Apply, orders it.
type DrainRequest struct {
	Apply bool `json:"apply"`
	// Force drains a host that is not listed, or that cannot be emptied.
	Force bool `json:"force"`
	// Batch workers move at a time, with PauseSecs in between.
	Batch     int `json:"batch"`
	PauseSecs int `json:"pause_secs"`
}

// Validate names a figure that is out of range.
func (r DrainRequest) Validate() error {
	const day = 24 * 60 * 60
	if r.Batch < 1 {
		return fmt.Errorf("the batch is %d, and must be at least 1", r.Batch)
	}
	if r.PauseSecs < 0 || r.PauseSecs > day {
		return fmt.Errorf("the pause is %d seconds, and must be from 0 to %d", r.PauseSecs, day)
	}
	return nil
}

// DrainState is how far a drain is.
type DrainState string

// The states of a drain.
const (
	// DrainPlanned: nothing was ordered.
	DrainPlanned DrainState = "planned"
	// DrainPending: a change was ordered, and no round has shown it in the record yet.
	DrainPending DrainState = "pending"
	DrainMoving  DrainState = "moving"
	// DrainBlocked: workers remain, and none of them can move.
	DrainBlocked DrainState = "blocked"
	DrainEmpty   DrainState = "empty"
)

// Drain is a drained host, with the workers that it still had in the last round.
type Drain struct {
	Host      string     `json:"host"`
	State     DrainState `json:"state"`
	ActionID  string     `json:"action_id,omitempty"`
	Since     time.Time  `json:"since,omitzero"`
	Batch     int        `json:"batch,omitempty"`
	PauseSecs int        `json:"pause_secs,omitempty"`
	// Refusal says why the drain is not ordered without Force.
	Refusal string `json:"refusal,omitempty"`
	// Cause says why it is blocked.
	Cause string `json:"cause,omitempty"`
	// Paused means that a pause holds back all of its Moves.
	Paused bool `json:"paused,omitempty"`
	scheduler.Evacuation
}

// Drain sends a request to drain the host.
func (c *Client) Drain(ctx context.Context, host string, request DrainRequest) (Drain, error) {
	body, _ := json.Marshal(request) // It has only whole numbers and flags.
	return callJSON[Drain](ctx, c, http.MethodPost, "/api/v1/drains/"+url.PathEscape(host), body)
}

// Undrain orders the host to be opened again.
func (c *Client) Undrain(ctx context.Context, host string) (Drain, error) {
	return callJSON[Drain](ctx, c, http.MethodDelete, "/api/v1/drains/"+url.PathEscape(host), nil)
}
