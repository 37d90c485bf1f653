package snapshotfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const pair = `{"format": "stormvane-snapshot", "version": 1, "topologies": [{"id": "t", "name": "t", "components": [
{"id": "read", "kind": "spout", "executors": ["1-1"], "rules": {"incompatible": ["work"]}},
{"id": "work", "kind": "bolt", "executors": ["2-2"], "inputs": [{"from": "__system", "grouping": "all"},
  {"from": "read", "grouping": "shuffle"}]}],
"costs": {"components": {"work": {"cpu_micros": 5}},
  "streams": [{"from": "read", "to": "work", "out_per_in": 1}]}}]}`

func TestAnUnknownComponentIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`"read", "grouping"`, `"reed", "grouping"`, `f:4: topology "t": an input of "work" names the unknown component "reed"`},
		{`{"work": {`, `{"Work": {`, `f:5: topology "t": a cost names the unknown component "Work". Is "work" meant?`},
		{`"to": "work"`, `"to": "worx"`, `f:6: topology "t": a stream's cost names the unknown component "worx"`},
	} {
		_, err := Decode("f", []byte(strings.Replace(pair, c[0], c[1], 1)))
		assert.ErrorContains(t, err, c[2])
	}
}

func TestASavedRoundOpensThoughItNamesAComponentWithoutTasks(t *testing.T) {
	live, err := Decode("f", []byte(pair))
	require.NoError(t, err)
	assert.Empty(t, Notes(live))
	live.Topologies[0].Components[1].Inputs[1].From = "idle"
	live.Topologies[0].Components[0].Rules.Incompatible = []string{"gone"}
	require.NoError(t, live.Validate())

	content, err := Encode(live)
	require.NoError(t, err)
	opened, err := Decode("f", content)
	require.NoError(t, err)
	assert.Equal(t, live, opened)
	assert.Equal(t, []string{
		`t: an input of "work" names the unknown component "idle", which is taken to run no task.`,
		`t: "read" is incompatible with the unknown component "gone", which has no effect.`,
	}, Notes(opened))
}
