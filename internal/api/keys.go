package api

import (
	"context"
	"net/http"
	"net/url"

	"github.com/stormvane/stormvane/internal/analysis/skew"
)

// KeyedInputs is how a topology's tuples are spread over keys of late, for each input by fields or by partial keys.
type KeyedInputs struct {
	Topology string            `json:"topology"`
	Inputs   []skew.KeyedInput `json:"inputs,omitempty"`
}

// KeyedInputs reads those of a topology, given by name or id.
func (c *Client) KeyedInputs(ctx context.Context, topology string) (KeyedInputs, error) {
	return callJSON[KeyedInputs](ctx, c, http.MethodGet, "/api/v1/topologies/"+url.PathEscape(topology)+"/keys", nil)
}
