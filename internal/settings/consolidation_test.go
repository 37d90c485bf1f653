package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCommandsAreListsThatNameTheHost(t *testing.T) {
	c := Parse(Source{Values: map[string]string{KeyRelease: `["ipmi", "-p", 623, "{host}.bmc"]`, KeyWake: `["wake", "{host}"]`}})
	assert.Empty(t, c.Problems)
	assert.Equal(t, []string{"ipmi", "-p", "623", "{host}.bmc"}, c.Consolidation.Release)
	for value, problem := range map[string]string{
		"poweroff {host}":            "is not a list of a program and its arguments",
		`["power", false, "{host}"]`: "has an item, number 2, that YAML did not read as text",
		`["power", {"host":null}]`:   "put it in quotes",
		`["poweroff"]`:               "has no {host} among its arguments",
		`["off", "{host}"]`:          "no node could come back",
	} {
		c := Parse(Source{Values: map[string]string{KeyRelease: value}})
		assert.False(t, c.Consolidation.CanRelease())
		if assert.Len(t, c.Problems, 1) {
			assert.Contains(t, c.Problems[0], problem)
		}
	}
}

func TestReceiversStayBelowTheOverloadThreshold(t *testing.T) {
	c := Parse(Source{Values: map[string]string{"stormvane.consolidate.overload.percent": "70"}})
	assert.Empty(t, c.Problems)
	assert.InDelta(t, 63, c.Consolidation.ReceivePercent, 1e-9)
	assert.Len(t, Parse(Source{Values: map[string]string{"stormvane.consolidate.receive.percent": "95"}}).Problems, 1)
}
