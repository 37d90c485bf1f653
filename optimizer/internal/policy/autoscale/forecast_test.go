package autoscale_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestAutoscalerGrowsBeforeADailyRise(t *testing.T) {
	short := map[string]int{}
	for _, enabled := range []string{"true", "false"} {
		s := sim.New(t, sim.Pipeline(2, 48), 0, func(c *world.Config) {
			c.Step, c.Settings["stormvane.forecast.enabled"] = time.Minute, enabled
		})
		s.SetLoad(func(at time.Duration) float64 {
			if hour := math.Mod(at.Hours(), 24); hour >= 9 && hour < 17 {
				return 240
			}
			return 130
		})
		s.Run(4 * 24 * time.Hour)
		for range 24 * 60 {
			if s.Step(); s.Last().Capacity < s.Last().Offered {
				short[enabled]++
			}
		}
		assert.Equal(t, enabled == "true", strings.Contains(s.Trail(), "Its input is forecast to reach"))
	}
	assert.Zero(t, short["true"])
	assert.Positive(t, short["false"])
}
