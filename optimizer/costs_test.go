package optimizer_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/optimizer/internal/world"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestCostsPlaceTheNextTopologyOfThatNameButNoOtherGraph(t *testing.T) {
	s := sim.Lopsided(t, "off")
	s.Run(5 * time.Minute)
	require.NoError(t, s.Leader().Store().Flush(t.Context()))
	s.Leader().Store().Close()
	s.Crash()
	remembered, err := s.Leader().Store().Costs(t.Context())
	require.NoError(t, err)
	s.Leader().Telemetry().Recall(remembered)
	s.Silence(sim.Ever)
	s.Step()
	resubmit := func(topology world.Topology) {
		require.NoError(t, s.Admin().Kill(t.Context(), "t", false))
		s.Step()
		_, err := s.Submit(topology)
		require.NoError(t, err)
		s.Step()
	}
	resubmit(sim.Heavy())
	assert.InEpsilon(t, 1000, s.Explain().Costs.Components["c1"].CPUMicros, 0.02)
	other := sim.Heavy()
	other.Components[1].ID = "other"
	resubmit(other)
	assert.Nil(t, s.Explain().Costs)
}
