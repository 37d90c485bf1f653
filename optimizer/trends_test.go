package optimizer

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/api"
)

func TestSeriesAndEnergyOfVersionOneOutliveTheProcess(t *testing.T) {
	w := newWorld(t, "off")
	require.NoError(t, os.CopyFS(w.options.DataDir, os.DirFS("testdata")))
	w.input = 240
	require.NoError(t, w.Optimizer.history.Recall())
	w.run(time.Minute)
	assert.InDelta(t, 240, w.explain().Forecast.Points[0].Value, 3, "the ramp goes on")
	assert.Contains(t, read[api.Energy](w.rig, "energy").Nodes, api.EnergyUse{Name: "old", MeasuredWh: 5, ModelledWh: 7, ModelledSavedWh: 3})

	w.run(20 * time.Minute)
	series, energy := read[api.Graph](w.rig, "topologies/t/graph").Input, read[api.Energy](w.rig, "energy")
	assert.NotEmpty(t, series)
	require.NoError(t, w.Optimizer.history.Save())
	w.crash()
	require.NoError(t, w.Optimizer.history.Recall())
	assert.InDelta(t, energy.Total.ModelledWh, read[api.Energy](w.rig, "energy").Total.ModelledWh, 1e-9)
}

func TestForecastPassesOnlyToTheSameOwnersNextTopology(t *testing.T) {
	for owner, inherits := range map[string]bool{"ann": true, "bob": false} {
		w := newWorld(t, "off")
		w.input, w.topology().Owner = 240, "ann"
		require.NoError(t, w.Optimizer.history.Recall())
		w.run(92 * time.Minute)
		require.NotNil(t, w.explain().Forecast)
		require.NoError(t, w.Optimizer.history.Save())
		w.crash()
		require.NoError(t, w.Optimizer.history.Recall())

		w.topology().Owner, w.topology().LaunchTimeSecs = owner, w.now.Unix()
		w.run(time.Minute)
		assert.Equal(t, inherits, w.explain().Forecast != nil, owner)
	}
}

func TestSeriesWithoutAnOwnerGoesOnlyToATopologyThatRanThen(t *testing.T) {
	for age, inherits := range map[time.Duration]bool{time.Hour: true, -time.Second: false} {
		w := newWorld(t, "off")
		require.NoError(t, os.CopyFS(w.options.DataDir, os.DirFS("testdata")))
		w.input, w.topology().Owner, w.topology().LaunchTimeSecs = 240, "ann", w.now.Add(-age).Unix()
		require.NoError(t, w.Optimizer.history.Recall())
		w.run(time.Minute)
		assert.Equal(t, inherits, w.explain().Forecast != nil, age)
	}
}
