package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/plugins/conformance"
	"github.com/stormvane/stormvane/scheduler"
)

func TestConforms(t *testing.T) {
	report := conformance.Run(t.Context(), Strategy{}, conformance.Options{})
	require.NoError(t, report.Err())
	assert.Less(t, 20*report.Declined, report.Placed)
}

func TestFillsTheRoomiestRackWithWholePipelines(t *testing.T) {
	for _, packing := range []scheduler.Packing{scheduler.PackResources, scheduler.PackWorkers} {
		s := ct.Cluster(5, 4)
		s.Settings.Packing, s.Supervisors[0].Rack, s.Supervisors[1].Rack = packing, "small", "small"
		topology := ct.Chain("t", 4, 4, 4)
		topology.Settings.MaxHeapMB = 256
		for c := range topology.Components {
			topology.Components[c].Request.CPUPercent = 100
		}
		s.Topologies = []scheduler.Topology{topology}
		plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{"rstorm": Strategy{}}, Default: "rstorm"}.Run(s)
		require.NoError(t, err)
		assert.Equal(t, map[string]int{"n2": 2, "n3": 2}, ct.WorkersOn(plan.Decisions[0].Start))
		assert.Zero(t, plan.Decisions[0].Prediction.CrossWorker)
	}
}
