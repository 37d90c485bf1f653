package api

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// TuningState is how far a topology's tuning is.
type TuningState string

// The states.
const (
	// Untuned means that tuning does not act on it. Unjudged means that it does, and waits to begin a search.
	Untuned   TuningState = "untuned"
	Unjudged  TuningState = "waiting"
	Searching TuningState = "searching"
	Tuned     TuningState = "tuned"
	Restoring TuningState = "restoring"
	Restored  TuningState = "restored"
)

// Tuning is what a topology wastes, and what has been done about that.
type Tuning struct {
	Topology string         `json:"topology"`
	Mode     scheduler.Mode `json:"mode"`
	State    TuningState    `json:"state"`
	// Pending means that no round has shown the admin's last word in the record yet.
	Pending bool     `json:"pending,omitempty"`
	Wastes  []string `json:"wastes,omitempty"`
	// Next is what the next trial would change, Benefit what that should bring, and Restarts how often it restarts each
	// worker. A whole search restarts each at most MostRestarts times.
	Next         []Change `json:"next,omitempty"`
	Benefit      string   `json:"benefit,omitempty"`
	Restarts     int      `json:"restarts,omitempty"`
	MostRestarts int      `json:"most_restarts"`
	// Changed is what differs from the owner's values now.
	// Conf has what of that can stand in a topology's conf, as YAML.
	Changed []Change `json:"changed,omitempty"`
	Conf    []string `json:"conf,omitempty"`
	// Window is the most tuples in flight for each spout executor, and is absent while the gates are open.
	Window int `json:"window,omitempty"`
	// Requests are what the peaks since PeaksSince speak for.
	Requests   []Change  `json:"requests,omitempty"`
	PeaksSince time.Time `json:"peaks_since,omitzero"`
	Search     *Search   `json:"search,omitempty"`
	// Action is the latest of tuning.
	Action  *Action  `json:"action,omitempty"`
	Reasons []string `json:"reasons,omitempty"`
}

// Change is of one setting. Its values are JSON.
type Change struct {
	Setting string `json:"setting"`
	From    string `json:"from"`
	To      string `json:"to"`
}

// Search is the latest run of trials.
type Search struct {
	// Saturated means that it is after throughput, and not after less CPU.
	Saturated bool      `json:"saturated"`
	Began     time.Time `json:"began"`
	Ended     time.Time `json:"ended,omitzero"`
	Trials    int       `json:"trials"`
	Restarts  int       `json:"restarts"`
	// After is of the best setting so far.
	Before Figures `json:"before"`
	After  Figures `json:"after"`
}

// Figures are what settled workers did. A latency is absent if it is unknown.
type Figures struct {
	Rate          float64 `json:"rate"`
	Cores         float64 `json:"cores"`
	LatencyMillis float64 `json:"latency_millis,omitempty"`
	P99Millis     float64 `json:"p99_millis,omitempty"`
}

// Gain is how many times the rate it has reached or, if it was not saturated, the rate for each core.
func (s *Search) Gain() float64 {
	switch {
	case s.Before.Rate == 0 || s.After.Cores == 0:
		return 1
	case s.Saturated:
		return s.After.Rate / s.Before.Rate
	default:
		return s.After.Rate / s.Before.Rate * s.Before.Cores / s.After.Cores
	}
}

// TuneRequest lets tuning act on a topology or, with Restore, puts its owner's values back.
type TuneRequest struct {
	Apply   bool `json:"apply"`
	Restore bool `json:"restore,omitempty"`
}

// Validate finds nothing wrong with any.
func (TuneRequest) Validate() error { return nil }

// Tune sends the request. Unless that says to apply it, it only shows what would follow.
func (c *Client) Tune(ctx context.Context, topology string, r TuneRequest) (Tuning, error) {
	content, _ := json.Marshal(r) // It has only truth values.
	return callJSON[Tuning](ctx, c, http.MethodPost, "/api/v1/topologies/"+url.PathEscape(topology)+"/tune", content)
}

// Tuning reads how far the topology's is.
func (c *Client) Tuning(ctx context.Context, topology string) (Tuning, error) {
	return callJSON[Tuning](ctx, c, http.MethodGet, "/api/v1/topologies/"+url.PathEscape(topology)+"/tuning", nil)
}

// AwaitTuning returns once the record has the admin's word or, if asked to, once the search or the restoring has ended.
// It shows each reading to watch. A search goes on after the optimizer has restarted, and so does the wait.
func (c *Client) AwaitTuning(ctx context.Context, topology string, untilEnd bool, watch func(Tuning)) (Tuning, error) {
	for answered := time.Now(); ; {
		t, err := c.Tuning(ctx, topology)
		switch {
		case err != nil && time.Since(answered) > restartsWithin:
			return t, err
		case err != nil:
		case !t.Pending && (!untilEnd || t.State == Untuned || t.State == Tuned || t.State == Restored):
			return t, nil
		default:
			answered = time.Now()
			watch(t)
		}
		select {
		case <-ctx.Done():
			return t, ctx.Err()
		case <-time.After(500 * time.Millisecond):
		}
	}
}

// restartsWithin is how long the optimizer may take to be back, and to have had a round.
const restartsWithin = 30 * time.Second
