package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stormvane/stormvane/integration/internal/lab"
)

func TestOnlyNodesOfOneSizeMaySwap(t *testing.T) {
	first, second := lab.Host(0), lab.Host(1)
	placed := lab.Topology{Workers: map[string]map[int]string{
		first + ":1": {1: "a"}, first + ":2": {2: "b"}, second + ":1": {3: "b", 4: "c"},
	}}
	swapped := lab.Topology{Workers: map[string]map[int]string{
		second + ":8": {1: "a"}, second + ":7": {3: "b"}, first + ":9": {2: "b", 4: "c"},
	}}
	regrouped := lab.Topology{Workers: map[string]map[int]string{
		first + ":1": {1: "a"}, second + ":2": {2: "b"}, second + ":1": {3: "b", 4: "c"},
	}}
	alike, unlike := layout{cpuPercent: []int{90, 90}}, layout{cpuPercent: unequal}
	require.Equal(t, alike.describe(placed), alike.describe(swapped))
	require.NotEqual(t, alike.describe(placed), alike.describe(regrouped))
	require.NotEqual(t, unlike.describe(placed), unlike.describe(swapped))
}
