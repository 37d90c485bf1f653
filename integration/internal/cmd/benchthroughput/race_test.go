package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGainsCompareLapByLapAndAverageGeometrically(t *testing.T) {
	drifting := race{"flow": {rates: []float64{20, 200, 30}}, "default": {rates: []float64{10, 100, 60}}}
	steady := race{"flow": {rates: []float64{80}}, "default": {rates: []float64{10}}}
	require.InDelta(t, 2, drifting.ratio("flow", "default"), 1e-9)
	require.InDelta(t, 4, meanGain([]race{drifting, steady}, "default"), 1e-9)
}
