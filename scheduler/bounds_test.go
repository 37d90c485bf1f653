package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// apart gives each component a worker of its own.
type apart struct{}

func (apart) Place(p *scheduler.Problem) (placement scheduler.Placement, _ error) {
	for c, n := range p.Missing {
		counts := make([]int, len(p.Missing))
		counts[c] = n
		placement.Workers = append(placement.Workers, scheduler.NewWorker{Node: c, Counts: counts})
	}
	return placement, nil
}

func TestNoStrategySplitsOneWorkerInOurResizeWithoutTheOwnersWord(t *testing.T) {
	for maxWorkers, want := range map[int]int{0: 1, 4: 2} {
		s, topology := ct.Cluster(2, 2), ct.Chain("t", 1, 1, 2)
		topology.Previous = []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3)}
		topology.Rebalancing, topology.OwnResize, topology.Settings.Scaling.MaxWorkers = true, true, maxWorkers
		s.Settings.Packing, s.Topologies = scheduler.PackResources, []scheduler.Topology{topology}
		round := scheduler.Round{Strategies: map[string]scheduler.Strategy{"apart": apart{}}, Default: "apart"}
		plan, err := round.Run(s)
		require.NoError(t, err)
		assert.Len(t, plan.Decisions[0].Start, want)
	}
}

func TestWorkerThatTakesOverAnothersTasksNeedsItsHeapToo(t *testing.T) {
	topology := ct.Chain("t", 2, 2, 6)
	topology.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 3, 4, 5), ct.Worker("n1", 0, 2, 6, 7, 8)}
	live := scheduler.WorkerLoad{LiveHeapMB: new(200.0)}
	observed := &scheduler.Observation{Workers: []scheduler.WorkerLoad{live, live}}
	b := topology.Bounds(scheduler.Terms{Observation: observed})
	merged := func(bolts int) error {
		size := scheduler.Size{Workers: 1, Executors: map[string]int{"c0": 2, "c1": bolts}}
		return b.CheckPlacement(size, [][]int{{2, bolts}})
	}
	require.NoError(t, merged(5))
	require.ErrorContains(t, merged(4), "768 MB of heap, where 800")
}
