package flow_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

func TestMain(m *testing.M) { ct.Seeded(m) }

// spy keeps the best rate of any placement whose tuples reach every executor, which it finds before flow answers.
type spy struct {
	optimum float64
}

func (s *spy) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	l, m := scheduler.NewLayout(p), p.Model()
	var deal func(component, worker int)
	deal = func(c, w int) {
		switch {
		case c == len(p.Missing) && l.Started() == p.Workers:
			if predicted := m.Predict(l.Workers()); predicted.Starved.Executors == 0 {
				s.optimum = max(s.optimum, predicted.Rate)
			}
		case c == len(p.Missing):
		case w == p.Workers && l.Left()[c] == 0:
			deal(c+1, 0)
		case w < p.Workers:
			for n := range min(l.Left()[c], l.Room(w, c)) + 1 {
				l.Add(w, c, n)
				deal(c, w+1)
				l.Add(w, c, -n)
			}
		}
	}
	var choose func(worker, firstNode int)
	choose = func(w, first int) {
		if w == p.Workers {
			deal(0, 0)
			return
		}
		for node := first; node < len(p.Nodes); node++ {
			l.Relocate(w, node)
			choose(w+1, node)
		}
	}
	for range p.Workers {
		l.Open(0)
	}
	choose(0, 0)
	return flow.Strategy{}.Place(p)
}

func place(t require.TestingT, s *scheduler.Snapshot, strategy scheduler.Strategy) scheduler.Decision {
	plan, err := scheduler.Round{Strategies: map[string]scheduler.Strategy{flow.Name: strategy}, Default: flow.Name}.Run(s)
	require.NoError(t, err)
	require.NoError(t, scheduler.Check(s, plan))
	require.NotEqual(t, scheduler.FirstFit, plan.Decisions[0].Strategy, plan.Decisions[0].Reasons)
	return plan.Decisions[0]
}

// small draws a case whose every placement can be tried. It declares memory and has at most one
// acker, so that flow's rules for heaps and ackers do not exclude any of them.
func small(t *rapid.T) *scheduler.Snapshot {
	s := ct.Cluster(rapid.IntRange(2, 3).Draw(t, "nodes"), 2)
	for i := range s.Supervisors {
		s.Supervisors[i].CPUPercent = rapid.SampledFrom([]float64{50, 100, 200, 400}).Draw(t, "cpu")
	}
	topology := ct.Chain("t", rapid.IntRange(2, 3).Draw(t, "workers"), rapid.SliceOfN(rapid.IntRange(1, 4), 3, 3).Draw(t, "executors")...)
	topology.Settings.PartitionedInput = rapid.Bool().Draw(t, "partitioned")
	costs := &scheduler.Costs{Components: map[string]scheduler.ComponentCost{}, SendMicros: 8, ReceiveMicros: 4}
	for i := range topology.Components {
		c := &topology.Components[i]
		c.Request.DeclaredMemory = true
		c.Request.CPUPercent = float64(rapid.IntRange(5, 60).Draw(t, "request"))
		costs.Components[c.ID] = scheduler.ComponentCost{CPUMicros: float64(rapid.IntRange(1, 50).Draw(t, "micros"))}
		if i > 0 {
			c.Inputs[0].Grouping = rapid.SampledFrom([]scheduler.Grouping{scheduler.Shuffle, scheduler.Fields, scheduler.LocalOrShuffle}).Draw(t, "grouping")
		}
	}
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, rapid.IntRange(0, 1).Draw(t, "ackers"))
	topology.Costs = costs
	s.Topologies = []scheduler.Topology{topology}
	return s
}

func TestWithMeasuredCostsTheRateIsWithinThreePercentOfTheOptimum(t *testing.T) {
	worst := 1.0
	rapid.Check(t, func(t *rapid.T) {
		var all spy
		rate := place(t, small(t), &all).Prediction.Rate
		require.GreaterOrEqual(t, rate, 0.97*all.optimum)
		worst = min(worst, rate/all.optimum)
	})
	t.Logf("the worst case reaches %.1f%% of its optimum", 100*worst)
}

func wordCount() scheduler.Topology {
	topology := ct.Chain("t", 2, 2, 4, 4)
	topology.Components[2].Inputs[0].Grouping = scheduler.Fields
	ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 2)
	return topology
}

// shape gives each node's executors, by component.
func shape(topology *scheduler.Topology, workers []scheduler.Worker) map[string]string {
	index, counts, shapes := topology.ComponentIndex(), map[string][]int{}, map[string]string{}
	for _, w := range workers {
		if counts[w.Supervisor] == nil {
			counts[w.Supervisor] = make([]int, len(topology.Components))
		}
		for _, e := range w.Executors {
			counts[w.Supervisor][index[e]]++
		}
		shapes[w.Supervisor] = fmt.Sprint(counts[w.Supervisor])
	}
	return shapes
}

func TestEqualNodesEachGetAWholePipeline(t *testing.T) {
	s := ct.Cluster(2, 2)
	s.Supervisors[0].CPUPercent, s.Supervisors[1].CPUPercent = 90, 90
	s.Topologies = []scheduler.Topology{wordCount()}
	assert.Equal(t, map[string]string{"n0": "[1 2 2 1]", "n1": "[1 2 2 1]"}, shape(&s.Topologies[0], place(t, s, flow.Strategy{}).Start))
}

func TestNoLargeNodeIsLeftIdleOnAGuess(t *testing.T) {
	s, topology := ct.Cluster(2, 2), wordCount()
	s.Supervisors[0].CPUPercent, s.Supervisors[1].CPUPercent = 200, 300
	s.Topologies = []scheduler.Topology{topology}
	assert.Regexp(t, `^\[1 [12] [12] [01]\]$`, shape(&topology, place(t, s, flow.Strategy{}).Start)["n0"])
}

func TestSmallNodeGetsNoAckerAndNoKeyedBolt(t *testing.T) {
	for _, executors := range [][]int{{2, 4, 4}, {3, 3, 6}, {4, 2, 5}} {
		s, topology := ct.Cluster(2, 2), ct.Chain("t", 2, executors...)
		s.Supervisors[0].CPUPercent, s.Supervisors[1].CPUPercent = 45, 135
		topology.Components[2].Inputs[0].Grouping = scheduler.Fields
		ct.AddComponent(&topology, scheduler.AckerID, scheduler.System, 2)
		s.Topologies = []scheduler.Topology{topology}
		assert.Regexp(t, `^\[\d \d 0 0\]$`, shape(&topology, place(t, s, flow.Strategy{}).Start)["n0"], executors)
	}
}

func TestNoWorkerIsLeftWithAHeapThatNobodyChose(t *testing.T) {
	s := ct.Cluster(2, 1)
	s.Supervisors[0].CPUPercent, s.Supervisors[1].CPUPercent = 5, 800
	s.Topologies = []scheduler.Topology{wordCount()}
	for heapMB, fewest := range map[float64]int{0: 2, 512: 4, 4096: 6} {
		s.Settings.MinWorkerHeapMB = heapMB
		for _, w := range place(t, s, flow.Strategy{}).Start {
			assert.GreaterOrEqual(t, len(w.Executors), fewest)
		}
	}
}

func TestWorkersStayInOneRackWhereNodesAreAlike(t *testing.T) {
	for _, packing := range []scheduler.Packing{scheduler.PackWorkers, scheduler.PackResources} {
		s := ct.Cluster(6, 2)
		s.Settings.Packing, s.Topologies = packing, []scheduler.Topology{ct.Chain("t", 3, 30, 50)}
		for i := range s.Supervisors {
			s.Supervisors[i].Rack = fmt.Sprint("rack", i%2)
		}
		assert.Equal(t, map[string]int{"n0": 1, "n2": 1, "n4": 1}, ct.WorkersOn(place(t, s, flow.Strategy{}).Start), packing)
	}
}

func TestSeparatePipelinesGetSeparateNodes(t *testing.T) {
	s, topology := ct.Cluster(2, 4), ct.Chain("t", 1, 10, 20)
	topology.Components[1].Inputs[0].Grouping = scheduler.Fields
	ct.AddComponent(&topology, "other", scheduler.Spout, 10)
	ct.AddComponent(&topology, "sink", scheduler.Bolt, 20, scheduler.Input{From: "other", Grouping: scheduler.Fields})
	s.Settings.Packing, s.Topologies = scheduler.PackResources, []scheduler.Topology{topology}
	assert.Zero(t, place(t, s, flow.Strategy{}).Prediction.CrossNode)
}

func TestBudgetOfOneEvaluationStillGivesAValidAnswer(t *testing.T) {
	s := ct.Cluster(3, 2)
	s.Settings.Evaluations, s.Topologies = 1, []scheduler.Topology{wordCount()}
	d := place(t, s, flow.Strategy{})
	assert.Equal(t, flow.Name, d.Strategy)
	assert.LessOrEqual(t, d.Evaluations, 1)
	assert.Len(t, d.Start, 2)
}

func TestRebalanceRestartsNothingForNoGain(t *testing.T) {
	s, topology := ct.Cluster(2, 2), wordCount()
	topology.Rebalancing = true
	topology.Previous = []scheduler.Worker{ct.Worker("n0", 1, 1, 3, 5, 7, 9, 11), ct.Worker("n1", 1, 2, 4, 6, 8, 10, 12)}
	s.Topologies = []scheduler.Topology{topology}
	assert.ElementsMatch(t, topology.Previous, place(t, s, flow.Strategy{}).Start)
}
