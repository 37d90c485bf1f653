package flow_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// undeclared draws a graph with default requests, for a cluster of equal nodes.
func undeclared(t *rapid.T) *scheduler.Snapshot {
	nodes := rapid.IntRange(1, 6).Draw(t, "nodes")
	s := ct.Cluster(nodes, 4)
	cpu := rapid.SampledFrom([]float64{400, 90, 3200}).Draw(t, "cpu")
	for i := range s.Supervisors {
		s.Supervisors[i].CPUPercent = cpu
	}
	workers := rapid.IntRange(1, min(9, 4*nodes)).Draw(t, "workers")
	topology := ct.Chain("t", workers)
	topology.Settings.UniformShuffle = rapid.IntRange(0, 4).Draw(t, "uniform") == 4
	topology.Settings.PartitionedInput = rapid.Bool().Draw(t, "partitioned")
	spouts := rapid.IntRange(1, 2).Draw(t, "spouts")
	components := spouts + rapid.IntRange(1, 4).Draw(t, "bolts")
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, rapid.SampledFrom([]int{workers, 0, 1}).Draw(t, "ackers"))
	for _, c := range rapid.Permutation([]int{0, 1, 2, 3, 4, 5}[:components]).Draw(t, "task order") {
		kind, inputs := scheduler.Spout, []scheduler.Input(nil)
		for n := 0; c >= spouts && n < rapid.IntRange(1, 2).Draw(t, "inputs"); n++ {
			kind = scheduler.Bolt
			inputs = append(inputs, scheduler.Input{
				From: fmt.Sprint("c", rapid.IntRange(0, c-1).Draw(t, "from")), Stream: fmt.Sprint(n),
				Grouping: rapid.SampledFrom([]scheduler.Grouping{
					scheduler.Shuffle, scheduler.Shuffle, scheduler.LocalOrShuffle, scheduler.Fields, scheduler.Global, scheduler.All,
				}).Draw(t, "grouping"),
			})
		}
		ct.AddComponent(&topology, fmt.Sprint("c", c), kind, rapid.IntRange(1, 17).Draw(t, "executors"), inputs...)
	}
	s.Topologies = []scheduler.Topology{topology}
	return s
}

// stormsDeal is what Storm's default scheduler does on an empty cluster of equal nodes.
func stormsDeal(s *scheduler.Snapshot) []scheduler.Worker {
	topology := &s.Topologies[0]
	workers := make([]scheduler.Worker, min(topology.RequestedWorkers, topology.ExecutorCount()))
	for w := range workers {
		var tasks []int
		for task := w + 1; task <= topology.ExecutorCount(); task += len(workers) {
			tasks = append(tasks, task)
		}
		workers[w] = ct.Worker(s.Supervisors[w%len(s.Supervisors)].ID, w/len(s.Supervisors), tasks...)
	}
	return workers
}

// tuplesByTask follows tuples from task to task, when each spout task emits one. It uses nothing of the model.
func tuplesByTask(topology *scheduler.Topology, workers []scheduler.Worker) map[int]float64 {
	slotOf, tuples := map[int]scheduler.Slot{}, map[int]float64{}
	for _, w := range workers {
		for _, e := range w.Executors {
			slotOf[e.FirstTask] = w.Slot
		}
	}
	for c := 0; topology.Component(fmt.Sprint("c", c)) != nil; c++ {
		component := topology.Component(fmt.Sprint("c", c))
		for i := 0; i < len(component.Executors) && component.Kind == scheduler.Spout; i++ {
			tuples[component.Executors[i].FirstTask] = 1
		}
		for _, in := range component.Inputs {
			for _, sender := range topology.Component(in.From).Executors {
				targets := targetsOf(in.Grouping, topology.Settings.UniformShuffle, slotOf[sender.FirstTask], component.Executors, slotOf)
				each := tuples[sender.FirstTask]
				if in.Grouping != scheduler.All {
					each /= float64(len(targets))
				}
				for _, e := range targets {
					tuples[e.FirstTask] += each
				}
			}
		}
	}
	return tuples
}

func targetsOf(
	g scheduler.Grouping, uniform bool, from scheduler.Slot, all []scheduler.Executor, slotOf map[int]scheduler.Slot,
) []scheduler.Executor {
	local := slices.DeleteFunc(slices.Clone(all), func(e scheduler.Executor) bool { return slotOf[e.FirstTask] != from })
	onNode := slices.DeleteFunc(slices.Clone(all), func(e scheduler.Executor) bool { return slotOf[e.FirstTask].Supervisor != from.Supervisor })
	seeks := !uniform && (g == scheduler.Shuffle || g == scheduler.LocalOrShuffle)
	switch {
	case g == scheduler.Global:
		return all[:1]
	case len(local) > 0 && (seeks || g == scheduler.LocalOrShuffle):
		return local
	case len(onNode) > 0 && seeks:
		return onNode
	default:
		return all
	}
}

// peaks is the tuples of each component's busiest executor, and last the load of the busiest worker at the costs.
func peaks(topology *scheduler.Topology, workers []scheduler.Worker, costs []float64) []float64 {
	tuples, componentOf := tuplesByTask(topology, workers), topology.ComponentIndex()
	most := make([]float64, len(costs)+1)
	for _, w := range workers {
		load := 0.0
		for _, e := range w.Executors {
			c := componentOf[e]
			most[c], load = max(most[c], tuples[e.FirstTask]), load+costs[c]*tuples[e.FirstTask]
		}
		most[len(costs)] = max(most[len(costs)], load)
	}
	return most
}

func TestWithoutEvidenceNoExecutorAndNoWorkerHasMoreLoadThanUnderRoundRobin(t *testing.T) {
	relieved := 0
	rapid.Check(t, func(t *rapid.T) {
		// Each case is quick, and few of them leave a choice.
		for range 10 {
			s := undeclared(t)
			topology := &s.Topologies[0]
			n := len(topology.Components)
			costs := rapid.SliceOfN(rapid.SampledFrom([]float64{1, 0, 30, 1000}), n, n).Draw(t, "what tuples really cost")
			placed := place(t, s, flow.Strategy{}).Start
			ours, storms := peaks(topology, placed, costs), peaks(topology, stormsDeal(s), costs)
			for i := range ours {
				require.LessOrEqual(t, ours[i], storms[i]*(1+1e-9), "figure %d in %v", i, placed)
				if ours[i] < 0.99*storms[i] {
					relieved++
				}
			}
			for c, counts := range byComponent(topology, placed) {
				require.LessOrEqual(t, slices.Max(counts)-slices.Min(counts), 1, "the shares of %s", topology.Components[c].ID)
			}
		}
	})
	assert.Positive(t, relieved)
}

// byComponent counts each component's executors in each of the workers.
func byComponent(topology *scheduler.Topology, workers []scheduler.Worker) [][]int {
	counts, componentOf := make([][]int, len(topology.Components)), topology.ComponentIndex()
	for c := range counts {
		counts[c] = make([]int, len(workers))
	}
	for w := range workers {
		for _, e := range workers[w].Executors {
			counts[componentOf[e]][w]++
		}
	}
	return counts
}

func placeAlone(t *testing.T, s *scheduler.Snapshot, topology scheduler.Topology) (scheduler.Decision, [][]int) {
	s.Topologies = []scheduler.Topology{topology}
	d := place(t, s, flow.Strategy{})
	return d, byComponent(&topology, d.Start)
}

func TestWorkersThatShareANodeGetTheSameSliceAsTheOthers(t *testing.T) {
	_, counts := placeAlone(t, ct.Cluster(3, 4), ct.Chain("t", 5, 5, 15))
	assert.Equal(t, [][]int{{1, 1, 1, 1, 1}, {3, 3, 3, 3, 3}}, counts)
}

func TestTheLargerSharesOfAShuffleGoWhereItsSendersAreIfThatPays(t *testing.T) {
	topology := ct.Chain("t", 3, 4, 7)
	_, counts := placeAlone(t, ct.Cluster(3, 1), topology)
	assert.Equal(t, [][]int{{2, 1, 1}, {2, 3, 2}}, counts, "a worker of five would have more threads than any under Storm's default")
	topology.Settings.PartitionedInput = true
	_, counts = placeAlone(t, ct.Cluster(3, 1), topology)
	assert.Equal(t, [][]int{{2, 1, 1}, {3, 2, 2}}, counts)
	_, counts = placeAlone(t, ct.Cluster(3, 1), ct.Chain("t", 3, 2, 2, 6))
	assert.Equal(t, []int{1, 1, 0}, counts[1], "no tuple leaves its worker")
}

func TestKeyedBoltIsSpreadOverLargeNodes(t *testing.T) {
	for name, cpu := range map[string][]float64{"equal": {4800, 4800, 4800}, "unequal": {4800, 2400, 9600}} {
		s, topology := ct.Cluster(3, 2), ct.Chain("t", 3, 3, 24)
		topology.Components[1].Inputs[0].Grouping = scheduler.Fields
		for i := range cpu {
			s.Supervisors[i].CPUPercent = cpu[i]
		}
		_, counts := placeAlone(t, s, topology)
		assert.Equal(t, []int{8, 8, 8}, counts[1], name)
	}
}

func TestTheFirstExecutorsOfASpoutAreInDifferentWorkers(t *testing.T) {
	s := ct.Cluster(3, 1)
	d, _ := placeAlone(t, s, ct.Chain("t", 3, 9, 6))
	assert.Equal(t, stormsDeal(s), d.Start, "with three partitions, only those have input")
}

func TestDeclaredRequestsAreEvidence(t *testing.T) {
	topology := ct.Chain("t", 2, 1, 1, 1, 1)
	for c, cpu := range []float64{90, 10, 90, 10} {
		topology.Components[c].Request = scheduler.Request{CPUPercent: cpu, OnHeapMB: 128, DeclaredCPU: true}
	}
	s := ct.Cluster(2, 1)
	s.Supervisors[0].CPUPercent, s.Supervisors[1].CPUPercent = 100, 100
	_, counts := placeAlone(t, s, topology)
	assert.NotEqual(t, counts[0], counts[2], "round-robin puts the two heavy ones together")
}

func TestSmallDifferenceBetweenNodesLeavesNoReceiverWithoutTuples(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workers := rapid.IntRange(2, 4).Draw(t, "workers")
		s := ct.Cluster(workers, 1)
		s.Settings.Evaluations = 2000
		s.Supervisors[0].CPUPercent = rapid.SampledFrom([]float64{250, 300, 600}).Draw(t, "cpu")
		s.Topologies = []scheduler.Topology{ct.Chain("t", workers, workers, rapid.IntRange(workers, 20).Draw(t, "bolts"))}
		require.Empty(t, place(t, s, flow.Strategy{}).Prediction.Starved)
	})
}

func TestRebalanceMendsAHeapThatOnlyAGuessFavours(t *testing.T) {
	topology := ct.Chain("t", 2, 2, 6)
	topology.Components[1].Inputs[0].Grouping = scheduler.Fields
	topology.Rebalancing = true
	topology.Previous = []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3, 4, 5, 6), ct.Worker("n1", 0, 7, 8)}
	_, counts := placeAlone(t, ct.Cluster(2, 1), topology)
	assert.Equal(t, [][]int{{1, 1}, {3, 3}}, counts)
}
