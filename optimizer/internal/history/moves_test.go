package history_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestWorkersThatMoveTogetherAreEachFoundByTheirID(t *testing.T) {
	s := sim.Dealt(t, 6)
	s.Drain("n0", `{"apply": true}`)
	s.Rounds(20)
	moves := map[string][2]int{}
	for _, e := range s.History("").Entries {
		if e.State == api.Applied && e.ActionID != "" {
			moves[e.ActionID] = [2]int{len(e.From), len(e.To)}
			assert.Contains(t, e.Reasons[0], e.ActionID)
		}
	}
	assert.Equal(t, map[string][2]int{"drain-1.1": {1, 1}, "drain-1.2": {1, 1}}, moves)
}
