package scheduler_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/scaling/rate"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
)

// whatIfEvaluations is the most that a what-if spends.
const whatIfEvaluations = 300

// counted places as flow does, or fails, and counts its calls.
type counted struct {
	calls int
	err   error
}

func (c *counted) Place(p *scheduler.Problem) (scheduler.Placement, error) {
	c.calls++
	if c.err != nil {
		return scheduler.Placement{}, c.err
	}
	return flow.Strategy{}.Place(p)
}

func withCosts(topology *scheduler.Topology) {
	topology.Costs = &scheduler.Costs{Components: map[string]scheduler.ComponentCost{}}
	for _, c := range topology.Components {
		topology.Costs.Components[c.ID] = scheduler.ComponentCost{CPUMicros: 100}
	}
}

// besideANeighbour has one node of one core, on which the first topology runs beside another's worker.
func besideANeighbour() *scheduler.Snapshot {
	s := ct.Cluster(1, 4)
	s.Settings.Evaluations, s.Supervisors[0].CPUPercent = whatIfEvaluations, 100
	mine, other := ct.Chain("mine", 1, 2, 2), ct.Chain("other", 1, 3)
	mine.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3, 4)}
	other.Workers = []scheduler.Worker{ct.Worker("n0", 1, 1, 2, 3)}
	withCosts(&mine)
	s.Topologies = []scheduler.Topology{mine, other}
	return s
}

func sizingOf(t require.TestingT, s *scheduler.Snapshot, round scheduler.Round) *scheduler.Sizing {
	sizing, err := scheduler.NewReview(s).Sizing(&s.Topologies[0], round)
	require.NoError(t, err)
	return sizing
}

// resizeInARound is the decision of a real round for our rebalance of a topology, or for its copy.
func resizeInARound(
	t require.TestingT, before *scheduler.Snapshot, i int, size scheduler.Size, byCopy bool,
) scheduler.Decision {
	s := *before
	s.Topologies = slices.Clone(s.Topologies)
	resized := s.Topologies[i].Resized(size)
	if !byCopy {
		resized.OwnResize = true
		s.Topologies[i] = resized
		return run(t, &s).Decisions[i]
	}
	resized.ID, resized.Replaces, resized.Previous, resized.Rebalancing = "copy", resized.ID, nil, false
	s.Topologies = append(s.Topologies, resized)
	return run(t, &s).Decisions[len(s.Topologies)-1]
}

func TestWhatIfSharesANodeWithItsNeighboursAsARoundDoes(t *testing.T) {
	s := besideANeighbour()
	size := s.Topologies[0].Size()
	size.Workers = 3
	fit, err := sizingOf(t, s, newRound()).Fit(size, false)
	require.NoError(t, err)
	assert.Equal(t, resizeInARound(t, s, 0, size, false).Prediction, fit.Prediction)
}

func TestWhatIfsAskTheTopologysOwnStrategyAndThenTheDefault(t *testing.T) {
	for _, failure := range []error{nil, errors.New("broken")} {
		s, own, round := besideANeighbour(), &counted{err: failure}, newRound()
		s.Topologies[0].Settings.Strategy, round.Strategies["own"] = "own", own
		s.Topologies[0].RequestedWorkers = 2
		sizing, size := sizingOf(t, s, round), s.Topologies[0].Size()
		size.Workers = 1

		fit, err := sizing.Fit(size, false)
		require.NoError(t, err)
		assert.Equal(t, 1, fit.Workers)
		assert.Equal(t, 1, own.calls)

		require.NoError(t, s.Topologies[0].Bounds(scheduler.Terms{}).CheckPlan(sizing, size))
		assert.Equal(t, 2, own.calls)

		d, err := sizing.Plan(size, flow.Strategy{})
		require.NoError(t, err)
		assert.Equal(t, 3, own.calls)
		assert.Equal(t, failure == nil, d.Strategy == "own")
	}
}

func TestTheRateScalerAsksTheOwnStrategyOnlyAFewTimes(t *testing.T) {
	s, own, round := ct.Cluster(100, 4), &counted{}, newRound()
	s.Topologies = []scheduler.Topology{ct.Chain("t", 1, 200, 200)}
	s = s.After(run(t, s))
	withCosts(&s.Topologies[0])
	s.Settings.Strategy, round.Strategies["own"] = "own", own
	sizing := sizingOf(t, s, round)
	sizing.Demand, sizing.Least, sizing.Most = 1e9, s.Topologies[0].Size(), s.Topologies[0].Size()
	sizing.Most.Workers = 400
	sizing.Tuning = scheduler.Tuning{Utilization: 0.7, High: 0.9, ExecutorsPerWorker: 400}
	sizing.Readings = []scheduler.Reading{{Rate: 1, Saturated: true, Components: make([]scheduler.ComponentReading, 2)}}
	_, err := rate.Scaler{}.Scale(sizing)
	require.NoError(t, err)
	assert.Positive(t, own.calls)
	assert.LessOrEqual(t, own.calls, 8)
}

func TestWhatIfEvictsNobody(t *testing.T) {
	s := besideANeighbour()
	s.Settings.Packing, s.Topologies[1].Priority = scheduler.PackResources, s.Topologies[0].Priority+1
	size := s.Topologies[0].Size()
	require.NotEmpty(t, resizeInARound(t, s, 0, size, true).Start, "a round would evict the neighbour")
	fit, err := sizingOf(t, s, newRound()).Fit(size, true)
	require.NoError(t, err)
	assert.Contains(t, fit.Shortage, "no room")
}

func TestAPluginsSizingPlansOnItsSupervisorsByTheStrategyGiven(t *testing.T) {
	s, given := besideANeighbour(), &counted{}
	whole := sizingOf(t, s, newRound())
	sent := scheduler.Sizing{Settings: whole.Settings, Supervisors: whole.Supervisors, Topology: whole.Topology}
	size := s.Topologies[0].Size()
	size.Workers = 4
	d, err := sent.Plan(size, given)
	require.NoError(t, err)
	assert.Len(t, d.Start, 3, "the neighbour has the fourth slot")
	assert.Equal(t, 1, given.calls)
}

// generateRunning draws a cluster in which every topology runs whole, and none can be evicted.
func generateRunning(t *rapid.T) *scheduler.Snapshot {
	s := rapid.OneOf(rapid.Custom(ct.Generate), rapid.Custom(ct.GenerateWithRules)).Draw(t, "cluster")
	s.Settings.Evaluations = rapid.IntRange(1, whatIfEvaluations).Draw(t, "evaluations")
	s = s.After(run(t, s))
	s.Topologies = slices.DeleteFunc(s.Topologies, func(each scheduler.Topology) bool { return !each.Complete() })
	strategies := rapid.SampledFrom(slices.Sorted(maps.Keys(newRound().Strategies)))
	for i := range s.Topologies {
		s.Paused = append(s.Paused, s.Topologies[i].ID)
		s.Topologies[i].Settings.Strategy = strategies.Draw(t, "strategy")
		if rapid.Bool().Draw(t, "has costs") {
			withCosts(&s.Topologies[i])
		}
	}
	for i := range s.Supervisors {
		if rapid.Bool().Draw(t, "is measured") {
			s.Supervisors[i].Measured = &scheduler.MeasuredCPU{
				CapacityPercent: 200, UsedPercent: 120, Topologies: map[string]float64{"t0": 50, "t1": 30},
			}
		}
	}
	return s
}

func TestFitIsWhatARoundWouldDecideAndLeavesTheReviewAsItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := generateRunning(t)
		review := scheduler.NewReview(s)
		for i := range s.Topologies {
			topology, byCopy := &s.Topologies[i], rapid.Bool().Draw(t, "by copy")
			size := topology.Size()
			size.Workers = rapid.IntRange(1, 5).Draw(t, "workers")
			for _, id := range slices.Sorted(maps.Keys(size.Executors)) {
				size.Executors[id] = rapid.IntRange(1, 8).Draw(t, "executors")
			}
			if !byCopy {
				size = topology.WithinTasks(size)
			}
			sizing, err := review.Sizing(topology, newRound())
			require.NoError(t, err)
			fit, err := sizing.Fit(size, byCopy)
			require.NoError(t, err)

			d := resizeInARound(t, s, i, size, byCopy)
			if d.Waiting > 0 || d.Outcome == scheduler.Unchanged {
				require.Zero(t, fit.Workers)
				require.NotEmpty(t, fit.Shortage)
				continue
			}
			require.Len(t, d.Start, fit.Workers)
			require.Equal(t, rounded(d.Prediction), rounded(fit.Prediction))
		}
		require.Equal(t, scheduler.NewReview(s), review)
	})
}

// rounded hides the order in which requests were added up.
func rounded(p *scheduler.Prediction) string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("%.9g %.9g %.9g %.9g %s", p.Rate, p.UpperBound, p.CrossWorker, p.CrossNode, p.Limit)
}

// largeCluster has 1,300 nodes, and 1,000 topologies of three workers.
func largeCluster() *scheduler.Snapshot {
	s := ct.Cluster(1300, 4)
	for i := range 1000 {
		topology := ct.Chain(fmt.Sprint("topology-", i), 3, 3, 3)
		for w := range 3 {
			slot := 3*i + w
			topology.Workers = append(topology.Workers, ct.Worker(fmt.Sprint("n", slot%1300), slot/1300, 1+w, 4+w))
		}
		withCosts(&topology)
		s.Topologies = append(s.Topologies, topology)
	}
	return s
}

func BenchmarkFitInALargeCluster(b *testing.B) {
	s := largeCluster()
	sizing, size := sizingOf(b, s, newRound()), s.Topologies[0].Size()
	size.Workers = 4
	for b.Loop() {
		_, err := sizing.Fit(size, false)
		require.NoError(b, err)
	}
}

func BenchmarkRivalOfEveryTopology(b *testing.B) {
	s := largeCluster()
	for b.Loop() {
		for i := range s.Topologies {
			s.Rival(&s.Topologies[i])
		}
	}
}
