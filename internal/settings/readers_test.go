package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAddressThatMayHoldAPasswordIsNotTaken(t *testing.T) {
	c := Parse(Source{Values: map[string]string{"stormvane.http.address": "hunter2@localhost:1"}})
	assert.Equal(t, DefaultHTTPAddress, c.HTTPAddress)
	assert.Equal(t, []string{"Ignored stormvane.http.address: its value is not HOST:PORT."}, c.Problems)
}
