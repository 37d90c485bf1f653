package sizing

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/scheduler"
)

func TestResizeLineIsSafeToPaste(t *testing.T) {
	odd := scheduler.Component{ID: "a'; b", Executors: []scheduler.Executor{{FirstTask: 1, LastTask: 2}}}
	topology := &scheduler.Topology{Name: "t", Components: []scheduler.Component{odd}}
	line := func(n int) string {
		return resizeLine(topology, scheduler.Size{Workers: 3, Executors: map[string]int{"a'; b": n}})
	}
	assert.Equal(t, `storm rebalance t -n 3 -e 'a'\''; b=2'`, line(2))
	assert.Equal(t, `stormvane replace t -n 3 -e 'a'\''; b=3'`, line(3))
}
