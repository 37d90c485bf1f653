package trends_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/internal/settings"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry"
	"github.com/stormvane/stormvane/optimizer/internal/telemetry/trends"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
	"github.com/stormvane/stormvane/scheduler"
)

// forecasts follows t for that long, as if that owner had launched it then, and says whether it ends with a forecast.
func forecasts(s *sim.Sim, all *trends.Trends, d time.Duration, owner string, launched time.Time) bool {
	var outlook *trends.Outlook
	s.SetRate(240)
	s.Measure(d, func(cluster *scheduler.Snapshot, m *telemetry.Measurements, c *settings.Control) {
		t := &cluster.Topologies[0]
		t.Owner, t.LaunchTimeSecs = owner, launched.Unix()
		outlook = all.Observe(cluster, m, c, func() bool { return false }).Inputs[t.ID]
	})
	return outlook != nil && len(outlook.Points) > 0
}

func TestForecastPassesOnlyToTheSameOwnersNextTopology(t *testing.T) {
	for owner, inherits := range map[string]bool{"ann": true, "bob": false} {
		var first, next trends.Trends
		s := sim.Lopsided(t, "off")
		require.True(t, forecasts(s, &first, 92*time.Minute, "ann", s.Now()))
		next.Recall(first.Kept())
		assert.Equal(t, inherits, forecasts(s, &next, time.Minute, owner, s.Now()), owner)
	}
}

func TestSeriesWithoutAnOwnerGoesOnlyToATopologyThatRanThen(t *testing.T) {
	for age, inherits := range map[time.Duration]bool{time.Hour: true, -time.Second: false} {
		var all trends.Trends
		s := sim.Lopsided(t, "off")
		ramp := []float32{100, 110, 120, 130, -1, 150, 160, 170, 180, 190, 200, 210, 220, 230}
		all.Recall(map[string]trends.Kept{"t": {StepSecs: 300, Next: s.Now().Unix() / 300, Values: ramp}})
		assert.Equal(t, inherits, forecasts(s, &all, time.Minute, "ann", s.Now().Add(-age)), age)
	}
}
