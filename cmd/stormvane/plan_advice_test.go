package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const shortOfAWorker = `{"format": "stormvane-snapshot", "version": 1,
"supervisors": [{"id": "s1", "host": "old", "ports": [6700]}, {"id": "s2", "host": "back", "ports": [6701]}],
"topologies": [{"id": "t-1", "name": "t", "requested_workers": 2, "settings": {"relocate": %q},
	"components": [{"id": "in", "kind": "spout", "executors": ["1-1", "2-2"]}],
	"workers": [{"supervisor": "s1", "port": 6700, "executors": ["1-1", "2-2"]}]}]}`

func TestPlanNamesTheWorkerThatATopologyCouldRegain(t *testing.T) {
	for mode, says := range map[string]string{"advise": "More workers are advised", "act": "starts more workers next"} {
		status, output := stormvaneReading(t, fmt.Sprintf(shortOfAWorker, mode), "plan", "-")
		require.Zero(t, status, output)
		assert.Contains(t, output, says)
		assert.Contains(t, output, "back:6701")
	}
	_, output := stormvaneReading(t, fmt.Sprintf(shortOfAWorker, "off"), "plan", "-")
	assert.NotContains(t, output, "back:6701")
}
