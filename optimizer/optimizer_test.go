package optimizer

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/bat"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

var round = scheduler.Round{Strategies: map[string]scheduler.Strategy{idp.Name: idp.Strategy{}, bat.Name: bat.Strategy{}}, Default: idp.Name}

// rig has a clock that advances a millisecond with each look.
type rig struct {
	*Optimizer
	t       *testing.T
	now     time.Time
	cluster *scheduler.Snapshot
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, cluster: ct.Cluster(3, 2)}
	r.cluster.Topologies = []scheduler.Topology{ct.Chain("t", 3, 4, 20)}
	r.Optimizer = New(Options{Round: round, Log: slog.New(slog.DiscardHandler), Now: func() time.Time {
		r.now = r.now.Add(time.Millisecond)
		return r.now
	}})
	return r
}

func (r *rig) round(request exchange.Request) exchange.Reply {
	request.Supervisors, request.Topologies = slices.Clone(r.cluster.Supervisors), slices.Clone(r.cluster.Topologies)
	request.Deadline = r.now.Add(20 * time.Millisecond)
	reply, err := r.Plan(&request)
	require.NoError(r.t, err)
	return reply
}

func (r *rig) get(path, token string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(r.t.Context(), http.MethodGet, path, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response := httptest.NewRecorder()
	r.Handler("secret").ServeHTTP(response, request)
	return response
}

func (r *rig) explain() (e api.Explanation) {
	require.NoError(r.t, json.Unmarshal(r.get("/api/v1/topologies/t", "secret").Body.Bytes(), &e))
	return e
}

func TestChangeIsReportedOnlyOnceNimbusShowsIt(t *testing.T) {
	r := newRig(t)
	plan := r.round(exchange.Request{}).Plan
	assert.Empty(t, r.explain().Workers)
	assert.Equal(t, api.Proposed, r.explain().History[0].State)

	r.cluster = ct.After(r.cluster, plan)
	r.round(exchange.Request{})
	e := r.explain()
	require.Len(t, e.History, 1)
	assert.Equal(t, api.Applied, e.History[0].State)
	assert.Equal(t, e.History[0].Started, e.Workers)
	assert.NotEmpty(t, e.Reasons)
}

func TestDroppedPlanIsShownBesideWhatTheShimDid(t *testing.T) {
	r := newRig(t)
	plan := r.round(exchange.Request{}).Plan
	plan = &scheduler.Plan{Decisions: []scheduler.Decision{{Start: append([]scheduler.Worker(nil), plan.Decisions[0].Start...)}}}
	plan.Decisions[0].Start[0].Port++
	r.cluster = ct.After(r.cluster, plan)
	r.round(exchange.Request{Notes: []exchange.Note{{Topology: "t", Text: "The fallback placed it."}}})
	history := r.explain().History
	require.Len(t, history, 2)
	assert.Equal(t, api.NotApplied, history[0].State)
	assert.Equal(t, []string{"The fallback placed it."}, history[1].Reasons)
}

func TestShadowPlanIsRecordedOnce(t *testing.T) {
	r := newRig(t)
	for range 3 {
		r.round(exchange.Request{Shadow: &exchange.Shadow{Class: "Other"}})
	}
	e := r.explain()
	require.Len(t, e.History, 1)
	assert.Equal(t, api.Shadowed, e.History[0].State)
	assert.Contains(t, e.Status, "Shadow plan, not applied")
}

func TestSavedRoundReplaysToTheSamePlanThoughTheDeadlineCutItShort(t *testing.T) {
	r := newRig(t)
	live := r.round(exchange.Request{Settings: map[string]string{"stormvane.strategy": "bat"}}).Plan
	require.True(t, live.Decisions[0].CutShort)
	r.cluster = ct.After(r.cluster, live)
	r.round(exchange.Request{})
	r.round(exchange.Request{})

	saved, err := snapshotfile.Decode("saved", r.get("/api/v1/snapshot?round=1", "secret").Body.Bytes())
	require.NoError(t, err)
	replayed, err := round.Run(saved)
	require.NoError(t, err)
	assert.Equal(t, live, replayed)
	assert.Contains(t, r.get("/api/v1/snapshot?round=2", "secret").Body.String(), "round 2 is not kept")
}

func TestWarningsReachNimbussLog(t *testing.T) {
	r := newRig(t)
	r.cluster.Topologies[0].RequestedWorkers = 1
	r.cluster.Topologies[0].Components[0].Request.DeclaredMemory = true
	r.Warn("own")
	warnings := r.round(exchange.Request{Settings: map[string]string{"stormvane.pack": "x"}}).Warnings
	require.Len(t, warnings, 3)
	assert.Contains(t, warnings[1], "The nearest is stormvane.packing")
	assert.Contains(t, warnings[2], "as if for the ResourceAwareScheduler")
}

func TestSettingsThatAreNotHonouredAreNamed(t *testing.T) {
	r := newRig(t)
	r.cluster.Topologies[0].Settings = scheduler.TopologySettings{Unhonoured: []string{"topology.isolate.machines"}, OneComponentPerWorker: true}
	assert.Equal(t, []string{
		"1 of 1 topologies (such as t) set topology.isolate.machines, which Stormvane does not honour.",
		"1 of 1 topologies (such as t) set topology.ras.one.component.per.worker, which only resources packing honours.",
	}, r.round(exchange.Request{}).Warnings)
}

func TestAdminCanForbidPinning(t *testing.T) {
	r := newRig(t)
	r.cluster.Topologies[0].Settings.Pinned = true
	plan := r.round(exchange.Request{Settings: map[string]string{"stormvane.pinning.enabled": "false"}}).Plan
	assert.Contains(t, plan.Decisions[0].Status, "Ignored topology.stormvane.pinned")
	assert.NotContains(t, r.get("/api/v1/snapshot", "secret").Body.String(), `"pinned"`)
}

func TestOnlyHealthNeedsNoToken(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, http.StatusOK, r.get("/healthz", "").Code)
	for _, path := range []string{"/api/v1/status", "/api/v1/topologies/t", "/api/v1/snapshot"} {
		assert.Equal(t, http.StatusUnauthorized, r.get(path, "guess").Code)
	}
	assert.Equal(t, http.StatusOK, r.get("/api/v1/status", "secret").Code)
	assert.Equal(t, http.StatusNotFound, r.get("/api/v1/snapshot", "secret").Code)
}

func (r *rig) status() api.Status { return read[api.Status](r, "status") }
