package yamldoc

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestEveryFaultIsNamedWithItsLine(t *testing.T) {
	var root yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte("wait: 1.5 d\ncount: 2.5\nother: 1\nwait: 1s\n"), &root))
	d := Document{Name: "f"}
	var wait time.Duration
	var count int
	d.Object(Fields{"wait": d.Duration(&wait, 0, 2*Day), "count": d.Whole(&count, 1, 9)}, "name")("it", root.Content[0])
	assert.Equal(t, 36*time.Hour, wait)
	assert.EqualError(t, d.Err(), `f:2: count must be a whole number from 1 to 9
f:3: it has no key "other". It knows count, wait
f:4: it has "wait" twice
f:1: it needs name`)
}
