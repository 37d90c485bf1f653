package optimizer_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/format/snapshotfile"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

func TestChangeIsReportedOnlyOnceNimbusShowsIt(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	plan := b.Ask(cluster, exchange.Request{}).Plan
	assert.Empty(t, b.Explain().Workers)
	assert.Equal(t, api.Proposed, b.Explain().History[0].State)

	cluster = cluster.After(plan)
	b.Ask(cluster, exchange.Request{})
	e := b.Explain()
	require.Len(t, e.History, 1)
	assert.Equal(t, api.Applied, e.History[0].State)
	assert.Equal(t, e.History[0].Started, e.Workers)
	assert.NotEmpty(t, e.Reasons)
}

func TestDroppedPlanIsShownBesideWhatTheShimDid(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	plan := b.Ask(cluster, exchange.Request{}).Plan
	plan = &scheduler.Plan{Decisions: []scheduler.Decision{{Start: slices.Clone(plan.Decisions[0].Start)}}}
	plan.Decisions[0].Start[0].Port++
	cluster = cluster.After(plan)
	b.Ask(cluster, exchange.Request{Notes: []exchange.Note{{Topology: "t", Text: "The fallback placed it."}}})
	history := b.Explain().History
	require.Len(t, history, 2)
	assert.Equal(t, api.NotApplied, history[0].State)
	assert.Equal(t, []string{"The fallback placed it."}, history[1].Reasons)
}

func TestShadowPlanIsRecordedOnce(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	for range 3 {
		b.Ask(cluster, exchange.Request{Shadow: &exchange.Shadow{Class: "Other"}})
	}
	e := b.Explain()
	require.Len(t, e.History, 1)
	assert.Equal(t, api.Shadowed, e.History[0].State)
	assert.Contains(t, e.Status, "Shadow plan, not applied")
}

func TestSavedRoundReplaysToTheSamePlanThoughTheDeadlineCutItShort(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	live := b.Ask(cluster, exchange.Request{Settings: map[string]string{"stormvane.strategy": "bat"}}).Plan
	require.True(t, live.Decisions[0].CutShort)
	cluster = cluster.After(live)
	b.Ask(cluster, exchange.Request{})
	b.Ask(cluster, exchange.Request{})

	_, text := b.Call(http.MethodGet, "snapshot?round=1", nil)
	saved, err := snapshotfile.Decode("saved", []byte(text))
	require.NoError(t, err)
	replayed, err := sim.Round.Run(saved)
	require.NoError(t, err)
	assert.Equal(t, live, replayed)
	_, text = b.Call(http.MethodGet, "snapshot?round=2", nil)
	assert.Contains(t, text, "round 2 is not kept")
}

func TestAdminCanForbidPinning(t *testing.T) {
	b, cluster := sim.NewBare(t), sim.Unplaced()
	cluster.Topologies[0].Settings.Pinned = true
	plan := b.Ask(cluster, exchange.Request{Settings: map[string]string{"stormvane.pinning.enabled": "false"}}).Plan
	assert.Contains(t, plan.Decisions[0].Status, "Ignored topology.stormvane.pinned")
	_, text := b.Call(http.MethodGet, "snapshot", nil)
	assert.NotContains(t, text, `"pinned"`)
}
