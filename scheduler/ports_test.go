package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

func TestAChangedWorkerTakesItsOldPortOnlyIfNoOtherIsFree(t *testing.T) {
	for slots, port := range map[int]int{1: ct.FirstPort, 2: ct.FirstPort + 1} {
		topology := ct.Chain("t", 1, 1, 2)
		topology.Rebalancing, topology.Previous = true, []scheduler.Worker{ct.Worker("n0", 0, 1, 2)}
		assert.Equal(t, port, decide(t, ct.Cluster(1, slots), topology).Start[0].Port)
	}
}
