package api

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/stormvane/stormvane/scheduler"
)

// Scaling is what the autoscaler last made of a topology.
type Scaling struct {
	Policy string         `json:"policy"`
	Mode   scheduler.Mode `json:"mode"`
	Time   time.Time      `json:"time"`
	// Target is absent where the goal is to keep up with the input. Demand is what it was sized for.
	Target float64        `json:"target,omitempty"`
	Demand float64        `json:"demand,omitempty"`
	Size   scheduler.Size `json:"size"`
	// Wanted is absent where that is the present size.
	Wanted   scheduler.Size      `json:"wanted,omitzero"`
	Findings []scheduler.Finding `json:"findings,omitempty"`
	// Reasons end with why a change is not carried out, if it is not.
	Reasons []string `json:"reasons"`
}

// Goal is what the admin has asked the autoscaler to do for a topology and its copies.
type Goal struct {
	Topology string    `json:"topology"`
	Since    time.Time `json:"since,omitzero"`
	// Target is zero for keeping up with the input.
	Target        float64 `json:"target,omitempty"`
	LatencyMillis float64 `json:"latency_millis,omitempty"`
	Policy        string  `json:"policy,omitempty"`
	Consent       bool    `json:"consent,omitempty"`
	// Pending means that no round has shown the goal, or its end, in the record yet.
	Pending bool `json:"pending,omitempty"`
}

// ScaleRequest sets a goal or, with Forget, leaves the topology to its settings again.
type ScaleRequest struct {
	Apply         bool    `json:"apply"`
	Forget        bool    `json:"forget,omitempty"`
	Target        float64 `json:"target,omitempty"`
	LatencyMillis float64 `json:"latency_millis,omitempty"`
	Policy        string  `json:"policy,omitempty"`
	Consent       bool    `json:"consent,omitempty"`
	// Size, if set, is where the topology is taken first. What it leaves out stays as it is.
	Size *scheduler.Size `json:"size,omitempty"`
}

// Validate says what is wrong with the request, if anything is.
func (r ScaleRequest) Validate() error {
	if r.Size != nil {
		if r.Forget {
			return errors.New("a size needs a goal")
		}
		if err := (ReplaceRequest{Workers: r.Size.Workers, Executors: r.Size.Executors}).Validate(); err != nil {
			return err
		}
	}
	for _, figure := range []float64{r.Target, r.LatencyMillis} {
		if figure < 0 || figure > 1e12 || math.IsNaN(figure) {
			return errors.New("the target and the latency limit must be numbers above zero")
		}
	}
	return nil
}

// Scale is a goal, with what the autoscaler would do for it now.
type Scale struct {
	Goal    Goal     `json:"goal"`
	Applied bool     `json:"applied"`
	Scaling *Scaling `json:"scaling,omitempty"`
	// Jump is how it gets to the request's size: by a rebalance or by a copy. It is empty if it has that size.
	Jump string `json:"jump,omitempty"`
}

// ReplaceRequest has a copy take over. What it leaves out stays as it is.
type ReplaceRequest struct {
	Apply     bool           `json:"apply"`
	Workers   int            `json:"workers,omitempty"`
	Executors map[string]int `json:"executors,omitempty"`
	// Mode is handover or overlap. Empty leaves it to the topology's settings.
	Mode    string `json:"mode,omitempty"`
	Consent bool   `json:"consent,omitempty"`
}

// Validate says what is wrong with the request, if anything is.
func (r ReplaceRequest) Validate() error {
	const most = 100_000
	for _, n := range r.Executors {
		if n < 1 || n > most {
			return errors.New("a component needs from 1 to 100,000 executors")
		}
	}
	if r.Workers < 0 || r.Workers > most {
		return errors.New("a topology needs from 1 to 100,000 workers")
	}
	if r.Mode != "" && r.Mode != "handover" && r.Mode != "overlap" {
		return errors.New("the mode is handover or overlap")
	}
	return nil
}

// Replacement is one that could be, or was, ordered.
type Replacement struct {
	Topology string         `json:"topology"`
	From     scheduler.Size `json:"from"`
	To       scheduler.Size `json:"to"`
	Mode     string         `json:"mode"`
	// Ordered is when, which is also when its action began.
	Ordered time.Time `json:"ordered,omitzero"`
	// Action is how far it has got.
	Action *Action `json:"action,omitempty"`
}

// Scale sets the topology's goal or, unless the request says to apply it, only shows what would follow.
func (c *Client) Scale(ctx context.Context, topology string, r ScaleRequest) (Scale, error) {
	content, _ := json.Marshal(r) // It has been validated.
	return callJSON[Scale](ctx, c, http.MethodPost, "/api/v1/topologies/"+url.PathEscape(topology)+"/scale", content)
}

// Replace likewise orders a replacement, or only checks that it could.
func (c *Client) Replace(ctx context.Context, topology string, r ReplaceRequest) (Replacement, error) {
	content, _ := json.Marshal(r) // It has only whole numbers and text.
	return callJSON[Replacement](ctx, c, http.MethodPost, "/api/v1/topologies/"+url.PathEscape(topology)+"/replace", content)
}
