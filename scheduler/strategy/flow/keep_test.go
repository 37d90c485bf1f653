package flow

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func TestOwnResizeKeepsTheWorkersThatItDoesNotTouch(t *testing.T) {
	topology := ct.Chain("t", 3, 2, 2, 4)
	topology.Components[1].Inputs[0].Grouping, topology.Components[2].Inputs[0].Grouping = scheduler.Fields, scheduler.Fields
	topology.Components[2].Executors = []scheduler.Executor{{FirstTask: 5, LastTask: 8}}
	topology.Costs = &scheduler.Costs{
		Components: map[string]scheduler.ComponentCost{"c0": {CPUMicros: 5}, "c1": {CPUMicros: 5}, "c2": {BlockedMicros: 1000}}, SendMicros: 5,
	}
	topology.Workers = []scheduler.Worker{ct.Worker("n3", 1, 1, 2), ct.Worker("n2", 1, 3, 4), ct.Worker("n1", 1)}
	topology.Workers[2].Executors = topology.Components[2].Executors
	size := topology.Size()
	size.Executors["c2"] = 4
	s := ct.Cluster(4, 2)
	s.Topologies = []scheduler.Topology{topology.Resized(size)}
	s.Topologies[0].OwnResize = true
	plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{Name: Strategy{}}, Default: Name}.Run(s)
	require.NoError(t, err)
	require.NoError(t, scheduler.Check(s, plan))
	for _, w := range topology.Workers[:2] {
		assert.True(t, slices.ContainsFunc(plan.Decisions[0].Start, w.Same), plan.Decisions[0].Reasons)
	}
}
