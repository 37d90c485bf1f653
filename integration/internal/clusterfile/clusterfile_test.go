package clusterfile

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const small = `{"node_groups": [{"nodes": 2, "slots": 1}],
"topologies": [{"name": "t", "conf": {"topology.workers": 3}, "components": [{"name": "a", "kind": "spout", "executors": 1},
{"name": "b", "kind": "bolt", "executors": 2, "inputs": [{"from": "a", "grouping": "all"}]}]}]}`

func TestGeneratedClusterIsAValidFile(t *testing.T) {
	content, err := json.Marshal(Generate(1))
	require.NoError(t, err)
	read, err := Parse(content)
	require.NoError(t, err)
	assert.Equal(t, Generate(1), read)
}

func TestScalingMultipliesNodesAndExecutorsAlike(t *testing.T) {
	c, err := Parse([]byte("\ufeff" + small))
	require.NoError(t, err)
	scaled := c.Scaled(2, 5)
	assert.Equal(t, 20, scaled.NodeCount())
	require.Len(t, scaled.Topologies, 2)
	assert.Equal(t, 30, scaled.Topologies[1].Executors())
	assert.Equal(t, 6, c.Topologies[0].Executors())
}

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	for _, c := range [][3]string{
		{`"all"`, `all`, "line 3"}, {`"all"`, `"any"`, "one of the groupings"}, {`"from": "a"`, `"from": "x"`, "known sender"},
		{`"nodes": 2`, `"nodes": 1`, "two nodes"}, {`: 3}`, `: "3"}`, "not a count"}, {`"name": "b"`, `"name": "a"`, "name of its own"},
	} {
		_, err := Parse([]byte(strings.Replace(small, c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}
