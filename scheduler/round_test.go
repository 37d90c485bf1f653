package scheduler_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
	"github.com/stormvane/stormvane/scheduler/strategy/bat"
	"github.com/stormvane/stormvane/scheduler/strategy/flow"
	"github.com/stormvane/stormvane/scheduler/strategy/idp"
)

func TestMain(m *testing.M) { ct.Seeded(m) }

func newRound() scheduler.Round {
	return scheduler.Round{
		Strategies: map[string]scheduler.Strategy{flow.Name: flow.Strategy{}, idp.Name: idp.Strategy{}, bat.Name: bat.Strategy{}},
		Default:    flow.Name,
	}
}

func run(t require.TestingT, s *scheduler.Snapshot) *scheduler.Plan {
	plan, err := newRound().Run(s)
	require.NoError(t, err)
	require.NoError(t, scheduler.Check(s, plan))
	return plan
}

func decide(t *testing.T, s *scheduler.Snapshot, topologies ...scheduler.Topology) scheduler.Decision {
	t.Helper()
	s.Topologies = topologies
	return run(t, s).Decisions[0]
}

func TestNewTopologyGetsTheWorkersItAsksFor(t *testing.T) {
	d := decide(t, ct.Cluster(3, 4), ct.Chain("t", 3, 2, 4))
	assert.Equal(t, scheduler.Placed, d.Outcome)
	assert.Equal(t, map[string]int{"n0": 1, "n1": 1, "n2": 1}, ct.WorkersOn(d.Start))
	assert.Equal(t, "6 executors in 3 workers on 3 supervisors.", d.Status)
}

func TestWorkersAreLimitedBySlotsAndExecutors(t *testing.T) {
	d := decide(t, ct.Cluster(1, 2), ct.Chain("t", 5, 2, 4))
	assert.Contains(t, d.Reasons, "It gets 2 new workers, not 5, because no more slots are free.")
	d = decide(t, ct.Cluster(3, 4), ct.Chain("t", 5, 1, 2))
	assert.Contains(t, d.Reasons, "It gets 3 new workers, not 5, because a worker needs an executor.")
}

func TestBlacklistedHostsGetNothingAndGreylistedOnesComeLast(t *testing.T) {
	s := ct.Cluster(3, 2)
	s.Supervisors[0].Blacklisted = true
	s.Supervisors[1].Greylisted = true
	assert.Equal(t, map[string]int{"n2": 2}, ct.WorkersOn(decide(t, s, ct.Chain("t", 2, 6)).Start))
	assert.Equal(t, map[string]int{"n1": 2, "n2": 2}, ct.WorkersOn(decide(t, s, ct.Chain("t", 6, 6)).Start))
}

func TestLiveWorkersStayOnBlacklistedAndVanishedSupervisors(t *testing.T) {
	s := ct.Cluster(2, 2)
	s.Supervisors[0].Blacklisted = true
	topology := ct.Chain("t", 2, 2)
	topology.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1), ct.Worker("gone", 0, 2)}
	d := decide(t, s, topology)
	assert.Equal(t, scheduler.Unchanged, d.Outcome)
	assert.Contains(t, d.Reasons[1], "(gone, n0)")
}

func TestRepairStartsAsManyWorkersAsWereLost(t *testing.T) {
	six := []scheduler.Worker{ct.Worker("n0", 0, 1, 2), ct.Worker("x", 0, 3), ct.Worker("x", 1, 4), ct.Worker("x", 2, 5, 6)}
	for name, c := range map[string]struct {
		requested int
		previous  []scheduler.Worker
		want      int
	}{
		"up to the requested number":                {requested: 2, want: 1},
		"as before when it ran on more":             {requested: 1, previous: six, want: 3},
		"sized like survivors when that is unknown": {requested: 1, want: 2},
	} {
		t.Run(name, func(t *testing.T) {
			topology := ct.Chain("t", c.requested, 6)
			topology.Workers, topology.Previous = six[:1], c.previous
			d := decide(t, ct.Cluster(2, 4), topology)
			assert.Equal(t, scheduler.Repaired, d.Outcome)
			assert.Len(t, d.Start, c.want)
			assert.Equal(t, 4, scheduler.CountExecutors(d.Start))
		})
	}
}

func TestRepairOfAPinnedTopologyWaitsRatherThanRestartASurvivor(t *testing.T) {
	s := ct.Cluster(2, 1)
	s.Supervisors[1].Blacklisted = true
	topology := ct.Chain("t", 2, 4)
	topology.Workers, topology.Settings.Pinned = []scheduler.Worker{ct.Worker("n0", 0, 1, 2)}, true
	d := decide(t, s, topology)
	assert.Equal(t, scheduler.Waiting, d.Outcome)
	assert.Empty(t, d.Start)
	assert.Equal(t, "2 of 4 executors wait for a slot: 1 supervisor full, 1 blacklisted (n1).", d.Status)
}

func TestRepairGetsTheLastSlotBeforeANewcomer(t *testing.T) {
	hurt, newcomer := ct.Chain("z", 2, 2), ct.Chain("a", 1, 1)
	hurt.Workers, newcomer.Priority = []scheduler.Worker{ct.Worker("n0", 0, 1)}, 0
	assert.Equal(t, scheduler.Waiting, decide(t, ct.Cluster(1, 2), newcomer, hurt).Outcome)
}

func TestRunningTopologyIsNeitherGrownNorShrunk(t *testing.T) {
	for requested, reason := range map[int]string{1: "is not shrunk", 3: "storm rebalance t"} {
		topology := ct.Chain("t", requested, 4)
		topology.Workers = []scheduler.Worker{ct.Worker("n0", 0, 1, 2), ct.Worker("n0", 1, 3, 4)}
		d := decide(t, ct.Cluster(2, 4), topology)
		assert.Empty(t, d.Start)
		assert.Contains(t, d.Reasons[1], reason)
	}
}

func rebalancing(workers int, previous ...scheduler.Worker) scheduler.Topology {
	topology := ct.Chain("t", workers, 4)
	topology.Rebalancing, topology.Previous = true, previous
	return topology
}

func TestRebalanceKeepsThePortsOfWorkersThatComeOutTheSame(t *testing.T) {
	topology := rebalancing(2, ct.Worker("n0", 3, 1, 2), ct.Worker("n1", 2, 3, 4))
	d := decide(t, ct.Cluster(2, 4), topology)
	assert.Equal(t, scheduler.Rebalanced, d.Outcome)
	assert.Equal(t, topology.Previous, d.Start)
}

func TestRebalanceReservesItsSlots(t *testing.T) {
	shrinking := rebalancing(1, ct.Worker("n0", 0, 1, 2), ct.Worker("n0", 1, 3, 4))
	assert.Equal(t, scheduler.Waiting, decide(t, ct.Cluster(1, 2), ct.Chain("other", 1, 1), shrinking).Outcome)
}

func TestRebalanceWithNowhereToGoKeepsTheWorkers(t *testing.T) {
	s := ct.Cluster(1, 2)
	s.Supervisors[0].Blacklisted = true
	topology := rebalancing(1, ct.Worker("n0", 0, 1, 2), ct.Worker("n0", 1, 3, 4))
	assert.Equal(t, topology.Previous, decide(t, s, topology).Start)
}

type strategyFunc func(*scheduler.Problem) (scheduler.Placement, error)

func (f strategyFunc) Place(p *scheduler.Problem) (scheduler.Placement, error) { return f(p) }

func answering(workers ...scheduler.NewWorker) strategyFunc {
	return func(*scheduler.Problem) (scheduler.Placement, error) {
		return scheduler.Placement{Workers: workers}, nil
	}
}

func TestDefaultStrategyTakesOverFromOneThatFails(t *testing.T) {
	on := func(node, executors int) scheduler.NewWorker {
		return scheduler.NewWorker{Node: node, Counts: []int{executors}}
	}
	for cause, strategy := range map[string]strategyFunc{
		"panic: oops": func(*scheduler.Problem) (scheduler.Placement, error) { panic("oops") },
		"gave up": func(*scheduler.Problem) (scheduler.Placement, error) {
			return scheduler.Placement{}, errors.New("gave up")
		},
		"not 2":          answering(on(0, 4)),
		"does not exist": answering(on(0, 2), on(9, 2)),
		"does not have":  answering(on(0, 3), on(1, 3)),
		"have no worker": answering(on(0, 1), on(1, 1)),
		"is empty":       answering(on(0, 4), on(1, 0)),
		"free slots":     answering(on(0, 2), on(0, 2)),
		"is blacklisted": answering(on(0, 2), on(2, 2)),
	} {
		t.Run(cause, func(t *testing.T) {
			s := ct.Cluster(3, 1)
			s.Supervisors[2].Blacklisted = true
			s.Settings.Strategy, s.Topologies = "bad", []scheduler.Topology{ct.Chain("t", 2, 4)}
			round := newRound()
			round.Strategies["bad"] = strategy
			plan, err := round.Run(s)
			require.NoError(t, err)
			require.NoError(t, scheduler.Check(s, plan))
			d := plan.Decisions[0]
			assert.Equal(t, round.Default, d.Strategy)
			assert.Contains(t, d.Reasons[len(d.Reasons)-1], cause)
		})
	}
}

func TestOwnerChoosesTheStrategyAndABadChoiceOnlyShowsInTheStatus(t *testing.T) {
	s := ct.Cluster(2, 2)
	s.Topologies = []scheduler.Topology{ct.Chain("a", 1, 2), ct.Chain("b", 1, 2)}
	s.Settings.Strategy = "idp"
	s.Topologies[0].Settings.Strategy = "bat"
	s.Topologies[1].Settings.Strategy = "bats"
	plan := run(t, s)
	assert.Equal(t, "bat", plan.Decisions[0].Strategy)
	assert.NotContains(t, plan.Decisions[0].Status, "Ignored")
	assert.Equal(t, "idp", plan.Decisions[1].Strategy)
	assert.Contains(t, plan.Decisions[1].Status, "strategy: its value is not one of bat, ")
}

func TestSixCoresGetMoreThanOne(t *testing.T) {
	for _, strategy := range []string{idp.Name, bat.Name} {
		s := ct.Cluster(2, 1)
		s.Settings.Strategy = strategy
		s.Supervisors[0].CPUPercent, s.Supervisors[1].CPUPercent = 100, 600
		executors := map[string]int{}
		for _, w := range decide(t, s, ct.Chain("t", 2, 2, 6, 6)).Start {
			executors[w.Supervisor] += len(w.Executors)
		}
		assert.Equal(t, map[string]int{"n0": 2, "n1": 12}, executors, strategy)
	}
}
