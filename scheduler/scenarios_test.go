package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

var packings = []scheduler.Packing{scheduler.PackWorkers, scheduler.PackResources}

func cluster(packing scheduler.Packing, supervisors, slots int) *scheduler.Snapshot {
	s := ct.Cluster(supervisors, slots)
	s.Settings.Packing = packing
	return s
}

// fourWorkers needs four under either packing: 24 executors fill four heaps of 768 MB.
func fourWorkers() scheduler.Topology {
	topology := ct.Chain("t", 4, 4, 8, 8)
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 4)
	topology.Settings.MaxHeapMB = 768
	return topology
}

func executorsOf(topology scheduler.Topology, component string, w scheduler.Worker) (n int) {
	index := topology.ComponentIndex()
	for _, e := range w.Executors {
		if topology.Components[index[e]].ID == component {
			n++
		}
	}
	return n
}

func TestNewWorkerLandsOnTheUnusedMachine(t *testing.T) {
	running := []scheduler.Worker{ct.Worker("n0", 0, 1), ct.Worker("n0", 1, 2), ct.Worker("n0", 2, 3), ct.Worker("n1", 0, 4)}
	other, own := ct.Chain("other", 4, 4), ct.Chain("own", 5, 2, 3)
	other.Workers, own.Workers = running, running
	for name := range newRound().Strategies {
		s := ct.Cluster(3, 4)
		s.Settings.Strategy = name
		assert.Equal(t, map[string]int{"n2": 1}, ct.WorkersOn(decide(t, s, ct.Chain("new", 1, 1, 1), other).Start), name)
		assert.Equal(t, map[string]int{"n2": 1}, ct.WorkersOn(decide(t, s, own).Start), name)
	}
}

func TestFourWorkersGetOneAckerEach(t *testing.T) {
	uneven := ct.Chain("t", 4, 2, 4, 4)
	ct.AddComponent(&uneven, scheduler.AckerID, scheduler.System, 4)
	uneven.Settings.MaxHeapMB = 512
	for _, packing := range packings {
		for _, topology := range []scheduler.Topology{fourWorkers(), uneven} {
			d := decide(t, cluster(packing, 4, 4), topology)
			require.Len(t, d.Start, 4)
			for _, w := range d.Start {
				assert.Equal(t, 1, executorsOf(topology, scheduler.AckerID, w), packing)
			}
		}
	}
}

func TestSpreadUsesFourNodesAndPackOne(t *testing.T) {
	for _, packing := range packings {
		for distribution, nodes := range map[scheduler.Distribution]int{scheduler.Spread: 4, scheduler.Pack: 1} {
			topology := fourWorkers()
			topology.Settings.Distribution = distribution
			d := decide(t, cluster(packing, 4, 4), topology)
			assert.Len(t, d.Start, 4)
			assert.Len(t, ct.WorkersOn(d.Start), nodes, "%s under %s", distribution, packing)
		}
	}
}

func TestTaggedBoltRunsOnlyOnItsNodeAndWaitsIfThatDies(t *testing.T) {
	for _, packing := range packings {
		s, topology := cluster(packing, 3, 4), fourWorkers()
		s.Supervisors[1].Tags, topology.Components[2].Rules.RequiredTags = []string{"gpu"}, []string{"gpu"}
		for _, w := range decide(t, s, topology).Start {
			if w.Supervisor != "n1" {
				assert.Zero(t, executorsOf(topology, "c2", w))
				topology.Workers = append(topology.Workers, w)
			}
		}
		s.Supervisors = append(s.Supervisors[:1], s.Supervisors[2])
		d := decide(t, s, topology)
		assert.Empty(t, d.Start)
		assert.Contains(t, d.Status, "c2 needs a node tagged gpu. Refused by 2 supervisors not tagged gpu.")
	}
}

func TestWorkersPerHostCountsNUMAZonesAsOneHost(t *testing.T) {
	s, topology := ct.Cluster(3, 4), fourWorkers()
	s.Supervisors[1].Host, topology.Settings.MaxWorkersPerHost = "n0", 1
	d := decide(t, s, topology)
	assert.Len(t, d.Start, 2)
	assert.Contains(t, d.Reasons, "It gets 2 new workers, not 4, because its tags or its limit per host allow no more of the free slots.")
}

func TestFavouredHostsComeFirstAndUnfavouredOnesLast(t *testing.T) {
	for _, packing := range packings {
		topology := fourWorkers()
		topology.Settings.FavoredHosts, topology.Settings.UnfavoredHosts = []string{"n2"}, []string{"n0"}
		assert.Equal(t, map[string]int{"n2": 2, "n1": 2}, ct.WorkersOn(decide(t, cluster(packing, 3, 2), topology).Start), packing)
	}
}

func TestStatusNamesComponentNeedAndGap(t *testing.T) {
	s, topology := cluster(scheduler.PackResources, 3, 4), ct.Chain("t", 1, 1, 1)
	s.Supervisors[0].MemoryMB, s.Supervisors[1].MemoryMB, s.Supervisors[2].Drained = 2048, 3072, true
	topology.Components[1].Request.OnHeapMB = 4096
	assert.Equal(t, "2 of 2 executors wait: c1 needs 4096 MB of memory, and the largest gap is 3072 MB (n1). "+
		"Refused by 2 supervisors short of memory, 1 drained (n2).", decide(t, s, topology).Status)
}

// single has so many executors, each of which needs a slot of its own.
func single(name string, priority, executors int) scheduler.Topology {
	topology := ct.Chain(name, 1, executors)
	topology.Priority, topology.Settings.OneExecutorPerWorker = priority, true
	return topology
}

// evicted lets the newcomer into a cluster that the others fill, and names those that lose workers.
func evicted(t *testing.T, s *scheduler.Snapshot, newcomer scheduler.Topology, others ...scheduler.Topology) (names []string) {
	s.Topologies = others
	s = s.After(run(t, s))
	s.Topologies = append(s.Topologies, newcomer)
	plan := run(t, s)
	for _, d := range plan.Decisions {
		if len(d.Stop) > 0 {
			names = append(names, d.Topology)
			assert.Equal(t, fmt.Sprintf("evict-%s-for-%s", d.Topology, newcomer.ID), d.Stop[0].ActionID)
			assert.Contains(t, d.Status, "Evicted for "+newcomer.Name)
		}
	}
	assert.Equal(t, names == nil, plan.Decisions[len(others)].Waiting > 0)
	return names
}

func TestEvictionTakesOneVictimAndNoneInVain(t *testing.T) {
	full := func() []scheduler.Topology {
		return []scheduler.Topology{single("a", 20, 2), single("b", 21, 2), single("c", 23, 2), single("d", 22, 2)}
	}
	resources := func() *scheduler.Snapshot { return cluster(scheduler.PackResources, 2, 4) }
	assert.Equal(t, []string{"c"}, evicted(t, resources(), single("urgent", 0, 1), full()...))
	assert.Empty(t, evicted(t, resources(), single("huge", 0, 9), full()...))
	assert.Empty(t, evicted(t, resources(), single("equal", 23, 1), full()...))

	pinned, paused := full(), resources()
	pinned[2].Settings.Pinned, paused.Paused = true, []string{"c"}
	assert.Equal(t, []string{"c"}, evicted(t, resources(), single("urgent", 0, 1), pinned...), "a pin binds only policies")
	assert.Equal(t, []string{"d"}, evicted(t, paused, single("urgent", 0, 1), full()...))
	assert.Empty(t, evicted(t, ct.Cluster(2, 2), single("urgent", 0, 1), full()...), "workers packing never evicts")
}

func TestGuaranteeOutranksAnotherOwnersPriority(t *testing.T) {
	s, promised := cluster(scheduler.PackResources, 1, 2), single("promised", 29, 2)
	promised.Owner = "ann"
	assert.Empty(t, evicted(t, s, promised, single("urgent", 0, 1)))
	s.Settings.Guarantees = map[string]scheduler.Guarantee{"ann": {CPUPercent: 100, MemoryMB: 1000}}
	assert.Equal(t, []string{"urgent"}, evicted(t, s, promised, single("urgent", 0, 1)))
}

func TestTopologyThatAsksForOneWorkerAndGetsThreeIsReportedAndModelledAsThree(t *testing.T) {
	topology := ct.Chain("t", 1, 6, 12)
	topology.Components[1].Inputs[0].Grouping, topology.Settings.MaxHeapMB = scheduler.Fields, 768
	d := decide(t, cluster(scheduler.PackResources, 3, 4), topology)
	assert.Contains(t, d.Status, "in 3 workers")
	assert.Contains(t, strings.Join(d.Reasons, " "), "It asks for 1 worker and has 3")
	assert.Greater(t, d.Prediction.CrossWorker, 0.5)
}

func TestThreeHundredTopologiesThatRunCostNoSearchAndNoMove(t *testing.T) {
	s := ct.Cluster(40, 16)
	for i := range 300 {
		s.Topologies = append(s.Topologies, ct.Chain(fmt.Sprint("t", i), 2, 2, 4, 4))
	}
	s.Settings.Evaluations = 100
	for _, d := range run(t, s.After(run(t, s))).Decisions {
		assert.Equal(t, scheduler.Unchanged, d.Outcome)
		assert.Zero(t, len(d.Start)+len(d.Stop)+d.Evaluations)
	}
}

func TestTopologyThatCannotFitCostsNoSearch(t *testing.T) {
	s := cluster(scheduler.PackResources, 4, 4)
	s.Topologies = []scheduler.Topology{ct.Chain("huge", 1, 500), fourWorkers()}
	round := newRound()
	round.Strategies[round.Default] = strategyFunc(func(*scheduler.Problem) (scheduler.Placement, error) {
		t.Error("a strategy was asked")
		return scheduler.Placement{}, nil
	})
	plan, err := round.Run(s.After(run(t, s)))
	require.NoError(t, err)
	assert.Equal(t, scheduler.Waiting, plan.Decisions[0].Outcome)
	assert.Equal(t, scheduler.Unchanged, plan.Decisions[1].Outcome)
}

func TestEightGigabytesTakeTwoWorkersOfThree(t *testing.T) {
	for executors, waiting := range map[int]int{2: 0, 3: 3} {
		s, topology := cluster(scheduler.PackResources, 1, 4), single("t", 29, executors)
		s.Supervisors[0].MemoryMB, topology.Components[0].Request.OnHeapMB = 8192, 3072
		assert.Equal(t, waiting, decide(t, s, topology).Waiting)
	}
}

func TestTopologiesThatFitOnlyTogetherShareNodes(t *testing.T) {
	s := cluster(scheduler.PackResources, 4, 8)
	wantsCPU, wantsMemory, small := ct.Chain("cpu", 1, 12), ct.Chain("memory", 1, 12), ct.Chain("small", 1, 2, 2)
	wantsCPU.Components[0].Request = scheduler.Request{CPUPercent: 100, OnHeapMB: 100}
	wantsMemory.Components[0].Request = scheduler.Request{CPUPercent: 10, OnHeapMB: 1000}
	s.Topologies = []scheduler.Topology{wantsCPU, wantsMemory, small}
	plan := run(t, s)
	for _, d := range plan.Decisions {
		assert.Zero(t, d.Waiting, d.Topology)
	}
	assert.Len(t, plan.Decisions[2].Start, 1, "one that fits a node is not scattered with the others")
}

func TestPlanGivesRateLimitTrafficAndBound(t *testing.T) {
	s := ct.Cluster(2, 1)
	s.Supervisors[0].CPUPercent, s.Supervisors[1].CPUPercent = 100, 100
	topology := ct.Chain("t", 2, 2, 2)
	topology.Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{"c0": {CPUMicros: 100}, "c1": {CPUMicros: 900}}, SendMicros: 50}
	assert.Subset(t, decide(t, s, topology).Reasons, []string{
		"Predicted rate: 2000 tuples a second, limited by the CPU of n0.",
		"Predicted traffic: 0% of tuples leave their worker, and 0% their node.",
		"That rate is 100% of an upper bound, 2000 tuples a second: the best nodes for as many workers, with no tuple leaving one.",
	})
}
