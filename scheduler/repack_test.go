package scheduler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
	"github.com/stormvane/stormvane/scheduler"
)

// afterLoss had a topology dealt round-robin over nodes of one slot, and has just lost the last node.
func afterLoss(nodes int, executors ...int) (*scheduler.Snapshot, *scheduler.Topology) {
	s := ct.Cluster(nodes-1, 1)
	s.Topologies = []scheduler.Topology{ct.Chain("t", nodes, executors...)}
	topology := &s.Topologies[0]
	for node := range nodes {
		var tasks []int
		for task := node + 1; task <= topology.ExecutorCount(); task += nodes {
			tasks = append(tasks, task)
		}
		topology.Previous = append(topology.Previous, ct.Worker(fmt.Sprint("n", node), 0, tasks...))
	}
	topology.Workers = slices.Clone(topology.Previous[:nodes-1])
	return s, topology
}

func stoppedOn(d scheduler.Decision) (supervisors []string) {
	for _, stop := range d.Stop {
		supervisors = append(supervisors, stop.Supervisor)
	}
	return supervisors
}

func TestFullClusterRunsTheTopologyWholeOnTheWorkersThatRemain(t *testing.T) {
	for name := range newRound().Strategies {
		s, _ := afterLoss(4, 6, 6)
		s.Settings.Strategy = name
		s.Topologies = append(s.Topologies, ct.Chain("newcomer", 1, 1))
		s.Topologies[1].Priority = 0
		plan := run(t, s)
		d := plan.Decisions[0]
		require.Equal(t, scheduler.Repacked, d.Outcome, name)
		assert.Equal(t, name, d.Strategy)
		assert.Equal(t, "12 executors in 3 workers on 3 supervisors.", d.Status)
		assert.Equal(t, "repack-t", d.Stop[0].ActionID)
		assert.Contains(t, d.Reasons[0], "3 executors had no live worker")
		assert.Empty(t, plan.Decisions[1].Start)
		assert.Equal(t, scheduler.Unchanged, run(t, s.After(plan)).Decisions[0].Outcome)
	}
}

func TestRepackSparesWorkersThatHaveAnEvenShareAlready(t *testing.T) {
	s, _ := afterLoss(10, 10, 10)
	d := run(t, s).Decisions[0]
	assert.Len(t, d.Stop, 2)
	assert.Equal(t, 6, scheduler.CountExecutors(d.Start))
}

func TestRepackSparesWorkersThatCouldNotStartAgainOrWouldNotHelp(t *testing.T) {
	for name, change := range map[string]func(*scheduler.Snapshot){
		"drained":     func(s *scheduler.Snapshot) { s.Supervisors[0].Drained = true },
		"blacklisted": func(s *scheduler.Snapshot) { s.Supervisors[0].Blacklisted = true },
		"vanished":    func(s *scheduler.Snapshot) { s.Supervisors = s.Supervisors[1:] },
		"lacks the tag of the lost executors": func(s *scheduler.Snapshot) {
			s.Supervisors[1].Tags = []string{"ssd"}
			s.Topologies[0].Components[1].Rules.RequiredTags = []string{"ssd"}
		},
	} {
		s, _ := afterLoss(3, 1, 2)
		change(s)
		d := run(t, s).Decisions[0]
		assert.Equal(t, []string{"n1"}, stoppedOn(d), name)
		assert.Zero(t, d.Waiting, name)
	}
}

func TestRepackUsesASlotThatOnlyTheLimitPerHostKeptClosed(t *testing.T) {
	topology := ct.Chain("t", 2, 4)
	topology.Workers, topology.Settings.MaxWorkersPerHost = []scheduler.Worker{ct.Worker("n0", 1, 1, 2)}, 1
	assert.Equal(t, []scheduler.Worker{ct.Worker("n0", 0, 1, 2, 3, 4)}, decide(t, ct.Cluster(1, 2), topology).Start)
}

func TestExecutorsWaitWhereRepackingIsNeedlessOrForbidden(t *testing.T) {
	for reason, change := range map[string]func(*scheduler.Snapshot){
		"hides the port of n2:6700": func(s *scheduler.Snapshot) {
			s.Supervisors = append(s.Supervisors, scheduler.Supervisor{ID: "n2", Host: "n2"})
		},
		"while it is held": func(s *scheduler.Snapshot) {
			s.Holds = []scheduler.Hold{{Topology: "t", Cause: "it is held"}}
		},
		"it is pinned": func(s *scheduler.Snapshot) { s.Topologies[0].Settings.Pinned = true },
		"cannot take the executors": func(s *scheduler.Snapshot) {
			s.Topologies[0].Components[0].Rules.RequiredTags = []string{"ssd"}
		},
	} {
		s, _ := afterLoss(3, 3, 3)
		change(s)
		d := run(t, s).Decisions[0]
		assert.Equal(t, scheduler.Waiting, d.Outcome, reason)
		assert.Empty(t, d.Stop, reason)
		assert.Contains(t, strings.Join(d.Reasons, " "), reason)
	}
}

func TestRepackDoesNotWaitForThePortOfAClosedNodeOrForAnUnknownPast(t *testing.T) {
	s, topology := afterLoss(3, 3, 3)
	s.Supervisors = append(s.Supervisors, scheduler.Supervisor{ID: "n2", Host: "n2", Blacklisted: true})
	assert.Equal(t, scheduler.Repacked, run(t, s).Decisions[0].Outcome)
	topology.Previous = nil
	assert.Equal(t, scheduler.Repacked, run(t, s).Decisions[0].Outcome)
}

func TestRepackByResourcesRestartsAsFewWorkersAsTheHeapCapAllows(t *testing.T) {
	for heapMB, restarts := range map[float64]int{512: 1, 384: 2, 256: 0} {
		s, topology := afterLoss(4, 4, 4)
		s.Settings.Packing, topology.Settings.MaxHeapMB = scheduler.PackResources, heapMB
		d := run(t, s).Decisions[0]
		assert.Len(t, d.Stop, restarts, heapMB)
		assert.Equal(t, restarts == 0, d.Waiting > 0, heapMB)
	}
}
