package assess

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	nc "github.com/stormvane/stormvane/nimbusclient"
)

// oneTopology also lists one that cannot be read.
type oneTopology []nc.Component

func (oneTopology) Cluster(context.Context) (nc.Cluster, error) {
	return nc.Cluster{Topologies: []nc.Topology{{ID: "slow", Name: "slow", Workers: 1}, {ID: "a", Name: "a", Workers: 1}}}, nil
}

func (o oneTopology) Components(_ context.Context, id string) ([]nc.Component, error) {
	if id == "slow" {
		return nil, errors.New("it took too long")
	}
	return o, nil
}

func judged(t *testing.T, activities ...*nc.Activity) Topology {
	var components oneTopology
	for i, a := range activities {
		components = append(components, nc.Component{ID: string(rune('p' + i)), Activity: a})
	}
	report, err := Cluster(t.Context(), components)
	require.NoError(t, err)
	assert.Equal(t, Topology{ID: "slow", Name: "slow", Workers: 1, Note: "Its statistics are unknown: it took too long."}, report.Topologies[1])
	return report.Topologies[0]
}

func TestRateIsTheSpoutsAndHeadroomTheBusiestBolts(t *testing.T) {
	got := judged(t, &nc.Activity{Spout: true, EmitRate: 70}, &nc.Activity{Spout: true, EmitRate: 30},
		&nc.Activity{EmitRate: 500, MaxCapacity: 0.1}, &nc.Activity{MaxCapacity: 0.45, BusiestHost: "h"})
	assert.InDelta(t, 100, *got.Rate, 0)
	assert.Equal(t, &Bottleneck{Component: "s", Host: "h", Capacity: 0.45, Headroom: 1}, got.Bottleneck)
	assert.Empty(t, got.Note)
}

func TestCapacityAboveOneIsKeptAndSaturated(t *testing.T) {
	assert.Equal(t, &Bottleneck{Component: "p", Capacity: 1.3, Saturated: true}, judged(t, &nc.Activity{MaxCapacity: 1.3}).Bottleneck)
}

func TestMissingStatisticsAreUnknownAndNotZero(t *testing.T) {
	got := judged(t, nil, nil)
	assert.Nil(t, got.Rate)
	assert.Contains(t, got.Note, "No worker has reported")
	got = judged(t, nil, &nc.Activity{})
	assert.Nil(t, got.Rate)
	assert.Contains(t, got.Note, "may be too low")
}

func TestRateIsInTheUsersTuplesAndNotInBatchesOrCheckpoints(t *testing.T) {
	report, err := Cluster(t.Context(), oneTopology{
		{ID: "$mastercoord-bg0", Activity: &nc.Activity{Spout: true, EmitRate: 1.8}},
		{ID: "$checkpointspout", Activity: &nc.Activity{Spout: true, EmitRate: 2}},
		{ID: "$spoutcoord-spout-words", Activity: &nc.Activity{EmitRate: 0.6}},
		{ID: "spout-words", Activity: &nc.Activity{EmitRate: 600}},
		{ID: "b-0", Activity: &nc.Activity{MaxCapacity: 0.45}},
	})
	require.NoError(t, err)
	assert.Equal(t, new(600.0), report.Topologies[0].Rate)
	assert.Equal(t, "b-0", report.Topologies[0].Bottleneck.Component)
}
