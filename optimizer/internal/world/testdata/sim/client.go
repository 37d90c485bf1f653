package sim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/scheduler"
)

// Client calls an optimizer's API. Where a method names no topology, it is about t.
type Client struct {
	T       *testing.T
	handler func() http.Handler
}

// Send makes a request with the token. A body that is no string goes as JSON.
func Send(t *testing.T, to http.Handler, method, path string, body any) *httptest.ResponseRecorder {
	text, isText := body.(string)
	if !isText {
		content, err := json.Marshal(body)
		require.NoError(t, err)
		text = string(content)
	}
	request := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(text))
	request.Header.Set("Authorization", "Bearer "+world.Token)
	response := httptest.NewRecorder()
	to.ServeHTTP(response, request)
	return response
}

// Call takes a path below /api/v1, and returns the reply's code and body.
func (c Client) Call(method, path string, body any) (int, string) {
	response := Send(c.T, c.handler(), method, "/api/v1/"+path, body)
	return response.Code, response.Body.String()
}

// Post must succeed.
func (c Client) Post(path string, body any) string {
	c.T.Helper()
	code, text := c.Call(http.MethodPost, path, body)
	require.Equal(c.T, http.StatusOK, code, text)
	return text
}

func (c Client) client() Client { return c }

// Get must succeed.
func Get[View api.View](from interface{ client() Client }, path string) (view View) {
	c := from.client()
	c.T.Helper()
	code, text := c.Call(http.MethodGet, path, nil)
	require.Equal(c.T, http.StatusOK, code, text)
	require.NoError(c.T, json.Unmarshal([]byte(text), &view))
	return view
}

// Drain posts a request, given as JSON.
func (c Client) Drain(host, body string) (d api.Drain) {
	require.NoError(c.T, json.Unmarshal([]byte(c.Post("drains/"+host, body)), &d))
	return d
}

// Status is the cluster's.
func (c Client) Status() api.Status { return Get[api.Status](c, "status") }

// Explain needs t to run.
func (c Client) Explain() api.Explanation { return Get[api.Explanation](c, "topologies/t") }

// Metrics is the page that Prometheus reads.
func (c Client) Metrics() string {
	return Send(c.T, c.handler(), http.MethodGet, "/metrics", nil).Body.String()
}

// History needs a data folder.
func (c Client) History(query string) api.History { return Get[api.History](c, "history?"+query) }

// Stages lists those of the actions in the history.
func (c Client) Stages() (stages []string) {
	for _, e := range c.History("").Entries {
		if e.ActionID != "" && e.State == "" {
			stages = append(stages, e.ActionID+" "+e.Event)
		}
	}
	return stages
}

// LastReason is that of relocation.
func (c Client) LastReason() string {
	reasons := c.Explain().Advice.Reasons
	return reasons[len(reasons)-1]
}

// NodeReasons are those of consolidation, a line each.
func (c Client) NodeReasons() string {
	return strings.Join(Get[api.Consolidation](c, "nodes").Reasons, "\n")
}

// Scaling is zero if the autoscaler has nothing to say, or t is gone.
func (c Client) Scaling() api.Scaling {
	var e api.Explanation
	_, text := c.Call(http.MethodGet, "topologies/t", nil)
	require.NoError(c.T, json.Unmarshal([]byte(text), &e))
	return *cmp.Or(e.Scaling, &api.Scaling{})
}

// Advice is the autoscaler's findings and reasons, a line each.
func (c Client) Advice() string {
	var lines []string
	scaling := c.Scaling()
	for _, f := range scaling.Findings {
		lines = append(lines, string(f.Cause)+": "+f.Text)
	}
	return strings.Join(append(lines, scaling.Reasons...), "\n")
}

// JumpTo asks for so many executors of a [Pipeline]'s bolt at once.
func JumpTo(work int, target float64) api.ScaleRequest {
	size := scheduler.Size{Executors: map[string]int{"work": work}}
	return api.ScaleRequest{Apply: true, Target: target, Size: &size}
}
