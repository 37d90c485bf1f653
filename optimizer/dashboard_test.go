package optimizer

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func read[View api.View](r *rig, path string) (view View) {
	response := r.get("/api/v1/"+path, "secret")
	require.Equal(r.t, http.StatusOK, response.Code, response.Body.String())
	require.NoError(r.t, json.Unmarshal(response.Body.Bytes(), &view))
	return view
}

func TestEveryRouteIsDescribedAndGuarded(t *testing.T) {
	var description struct{ Paths map[string]map[string]any }
	r := newRig(t)
	require.NoError(t, json.Unmarshal(r.get("/openapi.json", "").Body.Bytes(), &description))
	var described []string
	for path, methods := range description.Paths {
		for method := range methods {
			method = strings.ToUpper(method)
			send := func(header http.Header) int {
				request, response := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
				request.Header = header
				r.Handler("secret").ServeHTTP(response, request)
				return response.Code
			}
			if !strings.HasPrefix(path, "/api/") {
				assert.Equal(t, http.StatusOK, send(http.Header{}), path)
				continue
			}
			described = append(described, method+" "+path)
			assert.Equal(t, http.StatusUnauthorized, send(http.Header{"Cookie": {"token=secret"}}), path)
			if method != http.MethodGet {
				assert.Equal(t, http.StatusForbidden, send(http.Header{"Authorization": {"Bearer secret"}, "Sec-Fetch-Site": {"cross-site"}}), path)
				assert.Equal(t, http.StatusForbidden, send(http.Header{"Authorization": {"Bearer secret"}, "Origin": {"http://other.test"}}), path)
			}
		}
	}
	assert.NotEmpty(t, described)
}

func TestPageIsServedFromTheBinaryUnderAStrictPolicy(t *testing.T) {
	r := newRig(t)
	for path, media := range map[string]string{"/": "text/html", "/assets/app.js": "text/javascript", "/assets/style.css": "text/css"} {
		response := r.get(path, "")
		assert.Contains(t, response.Header().Get("Content-Type"), media)
		assert.Regexp(t, `^default-src 'none';.* frame-ancestors 'none'`, response.Header().Get("Content-Security-Policy"))
	}
	assert.Equal(t, http.StatusNotFound, r.get("/assets/", "").Code)
	assert.Empty(t, read[api.Cluster](r, "cluster").Nodes, "before any round")
	assert.Empty(t, read[api.Proposals](r, "advice").Proposals)
	assert.Equal(t, http.StatusNotFound, r.get("/api/v1/topologies/t/front", "secret").Code)
}

func TestOverviewHasNodesGraphInputAndFront(t *testing.T) {
	w := newWorld(t, "off")
	w.cluster.Supervisors = append(w.cluster.Supervisors, ct.Cluster(3, 4).Supervisors[2])
	w.run(time.Hour)
	code, text := w.call(http.MethodPost, "/api/v1/drains/gone", `{"apply": true, "force": true}`)
	require.Equal(t, http.StatusOK, code, text)
	conditions := map[string]api.Condition{}
	for _, n := range read[api.Cluster](w.rig, "cluster").Nodes {
		if conditions[n.Host] = n.Condition; n.Host == "n0" {
			assert.Equal(t, []api.Tenant{{Topology: "t", Workers: 1, Executors: 3}}, n.Tenants)
		}
	}
	assert.Equal(t, map[string]api.Condition{"n0": api.NodeHot, "n1": api.NodeWorking, "n2": api.NodeIdle, "gone": api.NodeDrained}, conditions)

	g := read[api.Graph](w.rig, "topologies/t/graph")
	assert.InEpsilon(t, w.capacity(), *g.Components[1].Rate, 0.01)
	assert.InDelta(t, 0.5, *g.Edges[0].RemoteRate / *g.Edges[0].Rate, 0.01)
	assert.InDelta(t, 11, len(g.Input), 1)

	assert.True(t, read[api.Front](w.rig, "topologies/t/front").Pending)
	require.Eventually(t, func() bool { return !read[api.Front](w.rig, "topologies/t/front").Pending }, time.Minute, time.Millisecond)
	front := read[api.Front](w.rig, "topologies/t/front")
	require.NotEmpty(t, front.Sizes, front.Notes)
	assert.Greater(t, front.Sizes[len(front.Sizes)-1].Rate, w.capacity())
}

func TestShadowSetsBothPlansSideBySide(t *testing.T) {
	r := newRig(t)
	r.cluster.Topologies = []scheduler.Topology{ct.Chain("t", 2, 1, 1)}
	theirs := []scheduler.Worker{ct.Worker("n2", 0, 1, 2)}
	request := exchange.Request{Shadow: &exchange.Shadow{Class: "Theirs", Workers: map[string][]scheduler.Worker{"t": theirs}}}
	r.round(request)
	r.cluster.Topologies[0].Workers = theirs
	r.round(request)
	c := read[api.Shadow](r, "shadow").Comparisons[0]
	assert.Equal(t, []api.CountedWorker{{Address: "n2:6700", Executors: map[string]int{"c0": 1, "c1": 1}}}, c.Theirs.Workers)
	assert.Equal(t, 2, c.Ours.WorkerCount)
	assert.Greater(t, c.Ours.Prediction.CrossWorker, c.Theirs.Prediction.CrossWorker)
}

func TestApprovedMoveHappensOnceAndHarmIsUndone(t *testing.T) {
	for _, c := range []struct {
		policy, end string
		speed, gain float64
		stops       int
	}{{"relocate", "kept", 1, 1, 2}, {"relocate", "reverted", 0.2, 1, 4}, {"consolidate", "kept", 1, 0, 1}} {
		w := newWorld(t, "advise")
		w.run(10 * time.Minute)
		all := read[api.Proposals](w.rig, "advice").Proposals
		p := all[slices.IndexFunc(all, func(p api.Proposal) bool { return p.Policy == c.policy })]
		assert.InDelta(t, c.gain, p.Gain, 0.1)
		approve := func(want int) string {
			code, text := w.call(http.MethodPost, "/api/v1/advice/"+p.ID+"/approve", "")
			require.Equal(t, want, code, text)
			return text
		}
		w.call(http.MethodPost, "/api/v1/pause", "")
		assert.Contains(t, approve(http.StatusConflict), "stormvane resume")
		w.call(http.MethodDelete, "/api/v1/pause", "")
		assert.Contains(t, approve(http.StatusOK), "The admin approved")
		assert.Contains(t, approve(http.StatusNotFound), "nothing was done")
		stopped := w.until("checking")
		w.crash()
		w.speed = c.speed
		assert.Len(t, append(stopped, w.until(c.end)...), c.stops)
		assert.Empty(t, w.run(time.Hour), "its mode is still advise")
	}
}

func TestDismissalOutlivesACrashAndLapsesAfterADay(t *testing.T) {
	w := newWorld(t, "advise")
	proposal := func() api.Proposal { return read[api.Proposals](w.rig, "advice").Proposals[0] }
	w.run(10 * time.Minute)
	code, text := w.call(http.MethodPost, "/api/v1/advice/"+proposal().ID+"/dismiss", "")
	require.Equal(t, http.StatusOK, code, text)
	w.run(time.Minute)
	w.crash()
	assert.Empty(t, w.run(10*time.Minute))
	assert.NotZero(t, proposal().DismissedUntil)
	w.now = w.now.Add(24 * time.Hour)
	w.run(10 * time.Minute)
	assert.Zero(t, proposal().DismissedUntil)
	assert.NotContains(t, w.record, "dismissals")
}
