package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// asking has one component, whose executors each request so much.
func asking(name string, executors int, cpuPercent, heapMB float64) scheduler.Topology {
	t := ct.Chain(name, 1, executors)
	t.Components[0].Request = scheduler.Request{CPUPercent: cpuPercent, OnHeapMB: heapMB}
	return t
}

// runningOn has one executor on each of the supervisors.
func runningOn(name string, slot int, cpuPercent, heapMB float64, supervisors ...string) scheduler.Topology {
	t := asking(name, len(supervisors), cpuPercent, heapMB)
	for i, id := range supervisors {
		t.Workers = append(t.Workers, ct.Worker(id, slot, i+1))
	}
	return t
}

func TestStatusComparesTheWholeNeedWithWhatIsFreeNow(t *testing.T) {
	s, topology := cluster(scheduler.PackResources, 3, 4), ct.Chain("t", 1, 3, 4)
	s.Supervisors[2].Drained = true
	topology.Components[0].Request.CPUPercent, topology.Components[1].Request.CPUPercent = 100, 150
	assert.Equal(t, "7 of 7 executors wait: they need 900% of CPU, with 800% free on n0, n1. "+
		"The other supervisors are drained.", decide(t, s, topology).Status)
}

func TestStatusCountsTheWorkersThatTheHeapCapTakes(t *testing.T) {
	topology := asking("t", 10, 10, 256)
	topology.Settings.MaxHeapMB = 512
	assert.Equal(t, "10 of 10 executors wait for a slot: they need 5 workers of at most 512 MB of heap, "+
		"with 4 slots free on n0, n1.", decide(t, cluster(scheduler.PackResources, 2, 2), topology).Status)
}

func TestStatusBlamesWhatIsShortOnTheNodesThatHaveAGenericResource(t *testing.T) {
	status := func(executors int, fpgas float64) string {
		s, topology := cluster(scheduler.PackResources, 3, 4), ct.Chain("t", 1, 1, executors)
		s.Supervisors[1].Generic = map[string]float64{"fpga": fpgas}
		topology.Components[1].Request.OnHeapMB = 1500
		topology.Components[1].Request.Generic = map[string]float64{"fpga": 1}
		return decide(t, s, topology, runningOn("plain", 0, 10, 2000, "n1")).Status
	}
	assert.Contains(t, status(2, 4), "c1 needs 3000 MB of memory, with 2096 MB free on n1. "+
		"The other supervisors are without fpga.")
	assert.Contains(t, status(1, 0.5), "c1 needs 1 of fpga, and the largest gap is 0.5 (n1).")
	assert.Contains(t, status(1, 0), "c1 needs a node with fpga. Refused by 3 supervisors without fpga.")
}

func TestStatusBlamesSlotsWhereTheTaggedNodeIsFull(t *testing.T) {
	s, topology := cluster(scheduler.PackWorkers, 2, 1), ct.Chain("t", 1, 1)
	s.Supervisors[0].Tags, topology.Components[0].Rules.RequiredTags = []string{"ssd"}, []string{"ssd"}
	assert.Contains(t, decide(t, s, topology, runningOn("other", 0, 10, 128, "n0")).Status,
		"c0 needs a free slot. Refused by 1 supervisor full, 1 not tagged ssd.")
}

func TestRoomInPiecesIsNamedWithMovesThatJoinIt(t *testing.T) {
	s, old := cluster(scheduler.PackResources, 4, 4), runningOn("old", 0, 150, 128, "n0", "n1", "n2", "n3")
	d := decide(t, s, asking("new", 2, 300, 128), old)
	assert.Contains(t, d.Status, "In all, 1000% of CPU is free, but in pieces on 4 supervisors.")
	require.Contains(t, d.Reasons[0], "2 moves would make room: the worker of old in n0:6700 to n1, "+
		"and the worker of old in n2:6700 to n3. Run `stormvane drain n0 --apply --wait` and "+
		"`stormvane drain n2 --apply --wait`, then `stormvane undrain n0 --apply` and `stormvane undrain n2 --apply`.")

	old.Workers[0], old.Workers[2] = ct.Worker("n1", 1, 1), ct.Worker("n3", 1, 3)
	assert.Equal(t, scheduler.Placed, decide(t, s, asking("new", 2, 300, 128), old).Outcome)
}

func TestAdviceMovesTheSmallestWorkerThatIsEnough(t *testing.T) {
	d := decide(t, cluster(scheduler.PackResources, 2, 4), asking("new", 1, 10, 2500),
		runningOn("tiny", 0, 10, 100, "n0"), runningOn("small", 1, 10, 700, "n0"), runningOn("large", 2, 10, 1200, "n0"),
		runningOn("huge", 0, 10, 2800, "n1"))
	assert.Contains(t, d.Reasons[0], "1 move would make room: the worker of small in n0:6701 to n1.")
	assert.Contains(t, d.Reasons[0], "A drain also moves the 2 other workers there")
}

func TestAdviceKeepsAMovedWorkerOutOfRoomThatIsNeeded(t *testing.T) {
	d := decide(t, cluster(scheduler.PackResources, 3, 4), asking("new", 2, 300, 128),
		runningOn("old", 0, 150, 128, "n0", "n1"))
	assert.Contains(t, d.Reasons[0], "1 move would make room: the worker of old in n0:6700 to n1. No command")
}

func TestAPinnedWorkerIsNotAdvisedToMove(t *testing.T) {
	old := runningOn("old", 0, 150, 128, "n0", "n1")
	old.Settings.Pinned = true
	d := decide(t, cluster(scheduler.PackResources, 2, 4), asking("new", 1, 300, 128), old)
	assert.Contains(t, d.Status, "in pieces")
	assert.NotContains(t, d.Reasons[0], "would make room")
}
