package telemetry

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/scheduler"
)

func TestCostsDoNotPassToAnotherOwner(t *testing.T) {
	anns := Remembered{Costs: &scheduler.Costs{}, Owner: "ann", Time: time.Unix(100, 0)}
	assert.True(t, anns.covers(&scheduler.Topology{Owner: "ann", LaunchTimeSecs: 200}))
	assert.False(t, anns.covers(&scheduler.Topology{Owner: "bob", LaunchTimeSecs: 200}))
	anns.Owner = ""
	assert.True(t, anns.covers(&scheduler.Topology{Owner: "bob", LaunchTimeSecs: 50}), "they were measured while it ran")
	assert.False(t, anns.covers(&scheduler.Topology{Owner: "bob", LaunchTimeSecs: 200}))
}
