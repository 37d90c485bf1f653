package history_test

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/internal/daemon/exchange"
	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/history"
	"github.com/stormvane/stormvane/optimizer/internal/state"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

// ofVersionOne has the files of testdata in its data folder, and an input that continues their ramp.
func ofVersionOne(t *testing.T) *sim.Sim {
	s := sim.Lopsided(t, "off")
	require.NoError(t, os.CopyFS(s.Dir, os.DirFS("testdata/version-1")))
	s.SetRate(240)
	// Those files name no owner, so they are only for a topology that ran before they were written.
	s.OnRequest = func(r *exchange.Request) { r.Topologies[0].LaunchTimeSecs = 0 }
	return s
}

func TestOptimizerGoesOnFromSeriesAndEnergyOfVersionOne(t *testing.T) {
	s := ofVersionOne(t)
	ended, end := context.WithCancel(t.Context())
	end()
	s.Leader().Run(ended)
	s.Run(time.Minute)
	assert.InDelta(t, 240, s.Explain().Forecast.Points[0].Value, 3, "the ramp goes on")
	assert.Contains(t, sim.Get[api.Energy](s, "energy").Nodes,
		api.EnergyUse{Name: "old", MeasuredWh: 5, ModelledWh: 7, ModelledSavedWh: 3})
	assert.NotEmpty(t, sim.Get[api.Graph](s, "topologies/t/graph").Input)
}

func TestSeriesAndEnergyOutliveTheProcess(t *testing.T) {
	s, dir := sim.Lopsided(t, "off"), t.TempDir()
	s.SetRate(240)
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/version-1")))
	first, next := history.New(dir), history.New(dir)
	require.NoError(t, first.Recall())
	old := slices.Clone(first.Series()["t"].Values)
	require.Len(t, old, 14)
	s.Measure(21*time.Minute, func(cluster *scheduler.Snapshot, m *telemetry.Measurements, c *settings.Control) {
		cluster.Topologies[0].LaunchTimeSecs = 0
		require.NoError(t, first.Observe(cluster, m, &state.Record{}, c, func() bool { return false }))
	})
	assert.InDeltaSlice(t, append(old, 240, 240, 240, 240), first.Series()["t"].Values, 1)
	require.Len(t, first.Series()["t"].Values, 14+4)
	assert.Greater(t, first.Meter.Ledger().Total.ModelledWh, 7.0)

	require.NoError(t, first.Save())
	require.NoError(t, next.Recall())
	assert.Equal(t, first.Series(), next.Series())
	assert.InDelta(t, first.Meter.Ledger().Total.ModelledWh, next.Meter.Ledger().Total.ModelledWh, 1e-9)
}
