package prediction

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
	"github.com/stormvane/stormvane/internal/format/chart"
	"github.com/stormvane/stormvane/internal/format/graphfile"
	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

type fakeLibrary map[string][]profiles.Row

func (s fakeLibrary) Rows(class string) ([]profiles.Row, error) { return s[class], nil }

func row(workers, executors int, cpu, blocked float64) profiles.Row {
	r := profiles.NewRow()
	r.Workers, r.Executors, r.SpoutExecutors, r.CPUMicros, r.BlockedMicros = float64(workers), float64(executors), 1, cpu, blocked
	r.Overheads = profiles.Overheads{SendMicros: 20, ReceiveMicros: 20, WorkerCPUPercent: 2, ExecutorCPUPercent: 0.5, AckerMicros: 1}
	return r
}

func question(t *testing.T, graph string, library fakeLibrary) Question {
	path := filepath.Join(t.TempDir(), "graph.yaml")
	require.NoError(t, os.WriteFile(path, []byte(graph), 0o644))
	g, err := graphfile.Read(path, graphfile.Options{})
	require.NoError(t, err)
	return Question{
		Subject: FromGraph(g), Library: library, Cluster: EqualNodes(6, 1, 6), Placement: RoundRobin, MostWorkers: 6, MostExecutors: 6,
		Limits: Limits{DataSize: 3.6e7, Price: 1, Utilization: 0.7},
	}
}

func answer(t require.TestingT, q Question) *Answer {
	a, err := Predict(q)
	require.NoError(t, err)
	return a
}

const keyed = "components: [{id: read}, {id: work, inputs: [{from: read, grouping: fields}]}]"

var keyedProfiles = fakeLibrary{"read": {row(1, 1, 10, 0), row(2, 1, 10, 0)}, "work": {row(1, 1, 100, 0), row(2, 4, 100, 0)}}

func TestWorkedExample(t *testing.T) {
	graph, err := os.ReadFile("../../../examples/graph.yaml")
	require.NoError(t, err)
	for placement, rate := range map[Placement]float64{Ignored: 333.33, LeastLoaded: 250, RoundRobin: 250, Flow: 250} {
		q := question(t, string(graph), nil)
		q.Placement, q.Evaluations = placement, 100
		assert.InDelta(t, rate, answer(t, q).Present.Rate, 0.01, placement)
	}
}

func TestLoadGoesToTheLeastLoadedWorkerAndGrowsAlongTheGraph(t *testing.T) {
	q := question(t, "workers: 2\nackers: 0\ncomponents: [{id: a, cpu: 2ms, out_per_in: 4}, {id: b, cpu: 1ms, executors: 2}]", nil)
	q.Placement = LeastLoaded
	assert.InDelta(t, 1000.0/3, answer(t, q).Present.Rate, 0.01, "a's worker takes one of the four tuples")
	q.Placement = RoundRobin
	assert.InDelta(t, 1000.0/6, answer(t, q).Present.Rate, 0.01, "Storm's shuffle keeps them all there")
}

func TestLimitsChooseFromTheFrontOrNameWhatBinds(t *testing.T) {
	q := question(t, keyed, keyedProfiles)
	front := answer(t, q).Front
	require.Greater(t, len(front), 2)
	cheapest, middle, fastest := front[0], front[1], front[len(front)-1]
	for name, c := range map[string]struct {
		secs, money float64
		best        *Option
		binds       []string
		nearest     []Option
	}{
		"neither":           {best: &fastest},
		"time":              {secs: middle.Secs, best: &middle},
		"money":             {money: middle.Money, best: &middle},
		"both":              {secs: middle.Secs, money: fastest.Money, best: &middle},
		"too little time":   {secs: fastest.Secs / 2, money: fastest.Money, binds: []string{"time"}, nearest: []Option{fastest}},
		"too little money":  {money: cheapest.Money / 2, binds: []string{"money"}, nearest: []Option{cheapest}},
		"too little of all": {secs: 1, money: 1e-6, binds: []string{"time", "money"}, nearest: []Option{cheapest, fastest}},
		"each but not both": {secs: fastest.Secs, money: middle.Money, binds: []string{"both"}, nearest: []Option{middle, fastest}},
	} {
		q.MostSecs, q.MostMoney = c.secs, c.money
		a := answer(t, q)
		if assert.Equal(t, c.best, a.Best, name); c.best == nil {
			assert.Equal(t, c.binds, a.Infeasible.Binds, name)
			assert.Equal(t, c.nearest, a.Infeasible.Nearest, name)
		}
		var svg bytes.Buffer
		require.NoError(t, a.Plot(&svg, chart.SVG))
		assert.Contains(t, svg.String(), "the front, by workers")
	}
	assert.InEpsilon(t, float64(fastest.Workers)*q.DataSize/fastest.Rate/3600, fastest.Money, 1e-9)
}

func TestTargetTakesTheFewestExecutorsWithTimeToSpare(t *testing.T) {
	q := question(t, "components: [{id: read, cpu: 10us}, {id: work, blocked: 10ms}]", nil)
	q.Target = 200
	assert.Equal(t, scheduler.Size{Workers: 1, Executors: map[string]int{"read": 1, "work": 3}}, answer(t, q).Best.Size)
	q.Target = 1000
	assert.Contains(t, answer(t, q).Infeasible.Reason, "the fastest size does 600")
}

func TestEveryComponentWithoutAProfileIsNamed(t *testing.T) {
	_, err := Predict(question(t, "components: [{id: read}, {id: a, class: x.A}, {id: b, class: x.B}]", keyedProfiles))
	require.ErrorContains(t, err, "no profile of a (x.A), b (x.B)")
}

func TestLearnerTakesOverWhereCostGrowsWithParallelism(t *testing.T) {
	contended := fakeLibrary{"read": keyedProfiles["read"]}
	for _, workers := range []int{1, 2} {
		for n := 1; n <= 6; n++ {
			contended["work"] = append(contended["work"], row(workers, n, 5, float64(1000+200*n*n)))
		}
	}
	q := question(t, keyed, contended)
	q.Fixed.Workers = 1
	a := answer(t, q)
	assert.Equal(t, "analytic", a.Components[1].Learner)
	assert.NotEqual(t, "analytic", a.Components[1].TimeLearner)
	assert.InDelta(t, 2.5, a.Best.Executors["work"], 0.5, "n executors that take 1 + n²/5 ms do most at 2.2")
}

func TestExtrapolationIsNamedAndWidensTheInterval(t *testing.T) {
	at := func(workers, executors int) *Option {
		q := question(t, keyed, keyedProfiles)
		q.Fixed = scheduler.Size{Workers: workers, Executors: map[string]int{"read": 1, "work": executors}}
		return answer(t, q).Best
	}
	inside, outside := at(2, 2), at(2, 16)
	assert.Empty(t, inside.Extrapolates)
	assert.Equal(t, []string{"work: executors 16 (measured: 1 to 4)"}, outside.Extrapolates)
	assert.Greater(t, outside.High/outside.Low, inside.High/inside.Low)
}

func TestRunningTopologyStaysWithinItsTasksAndItsRoom(t *testing.T) {
	s := ct.Cluster(2, 2)
	mine, other := ct.Chain("t", 1, 1, 2), ct.Chain("other", 1, 1)
	mine.Workers, other.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3)}, []scheduler.Worker{ct.Worker("n1", 0, 1)}
	spout, bolt := mine.Components[0].ID, mine.Components[1].ID
	mine.Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{spout: {CPUMicros: 1}, bolt: {CPUMicros: 1, BlockedMicros: 999}}}
	s.Topologies = []scheduler.Topology{mine, other}
	room, err := RoomIn(s, mine.ID)
	require.NoError(t, err)
	q := Question{Subject: Running(&mine, nil), Library: fakeLibrary{}, Cluster: room, Placement: Flow, MostWorkers: 8, MostExecutors: 5}
	a := answer(t, q)
	assert.InEpsilon(t, 2000, a.Best.Rate, 0.01)
	assert.Contains(t, strings.Join(a.Notes, " "), "A rebalance cannot give "+bolt+" more executors")

	q.BeyondTasks = true
	assert.Equal(t, map[string]int{spout: 1, bolt: 5}, answer(t, q).Best.Executors)
	q.Fixed.Workers = 4
	_, err = Predict(q)
	require.ErrorContains(t, err, "slots for only 3 of the 4 workers")

	room, err = RoomIn(s, "")
	require.NoError(t, err)
	assert.Len(t, room.slots(false, 9), 2, "a new topology gets what both leave")
}

func TestFrontsAreOrderedBoundedAndNearlyExact(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		graph, library := "components:\n", fakeLibrary{}
		for c := range 3 {
			id := fmt.Sprint("c", c)
			if graph += "  - id: " + id + "\n"; c > 0 {
				graph += fmt.Sprintf("    inputs: [{from: c%d, grouping: %s}]\n", rapid.IntRange(0, c-1).Draw(r, "from"),
					rapid.SampledFrom([]string{"shuffle", "fields", "all", "global"}).Draw(r, "grouping"))
			}
			library[id] = []profiles.Row{row(2, 1, rapid.Float64Range(1, 200).Draw(r, "cpu"), rapid.Float64Range(0, 300).Draw(r, "blocked"))}
		}
		q := question(t, graph, library)
		q.MostWorkers, q.MostExecutors, q.Method = 4, 4, Exact
		exact := answer(r, q)
		for i, o := range exact.Front {
			require.True(r, o.Low < o.Rate && o.Rate < o.High)
			require.True(r, i == 0 || o.Secs < exact.Front[i-1].Secs && o.Money > exact.Front[i-1].Money)
		}
		require.GreaterOrEqual(r, exact.Best.Rate*(1+1e-9), exact.Present.Rate)
		q.Method, q.Evaluations = NSGA2, 200
		require.InEpsilon(r, exact.Best.Rate, answer(r, q).Best.Rate, 0.05)
		q.Placement, q.Method = Ignored, Exact
		require.GreaterOrEqual(r, answer(r, q).Best.Rate*(1+1e-9), exact.Best.Rate)
	})
}

func TestPredictionSharesANodeWithItsNeighboursAsTheModelDoes(t *testing.T) {
	s := ct.Cluster(1, 4)
	mine, other := ct.Chain("t", 1, 3, 3), ct.Chain("other", 1, 1)
	mine.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3, 4, 5, 6)}
	other.Workers = []scheduler.Worker{ct.Worker("n0", 1, 1)}
	mine.Costs = &scheduler.Costs{
		Components: map[string]scheduler.ComponentCost{"c0": {CPUMicros: 500}, "c1": {CPUMicros: 500}},
	}
	s.Supervisors[0].CPUPercent, s.Topologies = 100, []scheduler.Topology{mine, other}
	room, err := RoomIn(s, mine.ID)
	require.NoError(t, err)
	for _, placement := range Placements {
		q := Question{Subject: Running(&mine, nil), Library: fakeLibrary{}, Cluster: room, Placement: placement}
		q.Fixed, q.Terms.OwnerAgrees = mine.Size(), true
		q.Fixed.Workers = 3
		assert.InEpsilon(t, 750, answer(t, q).Best.Rate, 0.02, "%s: three of four workers share one core", placement)
	}
}
